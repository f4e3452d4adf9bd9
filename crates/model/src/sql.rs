//! SQL executions, their plans, and the metrics that tie plans to stages.

use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::{Millis, Position, Run, StageKey};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct SqlExecution {
    pub id: u64,
    /// The execution that this one runs inside.
    pub root: Option<u64>,
    pub description: String,
    pub call_stack: Arc<str>,
    pub settings: Arc<[(String, String)]>,
    pub started: Option<Millis>,
    pub start_position: Position,
    pub end: Option<SqlEnd>,
    /// The last one that adaptive execution chose.
    pub plan: Plan,
    pub stage_ids: Vec<u32>,
    /// A list, because a shuffle read reports one size for each partition under one id.
    pub driver_metrics: HashMap<i64, Vec<i64>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SqlEnd {
    pub at: Millis,
    pub error: Option<String>,
    pub position: Position,
}

/// Operators in pre-order, so that the subtree of each is the slice that follows it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub nodes: Vec<PlanNode>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PlanNode {
    pub depth: u32,
    pub name: String,
    pub description: String,
    pub metrics: Vec<PlanMetric>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PlanMetric {
    pub name: CompactString,
    pub accumulator: i64,
    pub kind: SqlMetricKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SqlMetricKind {
    Sum,
    Bytes,
    Millis,
    Nanos,
    /// Each task's own average, stored ten times too large.
    AverageTenths,
    Maximum,
    Minimum,
    /// Defined by a connector or vendor, in a unit that the log does not state.
    Custom,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SqlUpdate {
    pub accumulator: i64,
    pub value: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SqlTotal {
    pub sum: i64,
    pub min: i64,
    pub max: i64,
    pub count: u64,
}

/// A metric's total over one execution, and the stages whose tasks reported it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SqlValue {
    pub total: SqlTotal,
    pub stages: Vec<StageKey>,
}

impl Default for SqlTotal {
    fn default() -> Self {
        Self { sum: 0, min: i64::MAX, max: 0, count: 0 }
    }
}

impl SqlTotal {
    pub(crate) fn add(&mut self, value: i64) {
        // Spark leaves -1 in a metric that a task never set.
        if value >= 0 {
            self.merge(&Self { sum: value, min: value, max: value, count: 1 });
        }
    }

    fn merge(&mut self, other: &Self) {
        self.sum = self.sum.saturating_add(other.sum);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.count += other.count;
    }
}

impl SqlExecution {
    pub fn duration(&self) -> Option<i64> {
        Some(self.end.as_ref()?.at.saturating_sub(self.started?))
    }

    pub fn succeeded(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.error.is_none())
    }

    /// Values by accumulator id. As in Spark's UI, only a stage's latest attempt counts.
    pub fn metric_values(&self, run: &Run) -> HashMap<i64, SqlValue> {
        let mut values = HashMap::<i64, SqlValue>::default();
        for stage in self.stage_ids.iter().filter_map(|id| run.attempts_of(*id).next_back()) {
            for (accumulator, total) in stage.sql_totals.iter().filter(|(_, total)| total.count > 0)
            {
                let value = values.entry(*accumulator).or_default();
                value.total.merge(total);
                value.stages.push(stage.key);
            }
        }
        for (accumulator, reported) in &self.driver_metrics {
            reported
                .iter()
                .for_each(|value| values.entry(*accumulator).or_default().total.add(*value));
        }
        values.retain(|_, value| value.total.count > 0);
        values
    }
}
