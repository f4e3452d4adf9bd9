//! One stored file, wherever it lies.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use zip::ZipArchive;

use crate::codec::{self, Reader};
use crate::error::Excess;
use crate::progress::{Counted, Progress};

pub(crate) struct Part {
    /// Its path, which goes on through any archive around it.
    pub name: String,
    /// Zero for a stream.
    pub size: u64,
    pub(super) origin: Origin,
}

pub(super) enum Origin {
    File(PathBuf),
    Remote(super::Opener),
    Slice(Slice),
    ZipMember(ZipArchive<Slice>, usize),
    /// Already decompressed, and good for one read.
    Stream(Mutex<Option<Reader<'static>>>),
}

impl Origin {
    pub fn stream(reader: Reader<'static>) -> Self {
        Self::Stream(Mutex::new(Some(reader)))
    }
}

impl Part {
    pub fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub fn folder(&self) -> &str {
        &self.name[..self.name.len() - self.file_name().len()]
    }

    /// Lends the decompressed content.
    pub fn read<T>(
        &self,
        progress: Option<&Progress>,
        consume: impl FnOnce(Reader<'_>) -> io::Result<T>,
    ) -> io::Result<T> {
        self.read_stored(|stored| match progress {
            Some(progress) => consume(codec::decompressed(Counted(stored, progress))?.0),
            None => consume(codec::decompressed(stored)?.0),
        })
    }

    fn read_stored<T>(&self, consume: impl FnOnce(Reader<'_>) -> io::Result<T>) -> io::Result<T> {
        match &self.origin {
            Origin::File(path) => consume(Box::new(File::open(path)?)),
            Origin::Remote(open) => consume(open()?),
            Origin::Slice(slice) => consume(Box::new(slice.clone())),
            Origin::ZipMember(archive, index) => {
                consume(Box::new(archive.clone().by_index(*index)?))
            }
            Origin::Stream(reader) => {
                let reader = reader.lock().unwrap_or_else(PoisonError::into_inner).take();
                consume(reader.ok_or_else(|| io::Error::other("a stream can be read only once"))?)
            }
        }
    }

    /// The decompressed content with random access, which listing an archive needs. Unless it is
    /// stored so already, it is copied to an unnamed temporary file.
    pub(super) fn seekable(&self) -> io::Result<Slice> {
        self.read_stored(|stored| match (codec::decompressed(stored)?, &self.origin) {
            ((_, false), Origin::File(path)) => Slice::whole(File::open(path)?),
            ((_, false), Origin::Slice(slice)) => Ok(slice.clone()),
            ((mut content, _), _) => {
                let mut copy = tempfile::tempfile()?;
                match io::copy(&mut content, &mut copy) {
                    // What precedes a cut is still worth listing.
                    Err(error)
                        if error.kind() != io::ErrorKind::UnexpectedEof
                            || Excess::within(&error).is_some() =>
                    {
                        Err(error)
                    }
                    _ => Slice::whole(copy),
                }
            }
        })
    }
}

/// A range of an open file, with a position of its own.
#[derive(Clone)]
pub(super) struct Slice {
    file: Arc<Mutex<File>>,
    start: u64,
    length: u64,
    position: u64,
}

impl Slice {
    fn whole(file: File) -> io::Result<Self> {
        Ok(Self {
            length: file.metadata()?.len(),
            file: Arc::new(Mutex::new(file)),
            start: 0,
            position: 0,
        })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn range(&self, offset: u64, length: u64) -> Self {
        Self {
            file: Arc::clone(&self.file),
            start: self.start.saturating_add(offset),
            length,
            position: 0,
        }
    }
}

impl Read for Slice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start.saturating_add(self.position)))?;
        let bytes = file.read(&mut buffer[..wanted])?;
        self.position += bytes as u64;
        if bytes == 0 && wanted > 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(bytes) }
    }
}

impl Seek for Slice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
