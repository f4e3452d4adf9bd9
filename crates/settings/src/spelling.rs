//! Settings written in the forms that users keep them in.

use std::borrow::Cow;
use std::collections::BTreeMap;

pub type Conf = BTreeMap<String, String>;

pub fn as_flags(conf: &Conf) -> Vec<String> {
    conf.iter()
        .map(|(key, value)| format!("--conf {}", quoted(&format!("{key}={value}"))))
        .collect()
}

pub fn as_properties(conf: &Conf) -> Vec<String> {
    conf.iter()
        .map(|(key, value)| format!("{key} {}", value.replace('\\', r"\\").replace('\n', r"\n")))
        .collect()
}

/// For a shell. `shlex` would also quote the `=` that every setting has.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "=,.:/_-+@".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(word).unwrap_or_default(),
    }
}
