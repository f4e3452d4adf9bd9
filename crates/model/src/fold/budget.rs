//! Keeps a run of any length within a fixed amount of memory.

use std::collections::BTreeMap;

use super::Fold;
use crate::{StageKey, StageStatus};

/// Rows that take less than their summary would are not worth collapsing.
const SMALLEST_COLLAPSE: usize = 4 << 10;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// Past this, the oldest finished stages collapse to quantiles, executor totals and outliers.
    pub task_bytes: usize,
    /// Past this, the quickest finished queries lose their plans.
    pub plan_nodes: usize,
    /// Past this many stages, jobs, queries or batches, the least telling half is dropped.
    pub records: usize,
}

impl Budget {
    pub const UNLIMITED: Self =
        Self { task_bytes: usize::MAX, plan_nodes: usize::MAX, records: usize::MAX };
}

impl Default for Budget {
    fn default() -> Self {
        Self { task_bytes: 96 << 20, plan_nodes: 250_000, records: 60_000 }
    }
}

impl Fold {
    pub(super) fn collapse_past_budget(&mut self, finished: StageKey, bytes: usize) {
        if bytes >= SMALLEST_COLLAPSE {
            self.whole_stages.push_back((finished, bytes));
            self.task_bytes += bytes;
        }
        while self.task_bytes > self.budget.task_bytes
            && let Some((oldest, bytes)) = self.whole_stages.pop_front()
        {
            self.task_bytes -= bytes;
            self.run.stages.get_mut(&oldest).into_iter().for_each(|stage| stage.tasks.collapse());
        }
    }

    pub(super) fn retire_past_budget(&mut self) {
        let (run, limit) = (&mut self.run, self.budget.records);
        let stages = halve(&mut run.stages, limit, |stage| {
            stage
                .duration()
                .filter(|_| stage.status == StageStatus::Complete && stage.counts.failed == 0)
        });
        let jobs = halve(&mut run.jobs, limit, |job| job.duration().filter(|_| job.succeeded()));
        let queries = halve(&mut run.sql, limit, |sql| sql.duration().filter(|_| sql.succeeded()));
        halve(&mut run.cached_rdds, limit, |rdd| rdd.unpersisted.then_some(rdd.peak_memory_bytes));
        self.plan_nodes -= queries.iter().map(|sql| sql.plan.nodes.len()).sum::<usize>();
        run.retired.stages += stages.len() as u64;
        run.retired.jobs += jobs.len() as u64;
        run.retired.sql_executions += queries.len() as u64;
        if self.plan_nodes > self.budget.plan_nodes {
            self.drop_plans();
        }
    }

    fn drop_plans(&mut self) {
        let mut finished: Vec<_> = self
            .run
            .sql
            .values_mut()
            .filter(|sql| sql.end.is_some() && !sql.plan.nodes.is_empty())
            .collect();
        finished.sort_by_key(|sql| (!sql.succeeded(), sql.duration()));
        for sql in finished {
            if self.plan_nodes <= self.budget.plan_nodes / 2 {
                break;
            }
            self.plan_nodes -= std::mem::take(&mut sql.plan).nodes.len();
            self.run.retired.plans += 1;
        }
    }
}

/// Past `limit`, removes the half of least worth. What has no worth (failed or unfinished) goes
/// last, and the newest quarter stays, since the outcome of a run is read from its end.
fn halve<K: Ord + Copy, V>(
    map: &mut BTreeMap<K, V>,
    limit: usize,
    worth: impl Fn(&V) -> Option<i64>,
) -> Vec<V> {
    if map.len() <= limit {
        return Vec::new();
    }
    let older = map.iter().take(map.len() - limit / 4);
    let mut ranked: Vec<_> =
        older.map(|(key, value)| (worth(value).unwrap_or(i64::MAX), *key)).collect();
    ranked.sort_unstable();
    ranked.truncate(map.len() - limit / 2);
    ranked.iter().filter_map(|(_, key)| map.remove(key)).collect()
}
