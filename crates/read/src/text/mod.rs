//! Reads text in one pass, in bounded memory: logs in any layout, pastes, GC logs and dumps.

mod dump;
mod gc;
mod header;
mod histogram;
mod json;
mod milestones;
mod pod;
mod python_stacks;
mod records;
mod scanner;
mod tidy;

use aho_corasick::AhoCorasick;
use sparkwhy_model::TextLog;

use crate::chunks::Chunks;
use crate::error::Excess;
use crate::input::Part;
use crate::{Progress, ReadError, codec};
pub use python_stacks::PYTHON_STACK_HEADING;
use scanner::Scanner;

const CHUNK_BYTES: usize = 256 << 10;

/// A file of text, which may or may not prove to be a log.
pub struct TextFile {
    pub(crate) part: Part,
    /// The user named it, rather than a folder or archive that holds it.
    pub named: bool,
}

/// Words for which an informational line is kept, beside the built-in ones.
#[derive(Default)]
pub struct Watchlist(Option<AhoCorasick>);

pub struct TextRead {
    /// One for each process whose output the file holds.
    pub logs: Vec<TextLog>,
    pub problem: Option<String>,
}

impl Watchlist {
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self(AhoCorasick::new(words).ok().filter(|finder| finder.patterns_len() > 0))
    }
}

impl TextFile {
    pub fn name(&self) -> &str {
        &self.part.name
    }

    pub fn folder(&self) -> &str {
        self.part.folder()
    }

    pub fn stored_bytes(&self) -> u64 {
        self.part.size
    }

    pub fn read(&self, watchlist: &Watchlist, progress: &Progress) -> Result<TextRead, ReadError> {
        let scan = |bytes: codec::Reader| {
            let (mut chunks, mut buffer) =
                (Chunks::new(codec::as_utf8(bytes), CHUNK_BYTES), Vec::new());
            let mut scanner = Scanner::new(&self.part.name, watchlist);
            while let Some(chunk) = chunks.next(&mut buffer) {
                scanner.scan(&encoding_rs::UTF_8.decode_without_bom_handling(chunk).0);
            }
            if let Some(excess) = chunks.error.as_ref().and_then(Excess::within) {
                return Err(excess.into());
            }
            let (name, line) = (self.part.file_name(), scanner.lines());
            let problem = chunks.error.map(|error| {
                format!("{name} is cut off or unreadable past line {line} ({error}).")
            });
            Ok(TextRead { logs: scanner.finish(), problem })
        };
        self.part.read(Some(progress), scan).map_err(|error| ReadError::new(&self.part.name, error))
    }
}
