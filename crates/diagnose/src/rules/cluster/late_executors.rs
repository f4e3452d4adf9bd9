use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_simulate::Change;

use crate::draft::Draft;
use crate::facts::{Facts, length};
use crate::rules::{Check, Depth, Rule};

const SHORTEST_WAIT_MS: i64 = 15_000;

pub(crate) const RULE: Rule = Rule {
    id: "late-executors",
    causes: &[Cause::NoResources],
    explanation: &[
        "Stages wait 15 s or more with no executor at all.",
        "The replay has each job's executors there when it starts.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let timeline = &facts.timeline;
    let waits = timeline.without_slots.without(&timeline.between_stages);
    let waited = length(waits.iter());
    let first = waits
        .iter()
        .next()
        .and_then(|(from, _)| facts.stages.iter().find(|stage| stage.stage.completed > Some(from)));
    let draft = first.filter(|_| waited >= SHORTEST_WAIT_MS).map(|stage| {
        let summary = format!("Stages wait {} with no executor to run on.", human::duration(waited));
        let draft = Draft::new(Cause::NoResources, Symptom::Idle, Confidence::High, summary)
            .showing([stage.evidence("time without executors", waited, Unit::Ms)])
            .advising(["See what the queue or the autoscaler had free at that time. Smaller executors are placed sooner, and spark.dynamicAllocation.minExecutors keeps some between jobs."]);
        Draft { identity: "wait".into(), ..draft }.cured_as(Change { no_wait_for_slots: true, ..Change::default() })
    });
    draft.into_iter().collect()
}
