//! Reads one event log: chunks of whole lines are decoded on every core and folded in order.

mod assembler;
mod decoder;
mod feed;
mod follow;
mod pipeline;
mod shortcut;
mod wire;

use std::num::NonZero;

use sparkwhy_model::{Budget, Run};

use crate::chunks::Chunks;
use crate::input::Part;
use crate::{KnownSecrets, Progress, ReadError, codec};
use assembler::Assembler;
pub use feed::Feed;
pub use follow::{Growth, follow};
pub use pipeline::{STACK_BYTES, decoding_thread};

/// The files of one event log, in order.
pub struct EventLog {
    pub name: String,
    pub(crate) parts: Vec<Part>,
    /// What the set of files alone shows to be lost.
    pub(crate) problems: Vec<String>,
}

/// None of these but the budget changes the result.
#[derive(Debug, Clone, Copy)]
pub struct ReadOptions {
    pub budget: Budget,
    pub threads: usize,
    pub chunk_bytes: usize,
    /// Off, every line goes through the general JSON decoder.
    pub shortcuts: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        // One thread reads and one folds at a time, so more than this only wait.
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(8);
        Self { budget: Budget::default(), threads, chunk_bytes: 1 << 20, shortcuts: true }
    }
}

impl EventLog {
    pub fn folder(&self) -> &str {
        self.parts[0].folder()
    }

    pub fn stored_bytes(&self) -> u64 {
        self.parts.iter().fold(0, |sum, part| part.size.saturating_add(sum))
    }

    /// Gives the log as it was written, in chunks of whole lines. `take` returns a buffer for the
    /// next, which need not be zeroed again if it has been used, or none to stop.
    pub fn each_chunk(
        &self,
        chunk_bytes: usize,
        mut take: impl FnMut(Vec<u8>) -> Option<Vec<u8>>,
    ) -> Result<(), ReadError> {
        let mut next = Some(Vec::new());
        for part in &self.parts {
            let read = part.read(None, |bytes| {
                let mut chunks = Chunks::new(codec::as_utf8(bytes), chunk_bytes);
                while let Some(buffer) = &mut next
                    && let Some(length) = chunks.next(buffer).map(<[u8]>::len)
                {
                    buffer.truncate(length);
                    next = take(std::mem::take(buffer));
                }
                // The log of a killed driver is cut off.
                chunks
                    .error
                    .filter(|error| error.kind() != std::io::ErrorKind::UnexpectedEof)
                    .map_or(Ok(()), Err)
            });
            read.map_err(|error| ReadError::new(&part.name, error))?;
        }
        Ok(())
    }

    /// One run, unless several logs were concatenated, and the secrets that its settings held.
    pub fn read(
        &self,
        options: ReadOptions,
        progress: &Progress,
    ) -> Result<(Vec<Run>, KnownSecrets), ReadError> {
        let read_parts = || {
            let mut assembler = Assembler::new(options.budget, self.problems.clone());
            for part in &self.parts {
                assembler.start_part(part.file_name());
                let read = part.read(Some(progress), |bytes| {
                    pipeline::run(codec::as_utf8(bytes), &mut assembler, options)
                });
                let damage = read.map_err(|error| ReadError::new(&part.name, error))?;
                assembler.end_part(damage);
            }
            assembler.finish().map_err(|excess| ReadError::new(&self.name, excess))
        };
        let joined = std::thread::scope(|scope| {
            pipeline::decoding_thread().spawn_scoped(scope, read_parts).map(|thread| thread.join())
        });
        joined
            .map_err(|error| ReadError::new(&self.name, error))?
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
