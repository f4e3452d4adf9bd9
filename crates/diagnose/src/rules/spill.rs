use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};

use super::{Check, Rule};
use crate::draft::{Draft, Harm, advice};
use crate::facts::{Imbalance, StageFacts, ratio};
use crate::fixes;

/// Spark does not time spills. These rates price serializing rows, and writing and rereading them.
const MEMORY_BYTES_PER_MS: i64 = 400_000;
const DISK_BYTES_PER_MS: i64 = 100_000;
const MOST_TASKS: f64 = 0.5;

pub(super) const RULE: Rule = Rule {
    id: "task-spill",
    causes: &[
        Cause::TooFewPartitions,
        Cause::SkewedJoin,
        Cause::SkewedGrouping,
        Cause::SkewedInput,
    ],
    explanation: &[
        "Tasks write rows to disk because they do not fit in execution memory.",
        "When most tasks spill, the partitions are too large for a task's share of memory. Fewer cores or a larger heap would \
         cure that too, but more partitions cost nothing. When only a few spill, and those read far more than the rest, the data is \
         skewed and more partitions would not help. A stage that multiplies rows with explode or a cross join gets no named cause.",
        "Spark does not time spills. The saving prices them at 400 MB/s in memory plus 100 MB/s on disk, and at no more than half \
         of the stage.",
    ],
    check: Check::Stage(check),
};

fn check(facts: &StageFacts) -> Option<Draft> {
    let stage = facts.stage;
    let (memory, disk) = (stage.totals[Metric::MemorySpilled], stage.totals[Metric::DiskSpilled]);
    if stage.spilled_tasks == 0 {
        return None;
    }
    let cost = (memory / MEMORY_BYTES_PER_MS + disk / DISK_BYTES_PER_MS).min(facts.task_time() / 2);
    let harm = Harm::Time(facts.saving_of(cost));
    let spilled = format!(
        "{} of {} in stage {} spilled {} ({} on disk).",
        human::count(stage.spilled_tasks),
        human::counted(stage.counts.succeeded, "task"),
        facts.reference(),
        human::bytes(memory),
        human::bytes(disk),
    );
    let in_most = ratio(stage.spilled_tasks.into(), stage.counts.succeeded.into()) > MOST_TASKS;
    let multiplies =
        facts.operators().find(&["Generate", "CartesianProduct", "NestedLoopJoin"]).is_some();
    let largest = stage.slowest.iter().find(|slow| slow.task.metrics[Metric::DiskSpilled] > 0);
    let draft = match largest.filter(|_| !in_most).and_then(|largest| Imbalance::of(facts, largest))
    {
        Some(Imbalance { cause, confidence, summary, evidence, bytes, median_bytes, .. }) => {
            let fix = fixes::for_skew(cause, facts, Some((bytes, median_bytes)));
            Draft::new(cause, Symptom::Spill, confidence, format!("{summary} {spilled}"))
                .showing(evidence)
                .fixed_by(fix)
        }
        None if in_most && !multiplies && stage.task_count > 1 => {
            let summary = format!("The partitions are too large for a task's memory: {spilled}");
            Draft::new(Cause::TooFewPartitions, Symptom::Spill, Confidence::Medium, summary)
                .or(&[Cause::TooManyCores, Cause::HeapTooSmall])
                .fixed_by(fixes::more_partitions(facts, overflow(facts)))
        }
        None => Draft::new(Cause::Unknown, Symptom::Spill, Confidence::Low, spilled)
            .or(&[
                Cause::RowExplosion,
                Cause::TooFewPartitions,
                Cause::UnboundedWindow,
                Cause::CacheThrash,
            ])
            .fixed_by(advice([
                "See which operator spills, and how many rows reach it: sparkwhy plan.",
            ])),
    };
    Some(draft.in_stage(facts).costing(harm).showing([
        facts.evidence("tasks that spilled", stage.spilled_tasks, Unit::Count),
        facts.evidence("memory spilled", memory, Unit::Bytes),
        facts.evidence("disk spilled", disk, Unit::Bytes),
    ]))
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
