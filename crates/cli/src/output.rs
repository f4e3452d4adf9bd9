//! Results go to standard output or a file; everything else to standard error.

use std::fs::File;
use std::io::{self, Write};

use anstream::AutoStream;
use anyhow::{Context, Result};
use serde::Serialize;
use sparkwhy_render::{Document, inert};

use crate::args::{Format, Output};

impl Output {
    pub fn print<T: Serialize + ?Sized>(
        &self,
        value: &T,
        view: impl FnOnce(&T) -> Document,
    ) -> Result<()> {
        self.write(&match self.format {
            Format::Json => serde_json::to_string_pretty(value)? + "\n",
            Format::Markdown => view(value).to_markdown(),
            Format::Html => view(value).to_html(),
            Format::Text => view(value).to_terminal(),
        })
    }

    /// For commands whose result takes long to come by.
    pub fn check_writable(&self) -> Result<()> {
        let Some(path) = &self.output else { return Ok(()) };
        File::options()
            .append(true)
            .create(true)
            .open(path)
            .map(drop)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Colour survives only on a terminal, and not under `NO_COLOR`.
    pub fn write(&self, text: &str) -> Result<()> {
        let plain = || {
            if self.format == Format::Text {
                anstream::adapter::strip_str(text).to_string()
            } else {
                text.to_owned()
            }
        };
        if let Some(path) = &self.output {
            return File::create(path)
                .and_then(|mut file| file.write_all(plain().as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()));
        }
        let stdout = io::stdout().lock();
        let written = match AutoStream::choice(&stdout) {
            anstream::ColorChoice::Never => write_all(stdout, &plain()),
            choice => write_all(AutoStream::new(stdout, choice), text),
        };
        // A reader such as `head` has all that it wants.
        written
            .or_else(
                |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
            )
            .context("cannot write the result")
    }
}

fn write_all(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// A path is never broken, so that it can be copied.
fn fill(line: &str) -> String {
    let options = textwrap::Options::new(100).break_words(false);
    textwrap::fill(&inert(line), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// A notice or an error. File names in it come from archives, so they are made inert too.
pub fn tell(message: &str) {
    for line in message.lines() {
        // With standard error closed there is nowhere left to complain.
        _ = writeln!(io::stderr(), "{}", fill(line));
    }
}
