//! Which sources are due to be read, latest first.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use sparkwhy_engine::Input;
use sparkwhy_remote::RemoteError;
use sparkwhy_report::{LiveApplication, Origin};

use crate::state::{Server, lock};

/// A file that is being copied grows within this time.
pub const SETTLING: Duration = Duration::from_secs(1);
const LONGEST_BEFORE_A_RETRY: Duration = Duration::from_mins(5);
const MOST_DOUBLINGS: u32 = 10;

/// One application's logs, as a scan found them.
pub struct Source {
    /// The same in every scan. An application's id, where the names give one.
    pub key: String,
    pub name: String,
    pub stamp: String,
    pub origin: Origin,
    pub is_unfinished: bool,
    /// When it last changed, if that is known.
    pub changed: Option<SystemTime>,
    pub open: Box<dyn FnOnce() -> Result<Vec<Input>, RemoteError> + Send>,
}

struct Standing {
    stamp: String,
    origin: Origin,
    is_unfinished: bool,
    changed: SystemTime,
    is_taken: bool,
    is_stored: bool,
    /// Each doubles the quiet that it needs, so a log that keeps growing is read only a few times.
    reads: u32,
    failures: u32,
    retry_at: SystemTime,
}

pub struct Schedule {
    patience: Duration,
    /// By scanner and key, of sources that are not done with.
    standings: Mutex<HashMap<String, HashMap<String, Standing>>>,
    due: Mutex<VecDeque<(String, Source)>>,
    filled: Condvar,
}

impl Schedule {
    pub fn new(patience: Duration) -> Self {
        Self {
            patience,
            standings: Mutex::default(),
            due: Mutex::default(),
            filled: Condvar::new(),
        }
    }

    /// `sources` are all that the scanner has now, oldest first.
    pub fn offer(&self, server: &Server, scanner: &str, sources: Vec<Source>) {
        let now = SystemTime::now();
        let is_stored: Vec<_> = {
            let index = server.store.index();
            sources.iter().map(|source| index.has_read(&source.stamp)).collect()
        };
        let mut standings = lock(&self.standings);
        let standings = standings.entry(scanner.into()).or_default();
        let (mut earlier, mut due) = (std::mem::take(standings), Vec::new());
        for (source, is_stored) in sources.into_iter().zip(is_stored) {
            let known = earlier.remove(&source.key);
            if is_stored && known.is_none() {
                continue;
            }
            let mut standing = Standing { is_stored, ..Standing::after(known, &source, now) };
            let least = if source.is_unfinished { self.patience } else { SETTLING };
            let quiet = now.duration_since(standing.changed).unwrap_or_default();
            let is_due = !is_stored
                && !standing.is_taken
                && now >= standing.retry_at
                && quiet >= least.saturating_mul(1 << standing.reads.min(MOST_DOUBLINGS));
            standing.is_taken |= is_due;
            // One that has long been quiet is no longer being written.
            if !is_stored || source.is_unfinished || quiet < self.patience {
                standings.insert(source.key.clone(), standing);
            }
            due.extend(is_due.then(|| (scanner.to_owned(), source)));
        }
        earlier.keys().for_each(|gone| server.forget_problem_of(gone));
        let mut queue = lock(&self.due);
        due.into_iter().for_each(|source| queue.push_front(source));
        self.filled.notify_all();
    }

    /// Waits for a source, and gives it with its scanner.
    pub fn next(&self) -> (String, Source) {
        let due = self.filled.wait_while(lock(&self.due), |due| due.is_empty());
        due.unwrap_or_else(PoisonError::into_inner).pop_front().expect("it waited for one")
    }

    pub fn retry_later(&self, scanner: &str, key: &str) {
        if let Some(standing) =
            lock(&self.standings).get_mut(scanner).and_then(|own| own.get_mut(key))
        {
            standing.failures += 1;
            standing.is_taken = false;
            let pause = SETTLING * (1 << standing.failures.min(MOST_DOUBLINGS));
            standing.retry_at = SystemTime::now() + pause.min(LONGEST_BEFORE_A_RETRY);
        }
    }

    pub fn waiting(&self) -> usize {
        lock(&self.due).len()
    }

    /// Latest first.
    pub fn running(&self) -> Vec<LiveApplication> {
        let standings = lock(&self.standings);
        let unfinished = standings
            .values()
            .flatten()
            .filter(|(_, one)| one.is_unfinished && !one.is_stored && !one.is_taken);
        let named = unfinished.map(|(key, one)| {
            LiveApplication::named(
                key.clone(),
                one.origin,
                one.changed.try_into().unwrap_or_default(),
            )
        });
        let mut running: Vec<_> = named.collect();
        running.sort_by_key(|one| std::cmp::Reverse(one.last_heard));
        running
    }
}

impl Standing {
    fn after(known: Option<Self>, source: &Source, now: SystemTime) -> Self {
        let reads = match known {
            Some(known) if known.stamp == source.stamp => return known,
            Some(known) if known.is_unfinished == source.is_unfinished => {
                known.reads + u32::from(known.is_taken)
            }
            _ => 0,
        };
        Self {
            stamp: source.stamp.clone(),
            origin: source.origin,
            is_unfinished: source.is_unfinished,
            // Another machine's clock may be ahead.
            changed: source.changed.map_or(now, |changed| changed.min(now)),
            is_taken: false,
            is_stored: false,
            reads,
            failures: 0,
            retry_at: now,
        }
    }
}
