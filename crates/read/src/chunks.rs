//! Cuts a stream into chunks of whole lines.

use std::io::{self, Read};

use crate::error::Excess;
use crate::limits;

pub(crate) struct Chunks<R> {
    reader: R,
    chunk_bytes: usize,
    /// The start of a line that the last chunk did not finish.
    carried: Vec<u8>,
    ended: bool,
    /// What ended the stream early. All that preceded it is still served.
    pub error: Option<io::Error>,
}

impl<R: Read> Chunks<R> {
    pub fn new(reader: R, chunk_bytes: usize) -> Self {
        Self {
            reader,
            chunk_bytes: chunk_bytes.max(1),
            carried: Vec::new(),
            ended: false,
            error: None,
        }
    }

    pub fn has_more(&self) -> bool {
        !self.ended
    }

    /// The next chunk, inside `buffer`. Only the last may lack a final line break.
    pub fn next<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let mut filled = self.carried.len();
        grow(buffer, filled);
        buffer[..filled].copy_from_slice(&self.carried);
        self.carried.clear();
        while !self.ended {
            let start = filled;
            grow(buffer, start + self.chunk_bytes);
            filled += self.fill(&mut buffer[start..start + self.chunk_bytes]);
            if self.ended {
                break;
            }
            if let Some(last_break) = memchr::memrchr(b'\n', &buffer[start..filled]) {
                let end = start + last_break + 1;
                self.carried.extend_from_slice(&buffer[end..filled]);
                return Some(&buffer[..end]);
            }
            if filled > limits::LINE_BYTES {
                (self.ended, self.error) = (true, Some(Excess::Line.into()));
                return None;
            }
        }
        (filled > 0).then(|| &buffer[..filled])
    }

    fn fill(&mut self, space: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < space.len() && !self.ended {
            match self.reader.read(&mut space[filled..]) {
                Ok(0) => self.ended = true,
                Ok(bytes) => filled += bytes,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.error) = (true, Some(error)),
            }
        }
        filled
    }
}

/// Never shortens, so that a reused buffer is zeroed once.
fn grow(buffer: &mut Vec<u8>, length: usize) {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
}
