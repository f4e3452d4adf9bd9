//! Keeps each job's shifts and the slow hosts up with the store, and raises their alerts.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use sparkwhy_diagnose::Profiled;
use sparkwhy_fleet::{HostPaces, RUNS_ANALYSED};
use sparkwhy_report::{Point, RunSummary, Shift, SlowHost, Trend};
use sparkwhy_store::{Position, Text};

use crate::alerts::is_fresh;
use crate::state::{Server, lock, tell};

const PAUSE: Duration = Duration::from_secs(1);
/// Ingestion gets this many times as long as a round took.
const REST: u32 = 5;
const SHIFTS_EXPLAINED: usize = 5;
const RUNS_FOR_HOSTS: usize = 2000;

/// A job's state, and its latest regression if that still holds.
type Reviewed = (i64, Option<Box<Shift>>);

#[derive(Default)]
pub struct Analysis {
    /// Runs that this server has just stored. Only they raise alerts, so neither a restart nor a
    /// second server repeats one.
    fresh: Mutex<Vec<Arc<RunSummary>>>,
    /// By job.
    regressions: Mutex<HashMap<String, Reviewed>>,
    slow_hosts: Mutex<Vec<SlowHost>>,
}

impl Analysis {
    pub fn note(&self, stored: &[Arc<RunSummary>]) {
        lock(&self.fresh).extend(stored.iter().filter(|run| is_fresh(run)).cloned());
    }

    /// Latest first.
    pub fn regressions(&self, most: usize) -> Vec<Shift> {
        let known = lock(&self.regressions);
        let mut all: Vec<_> = known.values().filter_map(|(_, shift)| shift.as_deref()).collect();
        all.sort_by_key(|shift| std::cmp::Reverse(shift.first.started_at));
        all.into_iter().take(most).cloned().collect()
    }

    pub fn slow_hosts(&self) -> Vec<SlowHost> {
        lock(&self.slow_hosts).clone()
    }
}

/// With the latest shifts explained. `None` for an unknown job.
pub fn trend(server: &Server, job: &str) -> Option<Trend> {
    let runs = Some(runs_of(server, job)).filter(|runs| !runs.is_empty())?;
    let mut trend = unexplained(job, &runs);
    trend.shifts.iter_mut().rev().take(SHIFTS_EXPLAINED).for_each(|shift| explain(server, shift));
    Some(trend)
}

pub fn keep_current(server: &Server) {
    let mut paces = HashMap::default();
    loop {
        let began = Instant::now();
        let fresh = std::mem::take(&mut *lock(&server.analysis.fresh));
        let has_changed = review_jobs(server, &fresh);
        if has_changed {
            review_hosts(server, &fresh, &mut paces);
        }
        std::thread::sleep(PAUSE.max(began.elapsed() * REST).min(PAUSE * 30));
    }
}

fn unexplained(job: &str, runs: &[Arc<RunSummary>]) -> Trend {
    sparkwhy_fleet::trend(job, &Vec::from_iter(runs.iter().map(Arc::as_ref)))
}

/// In order of time.
fn runs_of(server: &Server, job: &str) -> Vec<Arc<RunSummary>> {
    let mut runs: Vec<_> =
        server.store.index().runs(Some(job), None).take(RUNS_ANALYSED).cloned().collect();
    runs.reverse();
    runs
}

fn review_jobs(server: &Server, fresh: &[Arc<RunSummary>]) -> bool {
    let fresh_jobs: HashSet<_> = fresh.iter().map(|run| run.job.as_str()).collect();
    let fresh: HashSet<_> = fresh.iter().map(|run| run.revision).collect();
    let due: Vec<_> = {
        let (index, mut known) = (server.store.index(), lock(&server.analysis.regressions));
        known.retain(|job, _| index.state_of(job).is_some());
        let is_due = |(job, state): &(&str, i64)| {
            fresh_jobs.contains(job) || known.get(*job).is_none_or(|(old, _)| old != state)
        };
        index.jobs().filter(is_due).map(|(job, state)| (job.to_owned(), state)).collect()
    };
    for (job, state) in &due {
        let runs = runs_of(server, job);
        let shifts = unexplained(job, &runs).shifts;
        let mut latest = shifts.into_iter().rfind(|shift| shift.is_regression && shift.holds);
        if let Some(shift) = &mut latest {
            explain(server, shift);
            shift.comparison = None;
            let earlier = || unexplained(job, &as_it_was(server, &runs, &fresh));
            if fresh_jobs.contains(job.as_str()) && sparkwhy_fleet::is_news(shift, &earlier()) {
                server.alerts.regression(shift);
            }
        }
        lock(&server.analysis.regressions).insert(job.clone(), (*state, latest.map(Box::new)));
    }
    !due.is_empty()
}

/// Each run in its last revision that is not fresh.
fn as_it_was(
    server: &Server,
    runs: &[Arc<RunSummary>],
    fresh: &HashSet<i64>,
) -> Vec<Arc<RunSummary>> {
    let index = server.store.index();
    let earlier = |run: &Arc<RunSummary>| {
        index
            .revisions(&run.application_id)
            .rfind(|one| one.attempt == run.attempt && !fresh.contains(&one.revision))
            .cloned()
    };
    runs.iter().filter_map(earlier).collect()
}

fn explain(server: &Server, shift: &mut Shift) {
    let profiled = |run: &Point| {
        let run = Arc::clone(server.store.index().current(&run.application_id, &run.attempt)?);
        let [report, profile] = [Text::Report, Text::Profile].map(|text| read(server, &run, text));
        Profiled::from_stored(&report??, &profile??)
            .inspect_err(|error| tell(&format!("cannot compare {}: {error}", run.application_id)))
            .ok()
    };
    if let Some((before, after)) = profiled(&shift.before).zip(profiled(&shift.after)) {
        sparkwhy_fleet::explain(shift, sparkwhy_diagnose::compare(&before, &after));
    }
}

/// `None` if the store failed.
fn read(server: &Server, run: &RunSummary, text: Text) -> Option<Option<String>> {
    server
        .store
        .text(run, text)
        .inspect_err(|error| tell(&format!("cannot read a stored run: {error}")))
        .ok()
}

fn review_hosts(
    server: &Server,
    fresh: &[Arc<RunSummary>],
    known: &mut HashMap<Position, HostPaces>,
) {
    let latest: Vec<_> = server
        .store
        .index()
        .runs(None, None)
        .filter(|run| run.has_events)
        .take(RUNS_FOR_HOSTS)
        .cloned()
        .collect();
    let position = |run: &RunSummary| (run.started_at, run.revision);
    let wanted: HashSet<_> = latest.iter().map(|run| position(run)).collect();
    known.retain(|position, _| wanted.contains(position));
    for run in &latest {
        if let Entry::Vacant(unknown) = known.entry(position(run)) {
            let Some(json) = read(server, run, Text::Hosts) else { return };
            unknown
                .insert(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default());
        }
    }
    let slow_without = |left_out: &HashSet<Position>| {
        let runs = latest.iter().filter(|run| !left_out.contains(&position(run)));
        sparkwhy_fleet::slow_hosts(runs.map(|run| (run.job.as_str(), &known[&position(run)])))
    };
    let slow = slow_without(&HashSet::default());
    if !slow.is_empty() && !fresh.is_empty() {
        let mut before = slow_without(&fresh.iter().map(|run| position(run)).collect());
        before.extend(server.analysis.slow_hosts());
        slow.iter()
            .filter(|one| before.iter().all(|old| old.host != one.host))
            .for_each(|one| server.alerts.slow_host(one));
    }
    *lock(&server.analysis.slow_hosts) = slow;
}
