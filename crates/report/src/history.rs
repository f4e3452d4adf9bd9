//! The rows of the history tables. Their fields and comments are the tables' columns, so they are a
//! stored format: docs/history.md lists them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Cause, Confidence, Layer, Origin, Outcome, Progress, Severity, Symptom};

/// All that is stored of one revision of one run.
#[derive(Debug, Clone)]
pub struct Record {
    pub run: RunSummary,
    pub texts: RunTexts,
    pub stages: Vec<StageRecord>,
    pub executors: Vec<ExecutorRecord>,
    pub findings: Vec<FindingRecord>,
}

/// One revision of one attempt of an application.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    pub application_id: String,
    /// Empty where the cluster manager numbers none.
    pub attempt: String,
    /// When it was stored, in microseconds since 1970. A run's highest is its current one.
    pub revision: i64,
    /// Its tag, or its name with `*` for dates and ids.
    pub job: String,
    /// False for a stream, a session, a name that many jobs have, or a run of which a part was lost.
    pub is_comparable: bool,
    pub name: Option<String>,
    pub user: Option<String>,
    pub spark_version: Option<String>,
    /// When it was read, if its logs do not say.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub started_at: Timestamp,
    pub duration_ms: Option<i64>,
    pub outcome: Option<Outcome>,
    /// Of the verdict. Null for a healthy run.
    pub cause: Option<Cause>,
    pub severity: Option<Severity>,
    pub summary: Option<String>,
    /// That its executors held.
    pub core_hours: f64,
    /// All that a failed run held; of another, the most that the fix of one finding above `info` would save.
    pub wasted_core_hours: f64,
    /// That its executors held, in GiB-hours.
    pub memory_hours: f64,
    /// Null unless prices are configured.
    pub cost: Option<f64>,
    pub tasks: i64,
    pub task_ms: i64,
    pub gc_ms: i64,
    pub input_rows: i64,
    /// Written.
    pub shuffle_bytes: i64,
    /// On disk.
    pub spill_bytes: i64,
    pub longest_stage_ms: i64,
    /// Of the longest stage.
    pub skew_ratio: f64,
    pub has_events: bool,
    /// How many text logs, and errors and dumps in them, it was diagnosed with.
    pub text_evidence: i64,
    pub origin: Origin,
    /// The name of what was read.
    pub source: String,
    /// Changes when the source does.
    pub source_stamp: String,
}

/// JSON that is read one run at a time.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct RunTexts {
    /// As `sparkwhy diagnose --format json` prints it.
    pub report: String,
    /// For the server's own use: what the run's page draws.
    pub detail: Option<String>,
    /// For the server's own use: what a comparison needs.
    pub profile: Option<String>,
    /// A JSON object: the time that each host took over its tasks, against its peers.
    pub hosts: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct StageRecord {
    pub stage_id: i64,
    pub stage_attempt: i64,
    pub name: String,
    pub status: Progress,
    pub sql_execution: Option<i64>,
    pub duration_ms: Option<i64>,
    pub tasks: i64,
    pub failed_tasks: i64,
    #[serde(flatten)]
    pub work: WorkRecord,
    pub skew_ratio: f64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ExecutorRecord {
    pub executor_id: String,
    pub host: String,
    pub cores: i64,
    pub lifetime_ms: Option<i64>,
    pub remove_reason: Option<String>,
    pub tasks: i64,
    pub failed_tasks: i64,
    #[serde(flatten)]
    pub work: WorkRecord,
    /// Null if it was never sampled.
    pub peak_heap_bytes: Option<i64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct WorkRecord {
    pub run_ms: i64,
    pub cpu_ms: i64,
    pub gc_ms: i64,
    pub fetch_wait_ms: i64,
    pub input_bytes: i64,
    pub output_bytes: i64,
    pub shuffle_read_bytes: i64,
    pub shuffle_write_bytes: i64,
    pub disk_spill_bytes: i64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FindingRecord {
    /// Its place in the report, from 1.
    pub rank: i64,
    pub cause: Cause,
    pub symptom: Symptom,
    pub layer: Option<Layer>,
    pub severity: Severity,
    pub confidence: Confidence,
    /// The same in every run that has this fault.
    pub fingerprint: String,
    pub summary: String,
    /// A file and a line.
    pub location: Option<String>,
    pub saving_wall_ms: Option<i64>,
    pub saving_core_ms: Option<i64>,
    /// A JSON object of the settings that fix it.
    pub conf: String,
}

/// A source that was read and gave nothing new, so that it is not read again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkippedSource {
    pub source: String,
    pub source_stamp: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub read_at: Timestamp,
    pub reason: String,
}

impl RunSummary {
    /// Of a run of which nothing more is known.
    pub fn bare(application_id: String, started_at: Timestamp, origin: Origin) -> Self {
        Self {
            application_id,
            attempt: String::new(),
            revision: 0,
            job: String::new(),
            is_comparable: true,
            name: None,
            user: None,
            spark_version: None,
            started_at,
            duration_ms: None,
            outcome: None,
            cause: None,
            severity: None,
            summary: None,
            core_hours: 0.0,
            wasted_core_hours: 0.0,
            memory_hours: 0.0,
            cost: None,
            tasks: 0,
            task_ms: 0,
            gc_ms: 0,
            input_rows: 0,
            shuffle_bytes: 0,
            spill_bytes: 0,
            longest_stage_ms: 0,
            skew_ratio: 0.0,
            has_events: false,
            text_evidence: 0,
            origin,
            source: String::new(),
            source_stamp: String::new(),
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Succeeded | Outcome::Failed))
    }

    pub fn has_failed(&self) -> bool {
        self.outcome == Some(Outcome::Failed)
    }

    /// Whether it was diagnosed from more evidence than another revision of its run.
    pub fn outweighs(&self, other: &Self) -> bool {
        let weight = |run: &Self| {
            let is_of_a_log = run.origin != Origin::Listener;
            (run.has_events, run.has_ended(), run.tasks, is_of_a_log, run.text_evidence)
        };
        weight(self) > weight(other)
    }
}
