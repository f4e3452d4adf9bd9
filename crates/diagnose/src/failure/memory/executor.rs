//! What filled an executor's heap. The suspects are tried from the most to the least provable.

use sparkwhy_model::{Executor, Peak, TaskStatus};
use sparkwhy_report::{Cause, Confidence, Fix, Location, Retry, Side, Step, Symptom, human};
use sparkwhy_settings::units::{GIB, MIB, spell_bytes};

use super::load::{Load, Sizes, skew_in_logs};
use super::stack::{self, Clue};
use crate::draft::{Draft, advice};
use crate::facts::{Facts, Heap, StageFacts, histogram, ratio, skew_kind};
use crate::failure::Incident;
use crate::fixes;
use Confidence::{High, Low, Medium};

/// Compressed rows seldom expand more than this. Past it, something multiplies them.
const MOST_EXPANSION: f64 = 500.0;
const LARGE_PARTITION: i64 = 200 * MIB;

struct Case<'f, 'a> {
    facts: &'f Facts<'a>,
    incident: &'f Incident<'f>,
    load: Option<Load<'f, 'a>>,
    executor: Option<&'a Executor>,
    heap: Option<i64>,
    clue: Option<Clue>,
    location: Option<Location>,
}

pub(in crate::failure) fn executor_heap(facts: &Facts, incident: &Incident) -> Draft {
    let case = Case::of(facts, incident);
    let suspects = [
        Case::by_stack,
        Case::keyless_window,
        Case::skew_by_size,
        Case::explosion,
        Case::leak,
        Case::skew_by_pattern,
        Case::cache,
        Case::window,
        Case::user_code,
        Case::even_load,
        Case::by_stack_alone,
    ];
    let mut draft =
        suspects.iter().find_map(|suspect| suspect(&case)).unwrap_or_else(|| case.undecided());
    draft.side = incident.reading.side.or(case.load.as_ref().map(|_| Side::Executor));
    match &case.load {
        Some(load) => draft.in_stage(load.facts),
        None => draft,
    }
}

/// For a stage that hangs rather than dies.
pub(in crate::failure) fn skew_of_unfinished(stage: &StageFacts) -> Option<Draft> {
    let sizes = Load::of(stage).skew()?;
    let (cause, summary, fix) = describe_skew(stage, &sizes);
    Some(Draft::new(cause, Symptom::Stalled, Medium, summary).showing(sizes.evidence).fixed_by(fix))
}

fn describe_skew(stage: &StageFacts, sizes: &Sizes) -> (Cause, String, Fix) {
    let (cause, piece) = skew_kind(stage, !stage.stage.parents.is_empty());
    let summary = format!(
        "{piece} holds {}; the median holds {}.",
        human::bytes(sizes.largest),
        human::bytes(sizes.median)
    );
    (cause, summary, fixes::for_skew(cause, stage, Some((sizes.largest, sizes.median))))
}

impl<'f, 'a> Case<'f, 'a> {
    fn of(facts: &'f Facts<'a>, incident: &'f Incident<'f>) -> Self {
        let load = Load::behind(facts, incident);
        let stage = load.as_ref().map(|load| load.facts.stage.key.id);
        let in_same_stage = |other: &&Incident| {
            other.reading.is_memory()
                && other.reading.side != Some(Side::Driver)
                && other.stage.zip(stage).is_none_or(|(own, wanted)| own.id == wanted)
        };
        let (clue, location) = stack::in_task(incident)
            .filter(|_| incident.reading.is_memory())
            .or_else(|| facts.incidents.iter().filter(in_same_stage).find_map(stack::in_task))
            .unzip();
        let executors = &facts.run.executors;
        let executor = executors
            .iter()
            .find(|executor| Some(executor.id.as_str()) == incident.executor)
            .or_else(|| executors.iter().find(|executor| executor.slots > 0));
        let key = if executor.is_some_and(Executor::is_driver) {
            "spark.driver.memory"
        } else {
            "spark.executor.memory"
        };
        let heap = facts.run.settings.bytes(key, MIB).filter(|_| !facts.run.settings.is_empty());
        Self { facts, incident, load, executor, heap, clue, location: location.flatten() }
    }

    fn blame(
        &self,
        cause: Cause,
        confidence: Confidence,
        summary: impl Into<String>,
        steps: &[&str],
    ) -> Draft {
        self.incident
            .draft()
            .blame(cause, confidence, Retry::Futile, summary.into())
            .fixed_by(advice(steps.iter().copied()))
    }

    fn cores(&self) -> i64 {
        self.executor.map_or(1, |executor| executor.slots.max(1)).into()
    }

    fn runs(&self, operators: &[&str]) -> bool {
        self.load.as_ref().is_some_and(|load| load.facts.operators().includes(operators))
    }

    /// Whether the input is far too small to fill a task's share of the heap.
    fn input_is_tiny(&self) -> bool {
        let input = self.load.as_ref().and_then(Load::bytes_per_task);
        input
            .zip(self.heap)
            .is_some_and(|(input, heap)| ratio(heap / self.cores(), input.max(1)) > MOST_EXPANSION)
    }

    /// Stacks that allocate in bulk are seldom bystanders, unless the heap had filled over many tasks.
    fn by_stack(&self) -> Option<Draft> {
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

    fn keyless_window(&self) -> Option<Draft> {
        let warned = || {
            self.facts
                .run
                .logs
                .iter()
                .flat_map(|log| &log.records)
                .any(|record| record.text.contains("No Partition Defined for Window"))
        };
        let confidence = match &self.load {
            Some(load) => (self.runs(&["Window"])
                && load
                    .facts
                    .operators()
                    .input_exchanges()
                    .any(|exchange| exchange.description.contains("SinglePartition")))
            .then_some(High)?,
            None => warned().then_some(Medium)?,
        };
        Some(self.blame(Cause::UnboundedWindow, confidence, "A window has no partition key, so one task holds every row.", &[
            "Add partitionBy to the window, or compute the total with an aggregate and join it back. More partitions cannot help.",
        ]))
    }

    fn skew_by_size(&self) -> Option<Draft> {
        let Some(load) = &self.load else {
            return self.skew_by_fetches();
        };
        let sizes = load.skew().filter(|sizes| {
            self.heap.is_none_or(|heap| ratio(heap / self.cores(), sizes.largest) <= MOST_EXPANSION)
        })?;
        let (cause, summary, mut fix) = describe_skew(load.facts, &sizes);
        fix.advice.push(
            "More executor memory only postpones it: the partition grows with the hot key.".into(),
        );
        let confidence =
            if ratio(sizes.largest, sizes.median.max(1)) >= 5.0 { High } else { Medium };
        let draft = self.blame(cause, confidence, summary, &[]).or(if self.runs(&["Window"]) {
            &[Cause::UnboundedWindow]
        } else {
            &[]
        });
        Some(draft.showing(sizes.evidence).fixed_by(fix).then(self.deaths_step()))
    }

    fn skew_by_fetches(&self) -> Option<Draft> {
        let sizes = skew_in_logs(self.facts, self.incident).filter(|sizes| sizes.largest >= MIB)?;
        let (cause, confidence) = match self.clue {
            _ if self.incident.mentions(&["HashedRelation"]) => (Cause::SkewedJoin, Medium),
            Some(Clue::JoinBuffer) => (Cause::SkewedJoin, Medium),
            Some(Clue::GroupBuffer | Clue::Window) => (Cause::SkewedGrouping, Medium),
            _ => (Cause::Unknown, Low),
        };
        let summary = format!(
            "The data is skewed: one task fetched {} where others fetched {}.",
            human::bytes(sizes.largest),
            human::bytes(sizes.median)
        );
        let steps = [
            "Find the hot keys and handle them apart. The event log would name the operator and its key.",
        ];
        Some(
            self.blame(cause, confidence, summary, &steps)
                .or(&[Cause::SkewedJoin, Cause::SkewedGrouping])
                .showing(sizes.evidence),
        )
    }

    fn deaths_step(&self) -> Option<Step> {
        let load = self.load.as_ref()?;
        let (partition, executors) = load.culprit()?;
        let mut ids: Vec<_> =
            executors.iter().map(|index| self.facts.run.executor(*index).id.as_str()).collect();
        ids.dedup();
        let text = format!(
            "Partition {partition} of stage {} died {}, on executor {}, while {} of {} passed.",
            load.facts.stage.key.id,
            human::counted(executors.len() as u64, "time"),
            human::list(ids, 4),
            human::count(load.succeeded.len() as u64),
            human::count(load.partitions()),
        );
        Some(Step {
            at: None,
            text,
            evidence: vec![load.facts.evidence(
                "failed tasks",
                load.facts.stage.counts.failed,
                sparkwhy_report::Unit::Count,
            )],
        })
    }

    fn explosion(&self) -> Option<Draft> {
        let load = self.load.as_ref().filter(|_| self.clue != Some(Clue::UserCode))?;
        let (confidence, what) = if self.runs(&["Generate"]) {
            (
                if self.input_is_tiny() || self.clue == Some(Clue::Explode) {
                    High
                } else {
                    Medium
                },
                "explode",
            )
        } else if self.runs(&["CartesianProduct", "NestedLoopJoin"]) {
            (Medium, "A cross join")
        } else {
            // A broadcast join's other side is not counted in the input, and may be what is large.
            let shuffles_both = load.facts.operators().shuffle_join().is_some()
                && !self.runs(&["Broadcast", "Python"]);
            (self.runs(&["Join"]) && self.input_is_tiny())
                .then_some((if shuffles_both { High } else { Medium }, "A many-to-many join"))?
        };
        let input = load
            .bytes_per_task()
            .filter(|bytes| *bytes > 0)
            .map(|bytes| format!(" The tasks read only {} each.", human::bytes(bytes)))
            .unwrap_or_default();
        Some(self.blame(Cause::RowExplosion, confidence, format!("{what} multiplies the rows inside the stage that ran out of heap.{input}"), &[
            "Bound what is multiplied: limit the size of the arrays or ranges, or make one side of the join unique on its key. If the growth is intended, repartition before it.",
        ]).or(if confidence == High { &[] } else { &[Cause::TooFewPartitions] }))
    }

    /// The executor passed task after task of this stage before it died.
    fn leak(&self) -> Option<Draft> {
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

    fn skew_by_pattern(&self) -> Option<Draft> {
        // Where sizes are known and even, a partition that keeps dying is not larger.
        let load = self
            .load
            .as_ref()
            .filter(|load| load.one_partition_is_to_blame() && load.shuffled.is_none())?;
        let (cause, piece) = skew_kind(load.facts, !load.facts.stage.parents.is_empty());
        let summary = format!(
            "{piece} runs out of heap on every executor that tries it, while the others pass."
        );
        let draft =
            self.blame(cause, Medium, summary, &[]).or(&[Cause::UserMemory, Cause::RowExplosion]);
        Some(draft.fixed_by(fixes::for_skew(cause, load.facts, None)).then(self.deaths_step()))
    }

    fn cache(&self) -> Option<Draft> {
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

    fn window(&self) -> Option<Draft> {
        let window = self.load.as_ref().and_then(|load| load.facts.operators().find(&["Window"]));
        let gathers = window.is_some_and(|window| window.description.contains("collect_"));
        (self.runs(&["Window"]) || self.clue == Some(Clue::Window)).then(|| {
            let steps = ["Partition the window by a column with more values, or compute the group's result with an aggregate and join it back."];
            self.blame(Cause::UnboundedWindow, if gathers { High } else { Medium }, "A window holds each of its groups whole, and the groups are too large.", &steps).or(&[Cause::SkewedGrouping, Cause::TooFewPartitions])
        })
    }

    fn user_code(&self) -> Option<Draft> {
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

    /// Many tasks at once, on less heap a core than Spark's default gives.
    fn is_crowded(&self) -> bool {
        let at_once = self.load.as_ref().map_or(0, |load| load.partitions().min(self.cores()));
        self.heap.is_some_and(|heap| {
            at_once >= 4 && heap / at_once < if at_once > 5 { GIB } else { GIB / 4 }
        })
    }

    /// Partitions, cores and heap are one inequality. The term that is out of the ordinary is named.
    fn even_load(&self) -> Option<Draft> {
        let (load, heap, cores) = (self.load.as_ref()?, self.heap?, self.cores());
        let each = load
            .bytes_per_task()
            .filter(|bytes| *bytes > 0)
            .map(|bytes| format!(" of {} each", human::bytes(bytes)))
            .unwrap_or_default();
        let situation = format!(
            "{}{each}, {cores} at a time in a heap of {}.",
            human::counted(load.partitions(), "task"),
            human::bytes(heap)
        );
        let can_split = !self.incident.mentions(&["BinaryFileFormat", "WholeTextFile"]);
        let few = load.partitions() <= load.facts.slots()
            || load.bytes_per_task().is_some_and(|bytes| bytes > LARGE_PARTITION);
        let key = |local, other| {
            if self.executor.is_some_and(Executor::is_driver) { local } else { other }
        };
        let draft = if self.is_crowded() && (cores > 5 || !few) {
            let mut draft = self.blame(
                Cause::TooManyCores,
                Medium,
                format!("Too many tasks share one heap: {situation}"),
                &["Run half as many at once, which doubles each one's share at no cost in memory."],
            );
            let (setting, value) = key(("spark.task.cpus", 2), ("spark.executor.cores", cores / 2));
            draft.fix.conf.insert(setting.into(), value.to_string());
            draft
        } else if can_split && (few || heap / cores >= GIB) {
            self.blame(
                Cause::TooFewPartitions,
                Medium,
                format!("Every task is too large for its share of the heap: {situation}"),
                &[],
            )
            .fixed_by(fixes::more_partitions(load.facts, 8))
        } else {
            let mut draft = self.blame(
                Cause::HeapTooSmall,
                Medium,
                format!("The work is evenly spread, and the heap is too small for it: {situation}"),
                &["Spark reserves 300 MiB of any heap, and gives tasks 60% of the rest."],
            );
            draft.fix.conf.insert(
                key(("spark.driver.memory", 0), ("spark.executor.memory", 0)).0.into(),
                spell_bytes(heap.saturating_mul(2).max(GIB * cores.min(2))),
            );
            draft
        };
        let cached =
            self.facts.run.cached_rdds.values().any(|rdd| rdd.level.memory && !rdd.unpersisted);
        let draft = draft
            .or(&[Cause::TooFewPartitions, Cause::TooManyCores, Cause::HeapTooSmall])
            .or(if cached { &[Cause::CacheThrash] } else { &[] });
        Some(draft.or(if self.clue.is_none_or(|clue| clue == Clue::UserCode) {
            &[Cause::UserMemory]
        } else {
            &[]
        }))
    }

    fn by_stack_alone(&self) -> Option<Draft> {
        let (cause, summary) = match self.clue? {
            Clue::JoinBuffer => {
                (Cause::SkewedJoin, "The heap ran out while a join buffered the rows of one key.")
            }
            Clue::GroupBuffer => (
                Cause::SkewedGrouping,
                "The heap ran out while the values of one key were gathered.",
            ),
            Clue::Explode => {
                (Cause::RowExplosion, "The heap ran out while explode multiplied rows.")
            }
            _ => return None,
        };
        Some(self.blame(cause, Low, summary, &["Count the rows of each key. The event log would show whether one partition is far larger than the rest."]).or(&[Cause::TooFewPartitions]))
    }

    fn undecided(&self) -> Draft {
        let summary = "A JVM ran out of heap. The input does not show what filled it, and more memory cures only one of the candidates.";
        let steps = [
            "Diagnose again with the event log (spark.eventLog.enabled=true) and that executor's stderr: they show which partitions die, and how large they are.",
        ];
        self.blame(Cause::Unknown, Low, summary, &steps).or(&[
            Cause::TooFewPartitions,
            Cause::SkewedJoin,
            Cause::SkewedGrouping,
            Cause::UserMemory,
            Cause::TooManyCores,
            Cause::HeapTooSmall,
        ])
    }
}
