//! Sends a recorded log as the listener would.

use std::sync::mpsc::{channel, sync_channel};

use bytes::Bytes;
use sparkwhy_engine::Input;
use sparkwhy_remote::{Endpoint, Transfers};

use crate::Error;
use crate::protocol::{FIRST, KIND, LAST, PATH, STREAM, count_lines};

/// Each waits for its answer, so smaller ones leave the cores idle.
const BATCH_BYTES: usize = 3 << 20;

pub struct Replayed {
    pub events: u64,
}

pub fn replay(inputs: Vec<Input>, url: &str, token: Option<String>) -> Result<Replayed, Error> {
    let refused = |problem| Error::Send("receiver", problem);
    let receiver = Endpoint::new(url, &PATH, token).map_err(refused)?;
    let transfers = Transfers::default();
    let found =
        sparkwhy_read::discover(inputs.into_iter().map(|input| transfers.watch(input)).collect())?;
    let [log] = &found.event_logs[..] else {
        return Err(Error::Input("expected the event log of one application"));
    };
    let (stream, mut events) = (format!("{:032x}", fastrand::u128(..)), 0);
    let mut send = |kind, count: u64, lines: Bytes| {
        let first = (events + 1).to_string();
        events += count;
        receiver.post(&[(STREAM, &stream), (FIRST, &first), (KIND, kind)], lines).map_err(refused)
    };
    std::thread::scope(|scope| {
        let ((batches, read), (sent, spare)) = (sync_channel(1), channel());
        let hand_over = move |lines: Vec<u8>| {
            batches.send((count_lines(&lines), Bytes::from(lines))).ok()?;
            Some(spare.try_recv().map(|used: Bytes| used.into()).unwrap_or_default())
        };
        let reader = scope.spawn(|| log.each_chunk(BATCH_BYTES, hand_over));
        for (count, lines) in read {
            send("events", count, lines.clone())?;
            _ = sent.send(lines);
        }
        Ok::<_, Error>(reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    })?;
    transfers.check()?;
    send(LAST, 0, Bytes::new())?;
    Ok(Replayed { events })
}
