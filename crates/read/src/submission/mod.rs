//! Reads settings as users write them: a `spark-submit` command, a properties file or a
//! SparkApplication.

mod command;
mod manifest;
mod properties;
mod script;

use std::io::Read;

use sparkwhy_settings::Submission;

use crate::error::Excess;
use crate::mask::{MASK, is_secret_setting, mask_forms};
use crate::{ReadError, TextFile, codec, limits};

pub enum Written {
    /// What every submission starts from.
    Defaults(Submission),
    Submissions(Vec<Submission>),
}

impl TextFile {
    pub fn read_settings(&self) -> Result<Written, ReadError> {
        let read = |bytes: codec::Reader| {
            let mut content = Vec::new();
            codec::as_utf8(bytes).take(limits::SETTINGS_BYTES + 1).read_to_end(&mut content)?;
            match content.len() as u64 > limits::SETTINGS_BYTES {
                true => Err(Excess::Settings.into()),
                false => Ok(content),
            }
        };
        let content =
            self.part.read(None, read).map_err(|error| ReadError::new(self.name(), error))?;
        let text =
            encoding_rs::UTF_8.decode(&content).0.replace("\r\n", "\n").replace('\u{a0}', " ");
        let mut written = parse(self.part.file_name(), &text).map_err(|mut reason| {
            mask_forms(&mut reason, &mut |_| {});
            ReadError::NotSettings { name: self.name().to_owned(), reason }
        })?;
        match &mut written {
            Written::Defaults(defaults) => mask(defaults),
            Written::Submissions(all) => all.iter_mut().for_each(mask),
        }
        Ok(written)
    }
}

fn parse(source: &str, text: &str) -> Result<Written, String> {
    if manifest::is_one(text) {
        return manifest::parse(source, text).map(Written::Submissions);
    }
    let commands = script::commands(text)?;
    match commands.is_empty() {
        true => properties::parse(source, text).map(Written::Defaults),
        false => Ok(Written::Submissions(
            commands.iter().map(|words| command::parse(source, words)).collect(),
        )),
    }
}

fn mask(submission: &mut Submission) {
    for stated in submission.stated.iter_mut().chain(&mut submission.misplaced) {
        if is_secret_setting(&stated.key, || Some(stated.value.clone())) {
            stated.value = MASK.into();
        }
        mask_forms(&mut stated.value, &mut |_| {});
    }
    for text in submission.problems.iter_mut().chain(&mut submission.application) {
        mask_forms(text, &mut |_| {});
    }
}

/// The number of the first line from `from` on that holds `words`, outside a comment.
fn line_with(text: &str, from: u32, words: &str) -> Option<u32> {
    let mut lines = text.lines().zip(1..).skip(from.saturating_sub(1) as usize);
    lines
        .find(|(line, _)| line.contains(words) && !line.trim_start().starts_with('#'))
        .map(|(_, number)| number)
}
