//! Things that hold on to memory: broadcasts, writers, batches, the cache, the job's own structures.

use sparkwhy_model::{Peak, TaskStatus};
use sparkwhy_report::{Cause, Confidence, human};

use super::Case;
use crate::draft::Draft;
use crate::facts::{Heap, histogram, ratio};
use crate::failure::memory::load::Load;
use crate::failure::memory::stack::Clue;
use Confidence::{High, Medium};

impl Case<'_, '_> {
    /// Stacks that allocate in bulk are seldom bystanders, unless the heap had filled over many tasks.
    pub(super) fn by_stack(&self) -> Option<Draft> {
        let confidence = if self.load.is_some() { High } else { Medium };
        let keeps_writers_open = |load: &Load| {
            self.runs(&["WriteFiles", "InsertInto"])
                && self
                    .facts
                    .run
                    .settings_of(load.facts.stage)
                    .number("spark.sql.maxConcurrentOutputFileWriters")
                    > Some(1.0)
        };
        let by_settings =
            self.load.as_ref().is_some_and(keeps_writers_open).then_some(Clue::OpenWriters);
        match self.clue.or(by_settings).filter(|_| self.leak().is_none())? {
            Clue::Broadcast => Some(self.blame(Cause::BroadcastTooLarge, High, "An executor ran out of heap while reading a broadcast, of which each holds a whole copy.", &[
                "Broadcast only the rows and columns that are used, or join without a broadcast: remove the hint, or lower spark.sql.autoBroadcastJoinThreshold.",
            ])),
            Clue::OpenWriters => Some(self.blame(Cause::SmallFilesWritten, if self.clue.is_some() { High } else { Medium }, "A task keeps a file open, with its buffers, for each partition value that it meets.", &[
                "Repartition by the partition columns before the write, so that each task meets few values, and remove spark.sql.maxConcurrentOutputFileWriters.",
            ])),
            Clue::ColumnBatch if self.cores() <= 4 => Some(self.blame(Cause::LargeRowGroups, confidence, "One batch or row group of a Parquet or ORC file does not fit the heap once it is decoded.", &[
                "Read fewer rows at a time: lower spark.sql.parquet.columnarReaderBatchSize or spark.sql.orc.columnarReaderBatchSize from 4096. Or select fewer wide columns, or rewrite the files with smaller row groups.",
            ])),
            _ => None,
        }
    }

    /// The executor passed task after task of this stage before it died.
    pub(super) fn leak(&self) -> Option<Draft> {
        let (load, executor) = (self.load.as_ref()?, self.executor?);
        let tasks = self
            .facts
            .run
            .attempts_of(load.facts.stage.key.id)
            .flat_map(|attempt| attempt.tasks.iter());
        let ends: Vec<_> = tasks
            .filter(|task| {
                task.status == TaskStatus::Succeeded
                    && self.facts.run.executor(task.executor).id == executor.id
            })
            .map(|task| task.finished)
            .collect();
        if (ends.len() as i64) < 3 * self.cores() || self.cache().is_some() {
            return None;
        }
        let passed = format!(
            "Executor {} passed {} of the stage before its heap ran out",
            executor.id,
            human::counted(ends.len() as u64, "task")
        );
        let (confidence, summary) = match Heap::of_executor(self.facts.run, &executor.id)
            .and_then(|heap| heap.growth(*ends.first()?, *ends.last()?, executor.added))
        {
            Some((before, after, true)) => (
                High,
                format!(
                    "{passed}, and what survived collection grew from {} to {} meanwhile: something keeps what each task makes.",
                    human::bytes(before),
                    human::bytes(after)
                ),
            ),
            None if !load.one_partition_is_to_blame() => (
                Medium,
                format!(
                    "{passed}, and no one partition is to blame: something may keep what each task makes."
                ),
            ),
            _ => return None,
        };
        Some(self.own_structure(confidence, summary))
    }

    fn own_structure(&self, confidence: Confidence, summary: String) -> Draft {
        let draft = self.blame(Cause::UserMemory, confidence, summary, &[
            "Bound the structure or stream through it, and look for static fields and caches that outlive a task. Spark cannot spill what the job's own code holds; a Spark join or aggregation can.",
        ]);
        Draft { location: self.location.clone(), ..draft }.or(if confidence == High {
            &[]
        } else {
            &[Cause::HeapTooSmall, Cause::TooFewPartitions]
        })
    }

    pub(super) fn cache(&self) -> Option<Draft> {
        let run = self.facts.run;
        let held: Vec<_> =
            run.cached_rdds.values().filter(|rdd| rdd.level.memory && !rdd.unpersisted).collect();
        let pool = self.executor.and_then(|executor| executor.max_on_heap).unwrap_or(0);
        let pools = pool.saturating_mul(
            self.load.as_ref().map_or(1, |load| load.facts.executors().count().max(1)) as i64,
        );
        let by_blocks =
            ratio(held.iter().fold(0, |sum, rdd| rdd.peak_memory_bytes.saturating_add(sum)), pools);
        let share = by_blocks.max(ratio(
            self.executor.map_or(0, |executor| executor.peaks[Peak::OnHeapStorageMemory]),
            pool,
        ));
        let overflowed = run
            .logs
            .iter()
            .flat_map(|log| &log.records)
            .any(|record| record.text.contains("Not enough space to cache rdd"));
        let protected = run
            .settings
            .number("spark.memory.storageFraction")
            .is_some_and(|fraction| fraction > 0.7);
        let summary = match (!held.is_empty() || !run.has_event_log(), share) {
            (true, 0.4..) => format!(
                "Cached data took {} of the executors' memory pool, and left too little for the tasks.",
                human::percent(share.min(1.0))
            ),
            (true, _) if overflowed || protected || self.clue == Some(Clue::Cache) => {
                "Cached data fills the executors' memory, and leaves too little for the tasks."
                    .to_owned()
            }
            _ => return None,
        };
        let steps = [
            "Unpersist what is done with, cache fewer columns or rows, or persist with DISK_ONLY. Tasks cannot evict the share of the cache that spark.memory.storageFraction protects.",
        ];
        Some(
            self.blame(Cause::CacheThrash, Medium, summary, &steps)
                .or(&[Cause::TooFewPartitions, Cause::HeapTooSmall]),
        )
    }

    pub(super) fn user_code(&self) -> Option<Draft> {
        if let Some(draft) = histogram::of_process(self.facts.run, false)
            .filter(|draft| draft.cause == Cause::UserMemory)
        {
            return Some(self.own_structure(High, draft.summary).showing(draft.evidence));
        }
        // Only the job's own code can fill a heap in a stage that neither shuffles in, sorts nor aggregates.
        let has_no_buffers = self.load.as_ref().is_some_and(|load| {
            load.facts.stage.sql_execution.is_none() && load.bytes_per_task() == Some(0)
        });
        if self.clue != Some(Clue::UserCode) && !(has_no_buffers && self.clue.is_none())
            || self.is_crowded()
        {
            return None;
        }
        let sure = self.clue.is_some() && self.input_is_tiny() && self.cores() <= 2;
        let place = self
            .location
            .as_ref()
            .map(|place| format!(" at {}:{}", place.file, place.line))
            .unwrap_or_default();
        Some(self.own_structure(
            if sure { High } else { Medium },
            format!("The job's own code{place} builds something too large for the heap."),
        ))
    }
}
