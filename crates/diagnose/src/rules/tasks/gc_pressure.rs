use sparkwhy_model::Metric;
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, Heap, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

const LITTLE: f64 = 0.25;
const MUCH: f64 = 0.5;

pub(crate) const RULE: Rule = Rule {
    id: "gc-pressure",
    causes: &[Cause::UserMemory, Cause::TooManyCores, Cause::CacheThrash],
    explanation: &[
        "A stage's tasks spend more than 15% of their time in garbage collection.",
        "As for spill, too many cores or a large cache are named where they crowd the heap. If \
         Spark itself holds little there, neither in execution memory nor in a cache, the job's \
         own objects are what is left, provided that GC takes 30% or half of the heap survives a \
         full collection. Otherwise the cause is unknown, and more memory cures only one of the candidates.",
        "The replay takes off the GC time above 5%.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (gc, share) = (stage.spending()[Activity::Gc], stage.spending().share(Activity::Gc));
    if share <= facts.thresholds.gc_pressure {
        return None;
    }
    let paused = format!(
        "Tasks of stage {} spent {} of their {} in garbage collection.",
        stage.reference(),
        human::percent(share),
        human::duration(stage.stage.task_duration)
    );
    let caches = || {
        facts.run.cached_rdds.values().any(|rdd| rdd.level.memory && !rdd.unpersisted)
            || stage.stage.rdds.iter().any(|rdd| rdd.level.memory)
    };
    let look = "Before adding memory, see what fills the heap: run jmap -histo:live on an executor during this stage.";
    let draft = super::spill::squeezed(stage, Symptom::HighGc, &paused).unwrap_or_else(|| match () {
        () if stage.stage.rdds.iter().any(|rdd| rdd.level.memory && rdd.level.deserialized) => {
            Draft::new(Cause::CacheThrash, Symptom::HighGc, Confidence::Medium, format!("{paused} The stage holds a cache of objects on the heap."))
                .advising(["Cache fewer columns or rows, or persist in serialized form or with DISK_ONLY."])
        }
        () if !caches() && spark_holds_little(stage) && (share > 2.0 * facts.thresholds.gc_pressure || much_survives(stage)) => {
            Draft::new(Cause::UserMemory, Symptom::HighGc, Confidence::Medium, format!("{paused} Spark holds next to nothing there, so the objects are the job's own."))
                .advising(["Hold less at once in the task's code: stream through the partition, and use arrays of primitives rather than boxed collections.", look])
.with(crate::fixes::memory::roomier_heap(facts.run))
        }
        () => Draft::new(Cause::Unknown, Symptom::HighGc, Confidence::Low, paused).or(if caches() { &[Cause::CacheThrash] } else { &[] }).advising([look]),
    });
    let evidence = [
        stage.evidence("GC pressure", stage.ratios.gc_pressure, Unit::Ratio),
        stage.evidence("GC time", gc, Unit::Ms),
    ];
    Some(
        draft
            .or(&[Cause::UserMemory, Cause::TooFewPartitions, Cause::HeapTooSmall])
            .showing(evidence)
            .in_stage(stage)
            .cured_as(stage.without(stage.excess_gc())),
    )
}

/// Then the pauses come from objects that are kept, not from a high rate of short-lived ones.
fn much_survives(stage: &StageFacts) -> bool {
    stage
        .executors()
        .filter_map(|executor| Heap::of_executor(stage.run, &executor.id))
        .any(|heap| heap.gc.full.last().is_some_and(|full| heap.occupancy(full) > MUCH))
}

fn spark_holds_little(stage: &StageFacts) -> bool {
    let share = stage
        .executors()
        .find_map(|executor| Some(executor.max_on_heap? / i64::from(executor.slots)));
    stage.stage.spilled_tasks == 0
        && share
            .zip(stage.median(Metric::PeakExecutionMemory))
            .is_some_and(|(share, held)| ratio(held, share) < LITTLE)
}
