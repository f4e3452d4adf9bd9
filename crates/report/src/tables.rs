//! The numbers behind a diagnosis, under the names and in the units of Spark's REST API.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Ratios, StageRef, Unit};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StageRow {
    pub stage_id: u32,
    pub attempt_id: u32,
    pub status: &'static str,
    pub name: String,
    pub num_tasks: u32,
    pub num_active_tasks: u32,
    pub num_complete_tasks: u32,
    pub num_failed_tasks: u32,
    pub num_killed_tasks: u32,
    pub num_completed_indices: u32,
    pub submission_time: Option<String>,
    pub first_task_launched_time: Option<String>,
    pub completion_time: Option<String>,
    pub duration: Option<i64>,
    pub failure_reason: Option<String>,
    pub job_id: Option<u32>,
    pub sql_execution_id: Option<u64>,
    #[serde(flatten)]
    pub totals: Numbers,
    pub peak_executor_metrics: Numbers,
    #[serde(flatten)]
    pub ratios: Ratios,
    pub slowest_tasks: Vec<SlowTask>,
    /// Only when one stage is asked for, and a task of it succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_metrics_distributions: Option<Distributions>,
}

/// Named numbers, which serialize as an object.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Numbers(pub Vec<(&'static str, i64)>);

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SlowTask {
    pub task_id: i64,
    pub index: u32,
    pub attempt: u32,
    pub executor_id: String,
    pub host: String,
    pub duration: i64,
    pub executor_run_time: i64,
    pub jvm_gc_time: i64,
    pub input_bytes: i64,
    pub shuffle_read_bytes: i64,
    pub disk_bytes_spilled: i64,
}

/// Serializes in the shape of the REST API's `taskSummary`.
#[derive(Debug, Clone, PartialEq)]
pub struct Distributions {
    pub quantiles: Vec<f64>,
    pub metrics: Vec<Distribution>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Distribution {
    /// Dots separate the levels of the object.
    pub path: &'static str,
    pub unit: Unit,
    pub values: Vec<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecutorRow {
    pub id: String,
    pub host_port: String,
    pub is_active: bool,
    pub total_cores: u32,
    pub max_tasks: u32,
    pub active_tasks: u32,
    pub failed_tasks: u32,
    pub completed_tasks: u32,
    pub total_tasks: u32,
    pub total_duration: i64,
    #[serde(rename = "totalGCTime")]
    pub total_gc_time: i64,
    pub total_input_bytes: i64,
    pub total_shuffle_read: i64,
    pub total_shuffle_write: i64,
    pub max_memory: i64,
    pub add_time: Option<String>,
    pub remove_time: Option<String>,
    pub remove_reason: Option<String>,
    /// From its arrival to its removal, or to the end of the log.
    pub lifetime: Option<i64>,
    /// Zero means that the metric was never sampled.
    pub peak_memory_metrics: Numbers,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct QueryPlan {
    pub id: u64,
    pub status: &'static str,
    pub description: String,
    pub submission_time: Option<String>,
    pub duration: Option<i64>,
    pub error_message: Option<String>,
    pub stage_ids: Vec<u32>,
    /// The final plan, in pre-order.
    pub nodes: Vec<Operator>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Operator {
    pub depth: u32,
    pub node_name: String,
    pub description: String,
    /// The stages whose tasks reported its metrics.
    pub stage_ids: Vec<u32>,
    /// Those that have a value.
    pub metrics: Vec<OperatorMetric>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OperatorMetric {
    pub name: String,
    pub value: f64,
    /// The largest share of one task or partition.
    pub max: f64,
    pub unit: Unit,
}

impl StageRow {
    pub fn stage(&self) -> StageRef {
        StageRef { id: self.stage_id, attempt: self.attempt_id }
    }
}

impl Numbers {
    /// Zero for a name that is absent.
    pub fn get(&self, name: &str) -> i64 {
        self.0.iter().find(|(known, _)| *known == name).map_or(0, |(_, value)| *value)
    }
}

impl Serialize for Numbers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

impl Serialize for Distributions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut root = Value::Object(Map::from_iter([(
            "quantiles".to_owned(),
            self.quantiles.clone().into(),
        )]));
        for metric in &self.metrics {
            *metric.path.split('.').fold(&mut root, |object, key| &mut object[key]) =
                metric.values.clone().into();
        }
        root.serialize(serializer)
    }
}
