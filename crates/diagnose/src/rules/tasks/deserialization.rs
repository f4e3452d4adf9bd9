use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

/// A warm executor deserializes an ordinary task in a few milliseconds.
const HEAVY_MS: i64 = 30;

pub(crate) const RULE: Rule = Rule {
    id: "serialization-overhead",
    causes: &[Cause::HeavyClosure],
    explanation: &[
        "A stage's tasks spend more than 10% of their run time deserializing what the driver sent \
         them.",
        "Each executor's first tasks load classes and fetch the stage's code, which alone passes \
         10% in most short jobs. So only the median task counts, only in a stage with more than \
         twice as many tasks as slots, and only from 30 ms.",
        "The replay takes the median deserialize time off every task.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (tasks, threshold) = (stage.tasks(), facts.thresholds.serialization_overhead);
    if stage.ratios.serialization_overhead <= threshold || tasks <= 2 * stage.slots() {
        return None;
    }
    let median = stage.median(Metric::DeserializeTime).filter(|ms| *ms >= HEAVY_MS)?;
    let steady = Some(median.saturating_mul(tasks))
        .filter(|steady| ratio(*steady, stage.stage.totals[Metric::RunTime]) > threshold)?;
    let summary = format!(
        "The median of the {} in stage {} takes {} to deserialize, and {} to run.",
        human::counted(tasks, "task"),
        stage.reference(),
        human::duration(median),
        human::duration(stage.median(Metric::RunTime)?)
    );
    let confidence = if median >= 3 * HEAVY_MS { Confidence::High } else { Confidence::Medium };
    let draft = Draft::new(Cause::HeavyClosure, Symptom::Slow, confidence, summary).advising([
        "Broadcast the large object that the task's function captures, so that each executor deserializes it once. If there is none, the plan or lineage is very long: cut it with a checkpoint.",
    ]);
    Some(draft.in_stage(stage).cured_as(stage.without(steady)).showing([
        stage.evidence("serialization overhead", stage.ratios.serialization_overhead, Unit::Ratio),
        stage.evidence("median deserialize time", median, Unit::Ms),
    ]))
}
