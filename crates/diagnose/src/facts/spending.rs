//! What a stage's task time went to.

use std::ops::Index;

use sparkwhy_model::Metric;
use sparkwhy_report::Activity;

use super::{Node, StageFacts, ratio};

/// Spark does not time spills. These rates price serializing rows, and writing and rereading them.
const SPILLED_MEMORY_BYTES_PER_MS: i64 = 400_000;
const SPILLED_DISK_BYTES_PER_MS: i64 = 100_000;

const SORTED_ROWS_PER_MS: i64 = 250;

/// Milliseconds for each activity.
#[derive(Clone, Default)]
pub(crate) struct Spending([i64; Activity::ALL.len()]);

impl Index<Activity> for Spending {
    type Output = i64;

    fn index(&self, activity: Activity) -> &i64 {
        &self.0[activity as usize]
    }
}

impl Spending {
    pub(super) fn of(facts: &StageFacts) -> Self {
        let (stage, totals) = (facts.stage, &facts.stage.totals);
        let (mut spending, mut left) = (Self::default(), stage.task_duration);
        let mut take = |activity, ms: i64| {
            let taken = ms.clamp(0, left);
            spending.add(activity, taken);
            left -= taken;
            taken
        };
        take(Activity::Retries, stage.wasted_duration);
        let useful = stage.task_duration - stage.wasted_duration;
        take(Activity::Scheduling, useful.saturating_sub(stage.successful_run_time));
        // The totals cover failed attempts too.
        let of_successes = |ms: i64| {
            (ms as f64 * ratio(stage.successful_run_time, totals[Metric::RunTime])) as i64
        };
        take(Activity::Gc, of_successes(totals[Metric::GcTime]));
        take(Activity::ShuffleRead, of_successes(totals[Metric::FetchWaitTime]));
        let writing = take(
            Activity::ShuffleWrite,
            of_successes(totals[Metric::ShuffleWriteNanos] / 1_000_000),
        );
        let spill = totals[Metric::MemorySpilled] / SPILLED_MEMORY_BYTES_PER_MS
            + totals[Metric::DiskSpilled] / SPILLED_DISK_BYTES_PER_MS;
        let operators = facts.operators();
        let spill = spill.saturating_add(sort_fallback(facts));
        let spilling = take(Activity::Spill, of_successes(spill).min(useful / 3 * 2));
        // Before 2.1 there is no CPU time, and a GPU's work is not in it.
        if totals[Metric::CpuNanos] == 0 || operators.includes(&["Gpu"]) {
            take(Activity::Compute, i64::MAX);
        }
        take(
            Activity::Compute,
            of_successes(totals[Metric::CpuNanos] / 1_000_000).saturating_sub(writing + spilling),
        );
        let off_the_cpu = match () {
            () if operators.runs_python() => Activity::Python,
            () if facts.uses_a_store() => Activity::Source,
            () => Activity::Waiting,
        };
        take(off_the_cpu, i64::MAX);
        spending
    }

    pub fn add(&mut self, activity: Activity, ms: i64) {
        self.0[activity as usize] = self[activity].saturating_add(ms);
    }

    pub fn total(&self) -> i64 {
        self.0.iter().copied().fold(0, i64::saturating_add)
    }

    pub fn share(&self, activity: Activity) -> f64 {
        ratio(self[activity], self.total())
    }

    /// Those above zero, largest first.
    pub fn parts(&self) -> Vec<(Activity, i64)> {
        let mut parts: Vec<_> =
            Activity::ALL.iter().copied().zip(self.0).filter(|(_, ms)| *ms > 0).collect();
        parts.sort_by_key(|(_, ms)| std::cmp::Reverse(*ms));
        parts
    }

    /// The same shares of exactly `total`.
    pub fn scaled_to(&self, total: i64) -> Self {
        let mut scaled = Self(self.0.map(|ms| {
            (i128::from(ms) * i128::from(total) / i128::from(self.total().max(1))) as i64
        }));
        let largest = self.parts().first().map_or(Activity::Scheduling, |(activity, _)| *activity);
        scaled.add(largest, total - scaled.total());
        scaled
    }
}

/// A hash aggregation that spills must sort its groups, which one that fits never does.
fn sort_fallback(facts: &StageFacts) -> i64 {
    let cost = |node: Node| {
        node.metric("spill size").filter(|bytes| *bytes > 0)?;
        Some(
            (node.metric("time in aggregation build")? / 3 * 2)
                .min(node.rows()? / SORTED_ROWS_PER_MS),
        )
    };
    facts
        .operators()
        .nodes()
        .filter(|node| node.is(&["HashAggregate"]))
        .filter_map(cost)
        .max()
        .unwrap_or(0)
}
