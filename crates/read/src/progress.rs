use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stored bytes read so far, for another thread to display.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Zero for a stream.
    pub fn total(&self) -> u64 {
        self.total.load(Relaxed)
    }

    pub fn expect(&self, bytes: u64) {
        self.total.fetch_add(bytes, Relaxed);
    }
}

/// Counts what passes through it.
pub(crate) struct Counted<R, P>(pub R, pub P);

impl<R: Read, P: std::ops::Deref<Target = Progress>> Read for Counted<R, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        self.1.done.fetch_add(bytes as u64, Relaxed);
        Ok(bytes)
    }
}
