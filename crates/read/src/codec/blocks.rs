//! The block framings of the Java libraries behind Spark's lz4, snappy and lzf codecs. None of
//! them is the standard frame format of its compression.

use std::io::{self, BufRead, Read};

use crate::limits;

pub(super) const LZ4_MAGIC: &[u8] = b"LZ4Block";
pub(super) const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;

#[derive(Clone, Copy)]
pub(super) enum Framing {
    Lz4,
    Snappy,
    Lzf,
}

pub(super) struct Blocks<R> {
    framing: Framing,
    source: R,
    packed: Vec<u8>,
    block: Vec<u8>,
    served: usize,
}

impl<R: BufRead> Blocks<R> {
    pub fn new(framing: Framing, source: R) -> Self {
        Self { framing, source, packed: Vec::new(), block: Vec::new(), served: 0 }
    }

    fn field<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn read_packed(&mut self, length: usize) -> io::Result<()> {
        resize(&mut self.packed, length)?;
        self.source.read_exact(&mut self.packed)
    }

    fn next_lz4(&mut self) -> io::Result<()> {
        require(self.field::<8>()? == LZ4_MAGIC)?;
        let [token] = self.field()?;
        let [packed, original, checksum] =
            [self.field()?, self.field()?, self.field()?].map(u32::from_le_bytes);
        self.read_packed(packed as usize)?;
        if token >> 4 == 1 {
            self.block.clone_from(&self.packed);
        } else {
            resize(&mut self.block, original as usize)?;
            let written = lz4_flex::block::decompress_into(&self.packed, &mut self.block);
            require(written.is_ok_and(|written| written == self.block.len()))?;
        }
        let actual = twox_hash::XxHash32::oneshot(LZ4_CHECKSUM_SEED, &self.block) & 0x0FFF_FFFF;
        require(self.block.is_empty() || actual == checksum)
    }

    fn next_snappy(&mut self) -> io::Result<()> {
        let length = self.field::<4>()?;
        if SNAPPY_MAGIC.starts_with(&length) {
            // The rest of a stream header: magic and two versions.
            self.block.clear();
            return self.field::<12>().map(drop);
        }
        self.read_packed(u32::from_be_bytes(length) as usize)?;
        resize(&mut self.block, snap::raw::decompress_len(&self.packed)?)?;
        require(snap::raw::Decoder::new().decompress(&self.packed, &mut self.block).is_ok())
    }

    fn next_lzf(&mut self) -> io::Result<()> {
        let [z, v, kind] = self.field()?;
        require([z, v] == *b"ZV" && kind <= 1)?;
        let packed = u16::from_be_bytes(self.field()?).into();
        if kind == 0 {
            resize(&mut self.block, packed)?;
            return self.source.read_exact(&mut self.block);
        }
        let original = u16::from_be_bytes(self.field()?).into();
        self.read_packed(packed)?;
        resize(&mut self.block, original)?;
        require(
            lzf_rust::decompress(&self.packed, &mut self.block)
                .is_ok_and(|written| written == original),
        )
    }
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.served == self.block.len() {
            if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.served = 0;
            let unpacked = match self.framing {
                Framing::Lz4 => self.next_lz4(),
                Framing::Snappy => self.next_snappy(),
                Framing::Lzf => self.next_lzf(),
            };
            unpacked.inspect_err(|_| self.block.clear())?;
        }
        let bytes = (&self.block[self.served..]).read(buffer)?;
        self.served += bytes;
        Ok(bytes)
    }
}

fn resize(buffer: &mut Vec<u8>, length: usize) -> io::Result<()> {
    require(length <= limits::BLOCK_BYTES)?;
    buffer.resize(length, 0);
    Ok(())
}

fn require(sound: bool) -> io::Result<()> {
    if sound {
        Ok(())
    } else {
        Err(io::Error::new(io::ErrorKind::InvalidData, "a compressed block is corrupt"))
    }
}
