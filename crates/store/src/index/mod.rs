//! Every stored run's summary, in memory. It follows the files of `runs`, so it can be rebuilt.

pub(crate) mod follow;
pub(crate) mod saved;

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use sparkwhy_report::{RunSummary, SkippedSource};

use crate::files::File;

/// A run's start and its revision, which order all runs.
pub type Position = (Timestamp, i64);
type Timeline = BTreeMap<Position, Arc<RunSummary>>;

#[derive(Default)]
pub struct Index {
    /// The versions of `runs` and `skipped` that it shows.
    versions: Option<[u64; 2]>,
    files: HashMap<Arc<File>, Vec<Arc<RunSummary>>>,
    /// Files read since the index was saved.
    unsaved: usize,
    /// Every revision, in order of attempt and revision.
    applications: HashMap<String, Vec<Entry>>,
    /// These two hold current revisions only.
    timeline: Timeline,
    jobs: HashMap<String, Job>,
    skipped: HashMap<File, Vec<SkippedSource>>,
    stamps: HashSet<String>,
}

struct Entry {
    run: Arc<RunSummary>,
    file: Arc<File>,
    row: usize,
}

#[derive(Default)]
struct Job {
    timeline: Timeline,
    /// The sum of its revisions.
    state: i64,
}

impl Index {
    /// Current revisions that stand before `position`, latest first.
    pub fn runs(
        &self,
        job: Option<&str>,
        position: Option<Position>,
    ) -> impl Iterator<Item = &Arc<RunSummary>> {
        let timeline = job.map_or(Some(&self.timeline), |job| Some(&self.jobs.get(job)?.timeline));
        let range = (Bound::Unbounded, position.map_or(Bound::Unbounded, Bound::Excluded));
        timeline
            .into_iter()
            .flat_map(move |timeline| timeline.range(range).rev())
            .map(|(_, run)| run)
    }

    pub fn run_count(&self) -> usize {
        self.timeline.len()
    }

    /// Each with a number that changes when its runs do.
    pub fn jobs(&self) -> impl Iterator<Item = (&str, i64)> {
        self.jobs.iter().map(|(name, job)| (name.as_str(), job.state))
    }

    pub fn state_of(&self, job: &str) -> Option<i64> {
        Some(self.jobs.get(job)?.state)
    }

    /// In order of attempt, and then of revision.
    pub fn revisions(
        &self,
        application: &str,
    ) -> impl DoubleEndedIterator<Item = &Arc<RunSummary>> {
        self.applications.get(application).into_iter().flatten().map(|entry| &entry.run)
    }

    pub fn current(&self, application: &str, attempt: &str) -> Option<&Arc<RunSummary>> {
        self.revisions(application).rfind(|run| run.attempt == attempt)
    }

    pub fn has_read(&self, stamp: &str) -> bool {
        self.stamps.contains(stamp)
    }

    pub fn skipped(&self) -> impl Iterator<Item = &SkippedSource> {
        self.skipped.values().flatten()
    }

    pub(crate) fn place_of(&self, run: &RunSummary) -> Option<(Arc<File>, usize)> {
        let is_it =
            |entry: &&Entry| entry.run.attempt == run.attempt && entry.run.revision == run.revision;
        let entry = self.applications.get(&run.application_id)?.iter().find(is_it)?;
        Some((Arc::clone(&entry.file), entry.row))
    }

    fn add_file(&mut self, file: File, runs: Vec<RunSummary>) {
        let (file, runs) = (Arc::new(file), Vec::from_iter(runs.into_iter().map(Arc::new)));
        for (row, run) in runs.iter().enumerate() {
            self.stamps.insert(run.source_stamp.clone());
            let entry = Entry { run: Arc::clone(run), file: Arc::clone(&file), row };
            self.revise(&run.application_id, |entries| {
                entries.reserve_exact(1);
                entries.push(entry);
            });
        }
        self.files.insert(file, runs);
    }

    fn remove_file(&mut self, file: &File) {
        for run in self.files.remove(file).unwrap_or_default() {
            self.revise(&run.application_id, |entries| {
                entries.retain(|entry| *entry.file != *file)
            });
        }
    }

    /// Changes an application's revisions, and the timelines with them.
    fn revise(&mut self, application: &str, change: impl FnOnce(&mut Vec<Entry>)) {
        fn current(entries: &[Entry]) -> impl Iterator<Item = (Position, &Arc<RunSummary>)> {
            let attempts = entries.chunk_by(|one, next| one.run.attempt == next.run.attempt);
            attempts
                .filter_map(<[Entry]>::last)
                .map(|Entry { run, .. }| ((run.started_at, run.revision), run))
        }
        let mut entries = self.applications.remove(application).unwrap_or_default();
        for (position, run) in current(&entries) {
            self.timeline.remove(&position);
            let Some(job) = self.jobs.get_mut(&run.job) else { continue };
            job.timeline.remove(&position);
            job.state = job.state.wrapping_sub(run.revision);
            if job.timeline.is_empty() {
                self.jobs.remove(&run.job);
            }
        }
        change(&mut entries);
        entries.sort_by_key(|Entry { run, .. }| {
            (run.attempt.len(), run.attempt.clone(), run.revision)
        });
        for (position, run) in current(&entries) {
            self.timeline.insert(position, Arc::clone(run));
            let job = self.jobs.entry(run.job.clone()).or_default();
            job.timeline.insert(position, Arc::clone(run));
            job.state = job.state.wrapping_add(run.revision);
        }
        if !entries.is_empty() {
            self.applications.insert(application.into(), entries);
        }
    }
}
