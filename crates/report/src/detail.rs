//! What the pictures of a run are drawn from. It stays small for a run of any size. It is no public
//! format, but the history stores it, so a new field needs a default.
//! Times count in milliseconds from the start of the run.

use serde::{Deserialize, Serialize};

use crate::{Cause, Progress, Ratios, Report, StageRef, Unit};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Detailed {
    pub report: Report,
    /// In equal slices of the run.
    pub load: Vec<Load>,
    /// In order of id. Of very many, those that findings name and the longest.
    pub stages: Vec<StageLine>,
    /// Those of note first.
    pub executors: Vec<ExecutorLine>,
    pub executors_left_out: usize,
    /// Those of findings first, then the longest.
    pub scatters: Vec<Scatter>,
    /// Between hosts and, where they are known, between zones.
    pub traffic: Vec<Traffic>,
    pub memory: MemoryOverTime,
    pub quotes: Vec<Quote>,
    pub plans: Vec<PlanDrawing>,
    pub settings: Vec<SettingLine>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub slots: f32,
    pub busy: f32,
    /// Slots paused for GC. A task's pauses are spread over its time.
    pub collecting: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StageLine {
    pub stage: StageRef,
    pub name: String,
    pub progress: Progress,
    pub is_critical: bool,
    pub start: i64,
    pub duration: i64,
    pub tasks: u32,
    pub failed_tasks: u32,
    pub median_task: Option<i64>,
    pub longest_task: Option<i64>,
    pub input: i64,
    pub shuffle_read: i64,
    pub shuffle_write: i64,
    pub spill: i64,
    pub ratios: Ratios,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExecutorLine {
    pub id: String,
    pub host: String,
    pub slots: u32,
    pub start: i64,
    pub end: i64,
    pub removal: Option<String>,
    /// It went without being asked to.
    pub is_lost: bool,
    pub tasks: u32,
    pub failed_tasks: u32,
    pub task_time: i64,
    pub gc_time: i64,
    pub bytes_read: i64,
    pub peak_heap: i64,
    /// Its busy slots in each slice. Empty for all but the first few executors.
    pub busy: Vec<f32>,
}

/// A stage's tasks: how long each took against how much it read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    pub stage: StageRef,
    /// What [`Dot::amount`] is.
    pub measure: String,
    pub unit: Unit,
    /// What [`Dot::group`] indexes.
    pub hosts: Vec<String>,
    /// The last of them stands for all but the slowest.
    pub has_other_hosts: bool,
    /// Of tasks that would be drawn on one spot, one.
    pub dots: Vec<Dot>,
    /// The longest task beside the median.
    pub caption: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Dot {
    pub amount: i64,
    pub ms: i64,
    pub group: usize,
    pub progress: Progress,
}

/// An estimate of the shuffle bytes that went from each place to each other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub is_between_zones: bool,
    pub places: Vec<String>,
    /// By writer, and then by reader.
    pub bytes: Vec<Vec<i64>>,
    /// The share that left its host or zone.
    pub crossing: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MemoryOverTime {
    pub heap_limit: Option<i64>,
    /// From GC logs: what each JVM's heap held after a collection.
    pub after_collections: Vec<Series>,
    /// From the event log: the most that any executor held during each stage, at its start and end.
    pub stage_peaks: Vec<Series>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    /// Time and bytes.
    pub points: Vec<(i64, i64)>,
}

/// What a log says where evidence points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub source: String,
    pub line: u64,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlanDrawing {
    pub query: u64,
    pub description: String,
    pub duration: Option<i64>,
    /// In pre-order, without those that do no work on rows.
    pub operators: Vec<DrawnOperator>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DrawnOperator {
    pub parent: Option<usize>,
    pub name: String,
    pub arguments: String,
    pub rows: Option<i64>,
    /// Over all tasks.
    pub ms: Option<i64>,
    /// The time is that of the generated code that it shares with the operators below.
    pub is_fused: bool,
    pub spill: i64,
    pub stage: Option<u32>,
    pub blamed_for: Option<Cause>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SettingLine {
    pub key: String,
    pub value: Option<String>,
    pub default: Option<String>,
    pub suggested: Option<String>,
}
