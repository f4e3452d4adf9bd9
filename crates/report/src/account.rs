//! Where a run's time and resources went, and what more or fewer executors would change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Activity, StageRef};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    /// The wall clock along the critical path, largest part first. The parts add up to the duration.
    pub time: Vec<TimePart>,
    /// The longest stages on that path, in order of time.
    pub critical_path: Vec<PathStage>,
    pub resources: Resources,
    /// Null when no task ended.
    pub replay: Option<ReplayCheck>,
    /// From a quarter to four times the executors. Empty when the replay is not trusted.
    pub what_if: Vec<WhatIf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TimePart {
    pub activity: Activity,
    pub ms: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PathStage {
    #[serde(flatten)]
    pub stage: StageRef,
    pub time: Vec<TimePart>,
}

/// Of the executors.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resources {
    pub core_hours_held: f64,
    /// With a task in the slot.
    pub core_hours_used: f64,
    /// Heap and overhead, in GiB-hours.
    pub memory_hours_held: Option<f64>,
    /// Each executor's sampled peak, over its lifetime. Null where none was sampled.
    pub memory_hours_used: Option<f64>,
    /// Of what was held. Null unless a price is configured.
    pub cost: Option<f64>,
    pub currency: Option<String>,
}

/// The run replayed with nothing changed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReplayCheck {
    pub duration_ms: i64,
    /// Its distance from the real duration, as a share of that.
    pub error: f64,
    /// If not, savings and the what-if curve are withheld.
    pub trusted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WhatIf {
    /// How many times the recorded executors.
    pub factor: f64,
    /// The most tasks that could run at once.
    pub slots: i64,
    pub duration_ms: i64,
    pub core_hours: f64,
    pub cost: Option<f64>,
    /// Time multiplied by cost is least here: past it, the cost grows faster than the time falls.
    pub knee: bool,
}

/// How one executor's container is divided, in bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExecutorMemory {
    pub container: i64,
    pub reserved: i64,
    pub user: i64,
    pub execution: i64,
    pub storage: i64,
    pub overhead: i64,
    pub off_heap: i64,
    pub python: i64,
    /// Null where the settings do not say.
    pub slots: Option<i64>,
    /// The most execution memory that a task gets while all slots are busy.
    pub task_share: Option<i64>,
}
