//! The one thread that writes: it stores lots in batches, and tries until the store takes them.

use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

use sparkwhy_report::{Cause, Outcome, RunSummary};
use sparkwhy_store::Lot;

use crate::alerts::is_fresh;
use crate::state::Server;

pub const STORE: &str = "the store";
/// When it is full, the readers wait.
const LOTS_QUEUED: usize = 500;
const LARGEST_BATCH_BYTES: usize = 32 << 20;
/// About what a stage or an executor takes.
const ROW_BYTES: usize = 500;
const BETWEEN_COMMITS: Duration = Duration::from_secs(1);
/// For someone who waits for the commit.
const SHORTEST_GATHERING: Duration = Duration::from_millis(20);
const BETWEEN_REFRESHES: Duration = Duration::from_secs(2);
const LONGEST_BEFORE_A_RETRY: Duration = Duration::from_secs(30);

pub struct Keeper(SyncSender<Delivery>);

pub struct Delivery {
    lot: Lot,
    /// Is told once the lot is stored.
    receipt: Option<Sender<()>>,
}

impl Keeper {
    pub fn new() -> (Self, Receiver<Delivery>) {
        let (sender, deliveries) = sync_channel(LOTS_QUEUED);
        (Self(sender), deliveries)
    }

    pub fn deliver(&self, lot: Lot) {
        _ = self.0.send(Delivery { lot, receipt: None });
    }

    pub fn deliver_for_a_receipt(&self, lot: Lot) -> Receiver<()> {
        let (receipt, stored) = channel();
        _ = self.0.send(Delivery { lot, receipt: Some(receipt) });
        stored
    }
}

pub fn keep(server: &Server, deliveries: &Receiver<Delivery>) {
    let mut last_commit = Instant::now();
    loop {
        let Ok(first) = deliveries.recv_timeout(BETWEEN_REFRESHES) else {
            server.track(
                STORE,
                server.store.refresh().map_err(|error| format!("cannot read the store: {error}")),
            );
            continue;
        };
        let (mut lots, mut receipts, mut bytes) = (Vec::new(), Vec::new(), 0);
        let (mut next, soonest) = (Some(first), Instant::now() + SHORTEST_GATHERING);
        while let Some(Delivery { lot, receipt }) = next.take() {
            bytes += size_of(&lot);
            lots.push(lot);
            receipts.extend(receipt);
            let until = if receipts.is_empty() {
                soonest.max(last_commit + BETWEEN_COMMITS)
            } else {
                soonest
            };
            if bytes < LARGEST_BATCH_BYTES {
                next =
                    deliveries.recv_timeout(until.saturating_duration_since(Instant::now())).ok();
            }
        }
        store(server, &lots);
        last_commit = Instant::now();
        receipts.into_iter().for_each(|receipt| _ = receipt.send(()));
    }
}

fn size_of(lot: &Lot) -> usize {
    let each = lot.records.iter().map(|record| {
        let texts = record.texts.report.len() + record.texts.detail.as_ref().map_or(0, String::len);
        texts + ROW_BYTES * (record.stages.len() + record.executors.len())
    });
    ROW_BYTES + each.sum::<usize>()
}

fn store(server: &Server, lots: &[Lot]) {
    let mut pause = BETWEEN_COMMITS;
    let stored = loop {
        let timer = server.counters.commits.start_timer();
        let added =
            server.store.add(lots).map_err(|error| format!("cannot write to the store: {error}"));
        timer.observe_duration();
        if let Some(stored) = server.track(STORE, added) {
            break stored;
        }
        std::thread::sleep(pause);
        pause = LONGEST_BEFORE_A_RETRY.min(pause * 2);
    };
    stored.iter().for_each(|run| announce(server, run));
    server.analysis.note(&stored);
}

fn announce(server: &Server, run: &RunSummary) {
    let outcome = run.outcome.unwrap_or(Outcome::Incomplete);
    server
        .counters
        .stored_runs
        .with_label_values(&[run.origin.to_string(), outcome.to_string()])
        .inc();
    if !run.has_failed() || !is_fresh(run) {
        return;
    }
    let index = server.store.index();
    let earlier = index
        .revisions(&run.application_id)
        .filter(|other| other.attempt == run.attempt && other.revision < run.revision);
    let told: Vec<_> =
        earlier.filter(|other| other.has_failed()).map(|other| other.cause).collect();
    if told.is_empty() {
        server
            .counters
            .failed_runs
            .with_label_values(&[run.cause.unwrap_or(Cause::Unknown).to_string()])
            .inc();
    }
    // Late evidence is told only if it changes the cause.
    if !told.contains(&run.cause) {
        server.alerts.failure(run);
    }
}
