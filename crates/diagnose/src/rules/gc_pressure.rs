use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};

use super::{Check, Rule};
use crate::draft::{Draft, Harm, advice};
use crate::facts::{StageFacts, ratio};

const GC_PRESSURE: f64 = 0.15;
/// What a well-sized JVM still spends.
const USUAL_GC_PRESSURE: f64 = 0.05;

pub(super) const RULE: Rule = Rule {
    id: "gc-pressure",
    causes: &[],
    explanation: &[
        "A stage's tasks spend more than 15% of their time in garbage collection.",
        "The event log does not show what fills the heap, so the cause is unknown. More memory is the cure for only one of the \
         candidates. Where the same stage spills or is skewed, that finding stands in for this one.",
        "The saving is the GC time above 5% of the run time.",
    ],
    check: Check::Stage(check),
};

fn check(facts: &StageFacts) -> Option<Draft> {
    if ratio(facts.stage.totals[Metric::GcTime], facts.task_time()) <= GC_PRESSURE {
        return None;
    }
    let (gc, run) = (facts.stage.totals[Metric::GcTime], facts.stage.totals[Metric::RunTime]);
    let harm = Harm::Time(facts.saving_of(gc - (run as f64 * USUAL_GC_PRESSURE) as i64));
    // GC time includes collections during deserialization, which run time leaves out.
    let share = human::percent(ratio(gc, facts.task_time()).min(1.0));
    let summary = format!(
        "Tasks of stage {} spent {share} of their {} in garbage collection.",
        facts.reference(),
        human::duration(facts.task_time())
    );
    let cached = facts.stage.rdds.iter().any(|rdd| rdd.level.memory);
    let draft = Draft::new(Cause::Unknown, Symptom::HighGc, Confidence::Low, summary)
        .or(if cached { &[Cause::CacheThrash] } else { &[] })
        .or(&[Cause::UserMemory, Cause::TooFewPartitions, Cause::TooManyCores, Cause::HeapTooSmall])
        .showing([facts.evidence("GC pressure", facts.ratios.gc_pressure, Unit::Ratio), facts.evidence("GC time", gc, Unit::Ms)])
        .fixed_by(advice(["Before adding memory, see what fills the heap: run jmap -histo:live on an executor during this stage."]));
    Some(draft.in_stage(facts).costing(harm))
}
