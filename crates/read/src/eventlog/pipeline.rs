//! Each worker takes a turn at the reader, decodes what it read while that is still in its own
//! cache, and folds every batch that is next in order. No core is tied to one role, so the load
//! evens out whether decompression or decoding is the slower.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::ReadOptions;
use super::assembler::Assembler;
use super::decoder::{Batch, Decoder};
use crate::chunks::Chunks;
use crate::error::Excess;

/// Plans are decoded by recursion, down to [`crate::limits::PLAN_DEPTH`].
pub const STACK_BYTES: usize = 64 << 20;
/// How far decoding may run ahead of a chunk that is slow to decode.
const BATCHES_AHEAD: usize = 16;

struct Pipeline<'a, R> {
    source: Mutex<(Chunks<R>, u64)>,
    sink: Mutex<Sink<'a>>,
    drained: Condvar,
    shortcuts: bool,
}

struct Sink<'a> {
    assembler: &'a mut Assembler,
    waiting: BTreeMap<u64, Batch>,
    next: u64,
    stopped: bool,
    refusal: Option<Excess>,
}

/// Has the stack that the deepest plan needs.
pub fn decoding_thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

/// Returns the damage that ended the stream early, if any. A refusal is an error.
pub(super) fn run(
    reader: impl Read + Send,
    assembler: &mut Assembler,
    options: ReadOptions,
) -> io::Result<Option<io::Error>> {
    let pipeline = Pipeline {
        source: Mutex::new((Chunks::new(reader, options.chunk_bytes), 0)),
        sink: Mutex::new(Sink {
            assembler,
            waiting: BTreeMap::new(),
            next: 0,
            stopped: false,
            refusal: None,
        }),
        drained: Condvar::new(),
        shortcuts: options.shortcuts,
    };
    thread::scope(|scope| {
        pipeline.work(|| {
            for _ in 1..options.threads {
                // With fewer threads than asked for, the result is the same.
                _ = decoding_thread().spawn_scoped(scope, || pipeline.work(|| {}));
            }
        });
    });
    let refusal = lock(&pipeline.sink).refusal;
    let damage = lock(&pipeline.source).0.error.take();
    match refusal.or_else(|| Excess::within(damage.as_ref()?)) {
        Some(excess) => Err(excess.into()),
        None => Ok(damage),
    }
}

impl<R: Read> Pipeline<'_, R> {
    /// `recruit` is called once there proves to be more than one chunk.
    fn work(&self, recruit: impl FnOnce()) {
        let _stop_on_panic = StopOnPanic(self);
        let (mut buffer, mut decoder, mut recruit) =
            (Vec::new(), Decoder::new(self.shortcuts), Some(recruit));
        loop {
            let mut source = lock(&self.source);
            let (chunks, taken) = &mut *source;
            let Some(chunk) = chunks.next(&mut buffer) else { return };
            let (number, has_more) = (*taken, chunks.has_more());
            *taken += 1;
            drop(source);
            if has_more && let Some(recruit) = recruit.take() {
                recruit();
            }
            if !self.deliver(number, decoder.decode(chunk)) {
                return;
            }
        }
    }

    /// Whether to go on.
    fn deliver(&self, number: u64, batch: Batch) -> bool {
        let mut guard = lock(&self.sink);
        let sink = &mut *guard;
        sink.waiting.insert(number, batch);
        let others_may_wait = sink.waiting.len() > BATCHES_AHEAD;
        while !sink.stopped
            && let Some(batch) = sink.waiting.remove(&sink.next)
        {
            sink.next += 1;
            sink.refusal = sink.assembler.fold(batch).err();
            sink.stopped = sink.refusal.is_some();
        }
        if others_may_wait {
            self.drained.notify_all();
        }
        let waited = self
            .drained
            .wait_while(guard, |sink| sink.waiting.len() > BATCHES_AHEAD && !sink.stopped);
        waited.is_ok_and(|sink| !sink.stopped)
    }
}

/// Frees the workers that would wait for ever for a panicked one's batch.
struct StopOnPanic<'a, 'b, R>(&'a Pipeline<'b, R>);

impl<R> Drop for StopOnPanic<'_, '_, R> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.0.sink).stopped = true;
            self.0.drained.notify_all();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
