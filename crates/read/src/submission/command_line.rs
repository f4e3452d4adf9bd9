//! A `spark-submit` command that is already a list of arguments, and is to be run.

use sparkwhy_settings::Submission;
use sparkwhy_settings::spelling::{Conf, quoted};

use super::command::{Parsed, parse};
use super::script::{LAUNCHER, Word};
use crate::mask::{MASK, mask_forms};

/// It holds the user's secrets, so only its `Display` form may be shown.
#[derive(Clone)]
pub struct CommandLine {
    words: Vec<String>,
    parsed: Parsed,
}

impl CommandLine {
    pub fn new(words: Vec<String>) -> Result<Self, &'static str> {
        let is_submit =
            |word: &String| LAUNCHER.is_match(word) && word.to_lowercase().contains("submit");
        if !words.first().is_some_and(is_submit) {
            return Err(
                "the command must begin with spark-submit, or a path to it, so that settings can be added",
            );
        }
        let line = Self::of(words);
        match line.parsed.application_word {
            Some(_) => Ok(line),
            None => Err("the command names no application to submit"),
        }
    }

    fn of(words: Vec<String>) -> Self {
        let placed: Vec<_> =
            words.iter().map(|text| Word { text: text.clone(), line: 1 }).collect();
        Self { parsed: parse("the command", &placed), words }
    }

    /// The program, and then its arguments.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// With its secrets masked.
    pub fn submission(&self) -> Submission {
        let mut submission = self.parsed.submission.clone();
        super::mask(&mut submission);
        submission
    }

    pub fn properties_file(&self) -> Option<&str> {
        self.parsed.properties_file.as_deref()
    }

    /// A stated value is replaced where it stands, since `--executor-memory` beats any `--conf`.
    pub fn with(&self, conf: &Conf) -> Self {
        let (mut words, stated) = (self.words.clone(), &self.parsed.submission.stated);
        for (old, place) in stated.iter().zip(&self.parsed.value_words) {
            if let Some((word, new)) = words.get_mut(*place).zip(conf.get(&old.key)) {
                word.replace_range(word.len() - old.value.len().., new);
            }
        }
        let added = conf.iter().filter(|(key, _)| stated.iter().all(|old| old.key != **key));
        let place = self.parsed.application_word.unwrap_or(1);
        words.splice(
            place..place,
            added.flat_map(|(key, value)| ["--conf".into(), format!("{key}={value}")]),
        );
        Self::of(words)
    }
}

impl std::fmt::Display for CommandLine {
    /// For a shell, with placeholders for secrets.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let secrets =
            super::secrets(&self.parsed.submission).map(|one| (one.key.clone(), MASK.to_owned()));
        let mut previous = "";
        for word in &self.with(&secrets.collect()).words {
            // An option such as --password says that the next word is a secret.
            let is_option = previous.starts_with('-') && !previous.contains('=');
            let lead = if is_option { format!(" {previous} ") } else { String::new() };
            // A secret can hold spaces, and so can a word with several secrets.
            let mut shown = format!("{lead}{}", word.replace(' ', "\u{1}"));
            mask_forms(&mut shown, &mut |_| {});
            let mut shown = shown.strip_prefix(&lead).unwrap_or(MASK).replace('\u{1}', " ");
            mask_forms(&mut shown, &mut |_| {});
            write!(formatter, "{}{}", if previous.is_empty() { "" } else { " " }, quoted(&shown))?;
            previous = if word.is_empty() { "''" } else { word };
        }
        Ok(())
    }
}
