use std::sync::Arc;

use aho_corasick::AhoCorasick;
use sparkwhy_model::TextLog;

use super::MASK;

/// Secrets met so far, so that one is also masked where nothing beside it says what it is.
#[derive(Clone, Default)]
pub struct KnownSecrets {
    secrets: Vec<String>,
    finder: Option<AhoCorasick>,
}

impl KnownSecrets {
    /// A job that mints a token for each query must not slow the rest of the read.
    const MOST: usize = 256;

    /// Short values, paths and class names would mask ordinary words if they were searched for.
    pub(crate) fn is_distinctive(value: &str) -> bool {
        (6..=4096).contains(&value.len())
            && !["*****", "/", "${", "org.", "com.", "java."]
                .iter()
                .any(|prefix| value.starts_with(prefix))
            && (value.len() >= 12 || !value.bytes().all(|byte| byte.is_ascii_digit()))
    }

    pub(crate) fn learn(&mut self, secret: String) {
        if self.secrets.len() < Self::MOST && !self.secrets.contains(&secret) {
            self.secrets.push(secret);
            self.finder = None;
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// A text log repeats the errors of the event log beside it, but not the settings that name the secrets.
    pub fn mask_log(&mut self, log: &mut Arc<TextLog>) {
        if !self.is_empty() {
            Arc::make_mut(log).edit_texts(|text| self.mask(text));
        }
    }

    pub(crate) fn mask(&mut self, text: &mut String) {
        let finder = self.finder.get_or_insert_with(|| {
            let mut builder = AhoCorasick::builder();
            builder
                .match_kind(aho_corasick::MatchKind::LeftmostLongest)
                .build(&self.secrets)
                .expect("secrets are bounded in size")
        });
        if !finder.is_match(text.as_str()) {
            return;
        }
        let mut masked = String::with_capacity(text.len());
        finder.replace_all_with(text, &mut masked, |found, secret, masked| {
            // The password `postgres` is not in `org.postgresql`.
            let within_word = secret.bytes().all(|byte| byte.is_ascii_lowercase())
                && (text[..found.start()].ends_with(char::is_alphabetic)
                    || text[found.end()..].starts_with(char::is_alphabetic));
            masked.push_str(if within_word { secret } else { MASK });
            true
        });
        *text = masked;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_secret_is_masked_without_its_name() {
        let mut known = KnownSecrets::default();
        known.learn("postgres".into());
        let mut text = "org.postgresql.Driver rejected postgres".to_owned();
        known.mask(&mut text);
        assert_eq!(text, "org.postgresql.Driver rejected *****");
    }
}
