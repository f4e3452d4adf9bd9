use std::sync::Arc;

use foldhash::HashMap;

use crate::{
    EndReason, Metric, Metrics, Millis, Peaks, Position, SqlTotal, SqlUpdate, StorageLevel, Task,
    TaskCounts, TaskStatus, Tasks,
};

const OUTLIERS_KEPT: usize = 3;
/// Half are the first failures, which name the cause; half the last, which ended the stage.
const FAILURES_KEPT: usize = 128;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StageKey {
    pub id: u32,
    pub attempt: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum StageStatus {
    #[default]
    Active,
    Complete,
    Failed,
}

/// One attempt of a stage.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Stage {
    pub key: StageKey,
    pub name: String,
    pub call_stack: Arc<str>,
    /// Tasks that this attempt set out to run.
    pub task_count: u32,
    pub parents: Vec<u32>,
    pub rdds: Vec<Rdd>,
    pub job: Option<u32>,
    pub sql_execution: Option<u64>,
    pub status: StageStatus,
    pub submitted: Option<Millis>,
    pub first_launch: Option<Millis>,
    pub last_finish: Option<Millis>,
    pub completed: Option<Millis>,
    pub failure: Option<String>,
    pub position: Position,
    pub counts: TaskCounts,
    /// Task indices with at least one success.
    pub completed_indices: u32,
    /// Over every task attempt, failed ones included.
    pub totals: Metrics,
    pub successful_run_time: i64,
    /// From launch to finish, over every task attempt.
    pub task_duration: i64,
    /// The part of that in attempts that failed or were killed.
    pub wasted_duration: i64,
    /// Successful tasks that spilled to disk.
    pub spilled_tasks: u32,
    pub peaks: Peaks,
    pub tasks: Tasks,
    /// The successful tasks with the longest run time, longest first.
    pub slowest: Vec<Outlier>,
    pub failures: Vec<TaskFailure>,
    /// By accumulator id, counting one result for each task index.
    pub sql_totals: HashMap<i64, SqlTotal>,
    /// A sparse bit set: 64 indices to a word.
    succeeded_indices: HashMap<u32, u64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rdd {
    pub id: u32,
    pub name: String,
    /// The RDD operation or SQL operator that made it.
    pub operation: String,
    pub call_site: String,
    pub parents: Vec<u32>,
    pub partitions: u32,
    pub level: StorageLevel,
}

/// A task kept whole, with the SQL metrics that other tasks give only to the totals.
#[derive(Debug, Clone, PartialEq)]
pub struct Outlier {
    pub task: Task,
    pub sql_updates: Vec<SqlUpdate>,
    pub position: Position,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TaskFailure {
    pub attempt: Outlier,
    pub reason: EndReason,
}

impl Stage {
    pub(crate) fn new(key: StageKey, position: Position) -> Self {
        Self { key, position, ..Self::default() }
    }

    pub fn started(&self) -> Option<Millis> {
        self.submitted.or(self.first_launch)
    }

    /// So far, for a stage that did not end.
    pub fn duration(&self) -> Option<i64> {
        Some(self.completed.or(self.last_finish)?.saturating_sub(self.started()?).max(0))
    }

    /// Half of the tasks that it has launched have succeeded.
    pub fn is_past_first_wave(&self) -> bool {
        self.counts.succeeded >= self.counts.active()
    }

    pub(crate) fn note_launch(&mut self, at: Millis) {
        self.first_launch = Some(self.first_launch.map_or(at, |first| first.min(at)));
    }

    pub(crate) fn record(
        &mut self,
        task: &Task,
        reason: EndReason,
        sql_updates: Vec<SqlUpdate>,
        position: Position,
    ) {
        self.counts.record(task.status);
        // A resubmission repeats the end of a task that is in the table already.
        if task.status != TaskStatus::Resubmitted {
            self.note_launch(task.launched);
            self.last_finish = self.last_finish.max(Some(task.finished));
            self.totals.add(&task.metrics);
            self.task_duration = self.task_duration.saturating_add(task.duration().max(0));
            if task.status != TaskStatus::Succeeded {
                self.wasted_duration = self.wasted_duration.saturating_add(task.duration().max(0));
            }
            self.tasks.push(task);
        }
        let keep = |mut sql_updates: Vec<SqlUpdate>| {
            sql_updates.shrink_to_fit();
            Outlier { task: *task, sql_updates, position }
        };
        match task.status {
            TaskStatus::Succeeded => {
                let run_time = task.metrics[Metric::RunTime];
                self.successful_run_time = self.successful_run_time.saturating_add(run_time);
                self.spilled_tasks += u32::from(task.metrics[Metric::DiskSpilled] > 0);
                self.count_result(task.index, &sql_updates);
                let rank = self
                    .slowest
                    .partition_point(|kept| kept.task.metrics[Metric::RunTime] >= run_time);
                if rank < OUTLIERS_KEPT {
                    self.slowest.truncate(OUTLIERS_KEPT - 1);
                    self.slowest.reserve_exact(1);
                    self.slowest.insert(rank, keep(sql_updates));
                }
            }
            TaskStatus::Failed => {
                if self.failures.len() == FAILURES_KEPT {
                    self.failures.remove(FAILURES_KEPT / 2);
                }
                self.failures.push(TaskFailure { attempt: keep(sql_updates), reason });
            }
            TaskStatus::Killed | TaskStatus::Resubmitted => {}
        }
    }

    fn count_result(&mut self, index: u32, sql_updates: &[SqlUpdate]) {
        let (word, bit) =
            (self.succeeded_indices.entry(index / 64).or_default(), 1 << (index % 64));
        if *word & bit == 0 {
            *word |= bit;
            self.completed_indices += 1;
            for update in sql_updates {
                self.sql_totals.entry(update.accumulator).or_default().add(update.value);
            }
        }
    }
}
