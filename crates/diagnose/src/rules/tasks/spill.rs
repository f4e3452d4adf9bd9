use sparkwhy_model::{Metric, Peak};
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::GIB;

use crate::draft::Draft;
use crate::facts::{Facts, Imbalance, StageFacts, ratio};
use crate::fixes;
use crate::rules::{Check, Depth, Rule};

const MOST_TASKS: f64 = 0.5;
const MOST_CORES: i64 = 5;
const CROWDING_CACHE: f64 = 0.4;

pub(crate) const RULE: Rule = Rule {
    id: "task-spill",
    causes: &[
        Cause::TooFewPartitions,
        Cause::TooManyCores,
        Cause::CacheThrash,
        Cause::SkewedJoin,
        Cause::SkewedGrouping,
        Cause::SkewedInput,
    ],
    explanation: &[
        "Tasks write rows to disk because they do not fit in execution memory.",
        "When most tasks spill, a task's share of memory is too small for its partition. Of the \
         three cures, the rule names fewer cores where more than 5 share under 1 GiB each, a \
         smaller cache where one holds 40% of the pool, and otherwise more partitions, which cost \
         nothing. When only a few spill, and those read far more than the rest, the data is \
         skewed.",
        "Spark does not time spills. The replay takes off 1 s for each 400 MB in memory and each \
         100 MB on disk, and 4 µs for each group that an aggregation had to sort, up to two thirds \
         of the stage; and the GC time above the usual. In plain SQL that uses no store, it also \
         takes off the spills' share of the time off the CPU.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (totals, spillers) =
        (&stage.stage.totals, Some(stage.stage.spilled_tasks).filter(|tasks| *tasks > 0)?);
    let (memory, disk) = (totals[Metric::MemorySpilled], totals[Metric::DiskSpilled]);
    let spilled = format!(
        "{} of {} in stage {} spilled {} ({} on disk).",
        human::count(spillers),
        human::counted(stage.tasks(), "task"),
        stage.reference(),
        human::bytes(memory),
        human::bytes(disk)
    );
    let in_most = ratio(spillers.into(), stage.tasks()) > MOST_TASKS;
    let largest =
        stage.stage.slowest.iter().find(|slow| slow.task.metrics[Metric::DiskSpilled] > 0);
    let draft = match largest.filter(|_| !in_most).and_then(|largest| Imbalance::of(stage, largest))
    {
        Some(Imbalance { cause, confidence, summary, evidence, bytes, median_bytes, .. }) => {
            Draft::new(cause, Symptom::Spill, confidence, format!("{summary} {spilled}"))
                .showing(evidence)
                .fixed_by(fixes::for_skew(cause, stage, Some((bytes, median_bytes))))
        }
        None if in_most => squeezed(stage, Symptom::Spill, &spilled)
            .unwrap_or_else(|| {
                Draft::new(
                    Cause::TooFewPartitions,
                    Symptom::Spill,
                    Confidence::Medium,
                    format!("The partitions are too large for a task's memory: {spilled}"),
                )
                .fixed_by(fixes::more_partitions(stage, overflow(stage)))
            })
            .or(&[Cause::TooFewPartitions, Cause::TooManyCores, Cause::HeapTooSmall]),
        None => Draft::new(Cause::Unknown, Symptom::Spill, Confidence::Low, spilled)
            .or(&[
                Cause::RowExplosion,
                Cause::TooFewPartitions,
                Cause::UnboundedWindow,
                Cause::CacheThrash,
            ])
            .advising(["See which operator spills, and how many rows reach it: sparkwhy plan."]),
    };
    let spiller = stage
        .operators()
        .nodes()
        .filter_map(|node| Some((node.metric("spill size").filter(|bytes| *bytes > 0)?, node)))
        .max_by_key(|(bytes, _)| *bytes);
    let cost = stage.spending()[Activity::Spill]
        .saturating_add(stage.excess_gc())
        .saturating_add(wait_in_spills(stage));
    Some(
        draft
            .at(spiller.map(|(_, node)| node))
            .in_stage(stage)
            .cured_as(stage.without(cost))
            .showing([
                stage.evidence("tasks that spilled", spillers, Unit::Count),
                stage.evidence("memory spilled", memory, Unit::Bytes),
                stage.evidence("disk spilled", disk, Unit::Bytes),
            ]),
    )
}

/// With no store and no function of the job's own, tasks wait only for a core or the local disk.
fn wait_in_spills(stage: &StageFacts) -> i64 {
    let spending = stage.spending();
    let (spill, wait) = (spending[Activity::Spill], spending[Activity::Waiting]);
    let work = spill.saturating_add(spending[Activity::Compute]);
    if stage.operators().is_plain_sql() { (wait as f64 * ratio(spill, work)) as i64 } else { 0 }
}

/// Whether other tasks or the cache take the memory that a task lacks.
pub(super) fn squeezed(stage: &StageFacts, symptom: Symptom, what_happened: &str) -> Option<Draft> {
    let executor = stage.executors().next()?;
    let (cores, heap) = (i64::from(executor.slots), stage.run.settings.executor_heap()?);
    if cores > MOST_CORES && stage.tasks() >= cores && heap / cores < GIB && !executor.is_driver() {
        let summary = format!(
            "{cores} tasks at once share a heap of {}. {what_happened}",
            human::bytes(heap)
        );
        let draft = Draft::new(Cause::TooManyCores, symptom, Confidence::Medium, summary)
            .advising(["Run fewer at once on each executor, which raises each one's share."])
            .with(fixes::fewer_cores(stage, heap, true));
        return Some(Draft { identity: "cores".into(), ..draft });
    }
    let cached = ratio(stage.stage.peaks[Peak::OnHeapStorageMemory], executor.max_on_heap?);
    (cached >= CROWDING_CACHE && !stage.run.cached_rdds.is_empty()).then(|| {
        Draft::new(
            Cause::CacheThrash,
            symptom,
            Confidence::Medium,
            format!(
                "Cached data holds {} of the memory pool. {what_happened}",
                human::percent(cached.min(1.0))
            ),
        )
        .advising(["Unpersist what is done with, cache fewer columns, or persist with DISK_ONLY."])
    })
}

/// How many times over a large task fills its memory, with half again as headroom.
fn overflow(facts: &StageFacts) -> i64 {
    let large = |metric| facts.stage.tasks.quantiles(metric, &[0.95]).map_or(0, |values| values[0]);
    let share = facts
        .executors()
        .find_map(|executor| Some(executor.max_on_heap? / i64::from(executor.slots)));
    let held = share.unwrap_or_else(|| large(Metric::PeakExecutionMemory));
    ((ratio(large(Metric::MemorySpilled), held) + 1.0) * 1.5).ceil() as i64
}
