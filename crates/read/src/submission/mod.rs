//! Reads settings as users write them: a `spark-submit` command, a properties file or a
//! SparkApplication.

mod command;
mod command_line;
mod manifest;
mod properties;
mod rewrite;
mod script;

use sparkwhy_settings::spelling::Conf;
use std::io::Read;

use sparkwhy_settings::{Stated, Submission};

use crate::error::Excess;
use crate::mask::{MASK, is_secret_setting, mask_forms};
use crate::{ReadError, TextFile, codec, limits};

pub use command_line::CommandLine;

pub enum Written {
    /// What every submission starts from.
    Defaults(Submission),
    Submissions(Vec<Submission>),
}

impl TextFile {
    pub fn read_settings(&self) -> Result<Written, ReadError> {
        let mut written = parse(self.part.file_name(), &self.settings_text()?)
            .map_err(|reason| self.refusal(reason))?;
        match &mut written {
            Written::Defaults(defaults) => mask(defaults),
            Written::Submissions(all) => all.iter_mut().for_each(mask),
        }
        Ok(written)
    }

    /// The script with these settings in its command, and placeholders for its secrets.
    pub fn rewritten<'a>(
        &self,
        conf: &Conf,
        renamed: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<String, ReadError> {
        rewrite::script(&renamed.fold(self.settings_text()?, rewrite::rename), conf)
            .map_err(|reason| self.refusal(reason))
    }

    fn refusal(&self, mut reason: String) -> ReadError {
        mask_forms(&mut reason, &mut |_| {});
        ReadError::NotSettings { name: self.name().to_owned(), reason }
    }

    fn settings_text(&self) -> Result<String, ReadError> {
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
        Ok(encoding_rs::UTF_8.decode(&content).0.replace("\r\n", "\n").replace('\u{a0}', " "))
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
            commands.iter().map(|words| command::parse(source, words).submission).collect(),
        )),
    }
}

/// The values of settings whose names say that they are secret.
fn secrets(submission: &Submission) -> impl Iterator<Item = &Stated> {
    let all = submission.stated.iter().chain(&submission.misplaced);
    all.filter(|one| {
        let is_a_choice =
            ["", "true", "false"].contains(&&*one.value) || one.key.ends_with(".provider");
        !is_a_choice && is_secret_setting(&one.key, || Some(one.value.clone()))
    })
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
