//! Recognises a compression by its first bytes and undoes it.

mod blocks;

use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;

use crate::error::Excess;
use crate::limits;
use crate::progress::{Counted, Progress};
use blocks::{Blocks, Framing};

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

const INPUT_BUFFER: usize = 128 << 10;

/// The content of `stored` under every layer of compression, and whether there was any.
pub(crate) fn decompressed<'a>(stored: impl Read + Send + 'a) -> io::Result<(Reader<'a>, bool)> {
    let stored_bytes = Arc::new(Progress::default());
    let mut reader: Reader = Box::new(Counted(stored, Arc::clone(&stored_bytes)));
    for layer in 0..=limits::WRAPPINGS {
        let (magic, rest) = peek(reader, 8);
        let buffered = |reader| BufReader::with_capacity(INPUT_BUFFER, reader);
        reader = match magic.as_slice() {
            // The second form is a skippable frame, with which `pzstd` starts.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                Box::new(zstd::Decoder::with_buffer(buffered(rest))?)
            }
            [0x1F, 0x8B, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(buffered(rest))),
            blocks::LZ4_MAGIC => Box::new(Blocks::new(Framing::Lz4, buffered(rest))),
            blocks::SNAPPY_MAGIC => Box::new(Blocks::new(Framing::Snappy, buffered(rest))),
            [b'Z', b'V', 0 | 1, ..] => Box::new(Blocks::new(Framing::Lzf, buffered(rest))),
            _ => return Ok((rest, layer > 0)),
        };
        reader = Box::new(Limited { reader, stored_bytes: Arc::clone(&stored_bytes), produced: 0 });
    }
    Err(Excess::Wrappings.into())
}

/// Without a byte order mark, and converted if that mark says UTF-16.
pub(crate) fn as_utf8(bytes: Reader<'_>) -> impl Read + Send {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The first `bytes` of `reader`, and a reader that still yields all of it, errors included.
pub(crate) fn peek(mut reader: Reader<'_>, bytes: usize) -> (Vec<u8>, Reader<'_>) {
    let mut head = Vec::with_capacity(bytes);
    let error = reader.by_ref().take(bytes as u64).read_to_end(&mut head).err();
    (head.clone(), Box::new(Cursor::new(head).chain(Replayed(error)).chain(reader)))
}

struct Replayed(Option<io::Error>);

impl Read for Replayed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

struct Limited<'a> {
    reader: Reader<'a>,
    stored_bytes: Arc<Progress>,
    produced: u64,
}

impl Read for Limited<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.produced > limits::DECOMPRESSED_BYTES {
            return Err(Excess::Size.into());
        }
        if self.produced
            > limits::EXPANSION_FREE_BYTES.max(self.stored_bytes.done() * limits::EXPANSION)
        {
            return Err(Excess::Expansion.into());
        }
        let bytes = self.reader.read(buffer)?;
        self.produced += bytes as u64;
        Ok(bytes)
    }
}
