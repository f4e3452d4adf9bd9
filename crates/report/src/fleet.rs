//! What many runs show together.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Cause, Comparison, Finding, Health, Indicator, Origin, Outcome, RunSummary, StageProgress,
};

/// The runs that started within a period.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Fleet {
    pub days: u32,
    /// The start of the latest run, at which the period ends.
    #[schemars(with = "Option<String>")]
    pub until: Option<Timestamp>,
    pub totals: Tally,
    pub jobs: usize,
    pub most_failures: Vec<JobSummary>,
    pub most_waste: Vec<JobSummary>,
    /// Of the runs' verdicts, those of the most runs first.
    pub causes: Vec<CauseSummary>,
    /// Those that still hold, latest first.
    pub regressions: Vec<Shift>,
    pub slow_hosts: Vec<SlowHost>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Tally {
    pub runs: u64,
    pub failures: u64,
    pub core_hours: f64,
    pub wasted_core_hours: f64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct JobSummary {
    pub job: String,
    #[serde(flatten)]
    pub totals: Tally,
    /// The commonest verdict of its failed runs or, with none, of the others.
    pub cause: Option<Cause>,
    pub latest: Point,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CauseSummary {
    pub cause: Cause,
    pub jobs: u64,
    #[serde(flatten)]
    pub totals: Tally,
}

/// A recurring job over time.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Trend {
    pub job: String,
    /// The latest 1,000, in order of time.
    pub runs: Vec<Point>,
    /// In order of time.
    pub shifts: Vec<Shift>,
    pub patterns: Vec<Pattern>,
    /// Why shifts were not looked for.
    pub not_checked: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Point {
    pub application_id: String,
    pub attempt: String,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    pub duration_ms: Option<i64>,
    pub core_hours: f64,
    pub outcome: Option<Outcome>,
}

/// A lasting change in a job.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Shift {
    pub job: String,
    /// The first run at the new level.
    pub first: Point,
    /// Duration or cost rose, and not merely back from a short dip.
    pub is_regression: bool,
    /// No later shift has undone its first move.
    pub holds: bool,
    pub moves: Vec<Move>,
    pub summary: String,
    /// A typical run on each side.
    pub before: Point,
    pub after: Point,
    /// The comparison's largest part, in words.
    pub reason: Option<String>,
    /// Of those two runs. Null in lists, and for runs without events.
    pub comparison: Option<Comparison>,
}

/// Medians of the runs on each side.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
pub struct Move {
    pub indicator: Indicator,
    pub before: f64,
    pub after: f64,
}

/// A time of the day, week or month at which a job takes longer, or less long.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Pattern {
    /// Of the runs' starts, in UTC.
    pub when: String,
    /// Their duration over that of the runs around them.
    pub factor: f64,
    /// On how many days it showed.
    pub days: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct SlowHost {
    pub host: String,
    /// Its time over its peers' on like tasks: the median of its runs.
    pub factor: f64,
    /// Of its latest runs that had other hosts too.
    pub slow_runs: usize,
    pub runs: usize,
    /// In which it was slow.
    pub jobs: usize,
}

/// Of a log that is still written, only the name is known.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LiveApplication {
    pub application_id: String,
    pub name: Option<String>,
    pub origin: Origin,
    pub duration_ms: Option<i64>,
    #[schemars(with = "String")]
    pub last_heard: Timestamp,
    pub stages: Vec<StageProgress>,
    pub executors: Option<usize>,
    pub unhealthy_executors: Vec<Health>,
    pub findings: Vec<Finding>,
}

/// One page of a list.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "PageOf{T}")]
pub struct Paged<T> {
    pub items: Vec<T>,
    /// The `cursor` of the next page. Null on the last.
    pub next: Option<String>,
}

impl From<&RunSummary> for Point {
    fn from(run: &RunSummary) -> Self {
        Self {
            application_id: run.application_id.clone(),
            attempt: run.attempt.clone(),
            started_at: run.started_at,
            duration_ms: run.duration_ms,
            core_hours: run.core_hours,
            outcome: run.outcome,
        }
    }
}

impl Tally {
    pub fn add(&mut self, run: &RunSummary) {
        self.runs += 1;
        self.failures += u64::from(run.has_failed());
        self.core_hours += run.core_hours;
        self.wasted_core_hours += run.wasted_core_hours;
    }
}

impl LiveApplication {
    pub fn named(application_id: String, origin: Origin, last_heard: Timestamp) -> Self {
        Self {
            application_id,
            name: None,
            origin,
            duration_ms: None,
            last_heard,
            stages: Vec::new(),
            executors: None,
            unhealthy_executors: Vec::new(),
            findings: Vec::new(),
        }
    }
}
