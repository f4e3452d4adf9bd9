use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};

use super::{Check, Rule};
use crate::draft::{Draft, Harm, advice};
use crate::facts::{StageFacts, ratio};

const SERIALIZATION_OVERHEAD: f64 = 0.1;
/// A warm executor deserializes an ordinary task in a few milliseconds.
const HEAVY_MS: i64 = 50;

pub(super) const RULE: Rule = Rule {
    id: "serialization-overhead",
    causes: &[Cause::HeavyClosure],
    explanation: &[
        "A stage's tasks spend more than 10% of their run time deserializing what the driver sent them.",
        "Each executor's first tasks load classes and fetch the stage's code, which alone passes 10% in most short jobs. So only \
         the median task counts, and only in a stage with more than twice as many tasks as slots. At 50 ms or more a task the closure is \
         heavy; below that the tasks may just be too small, and the cause is unknown.",
        "The saving is the median deserialize time, for every task.",
    ],
    check: Check::Stage(check),
};

fn check(facts: &StageFacts) -> Option<Draft> {
    let (stage, tasks) = (facts.stage, i64::from(facts.stage.counts.succeeded));
    if facts.ratios.serialization_overhead <= SERIALIZATION_OVERHEAD
        || tasks <= 2
        || tasks <= 2 * facts.slots()
    {
        return None;
    }
    let median = stage.tasks.median(Metric::DeserializeTime)?;
    let steady = median.saturating_mul(tasks);
    if ratio(steady, stage.totals[Metric::RunTime]) <= SERIALIZATION_OVERHEAD {
        return None;
    }
    let harm = Harm::Time(facts.saving_of(steady));
    let summary = format!(
        "The median of the {} in stage {} takes {} to deserialize, and {} to run.",
        human::counted(tasks, "task"),
        facts.reference(),
        human::duration(median),
        human::duration(stage.tasks.median(Metric::RunTime)?),
    );
    let draft = if median >= HEAVY_MS {
        let confidence = if median >= 2 * HEAVY_MS { Confidence::High } else { Confidence::Medium };
        Draft::new(Cause::HeavyClosure, Symptom::Slow, confidence, summary).fixed_by(advice([
            "Broadcast the large object that the task's function captures, so that each executor deserializes it once. If there is \
             none, the plan or lineage is very long: cut it with a checkpoint.",
        ]))
    } else {
        Draft::new(Cause::Unknown, Symptom::Slow, Confidence::Low, summary)
            .or(&[Cause::TooManyPartitions, Cause::HeavyClosure])
            .fixed_by(advice([
                "Use fewer, larger partitions, so that this fixed cost is paid less often.",
            ]))
    };
    Some(draft.in_stage(facts).costing(harm).showing([
        facts.evidence("serialization overhead", facts.ratios.serialization_overhead, Unit::Ratio),
        facts.evidence("median deserialize time", median, Unit::Ms),
    ]))
}
