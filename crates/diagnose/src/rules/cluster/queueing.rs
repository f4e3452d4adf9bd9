use sparkwhy_report::{Cause, Confidence, Fix, Severity, Symptom, Unit, human};
use sparkwhy_simulate::Change;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio};
use crate::fixes;
use crate::rules::{Check, Depth, Rule};

const WAVES: i64 = 24;
const WARNING_WAVES: i64 = 100;
const WAVES_UNDER_A_LIMIT: i64 = 8;
const SHORTEST_TASK_MS: i64 = 250;
const MOST_OF_THE_RUN: f64 = 0.5;
const WORTH_DOUBLING: f64 = 0.75;

pub(crate) const RULE: Rule = Rule {
    id: "queueing",
    causes: &[Cause::TooFewExecutors],
    explanation: &[
        "For most of the run, tasks of a quarter of a second or more queue for slots in 24 waves or \
         more, or in 8 on a single executor or at dynamic allocation's maximum.",
        "Queueing is how Spark is meant to work, so any other account of the same stages comes \
         first. More executors cut the time and not the cost. It is a warning only under such a \
         limit, on two executors or from 100 waves, and never critical.",
        "The replay has four times the slots, or twice where more would gain little.",
    ],
    depth: Depth::Activity,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let is_limited = is_held_to_a_limit(facts);
    let waves = if is_limited { WAVES_UNDER_A_LIMIT } else { WAVES };
    let stages: Vec<_> = facts.stages.iter().filter(|stage| queues(stage, waves)).collect();
    let queued = stages.iter().map(|stage| stage.wall_share).sum::<f64>() as i64;
    let Some(worst) = stages.iter().max_by_key(|stage| stage.wall).filter(|_| {
        ratio(queued, facts.working_time) > MOST_OF_THE_RUN && facts.run.streams.is_empty()
    }) else {
        return Vec::new();
    };
    let executors = worst.executors().count() as i64;
    let summary = format!(
        "Tasks queue for slots for {} of the run: stage {} has {} for {}.",
        human::percent(ratio(queued, facts.working_time).min(1.0)),
        worst.reference(),
        human::counted(worst.tasks(), "task"),
        human::counted(worst.slots(), "slot")
    );
    let is_grave = is_limited || executors <= 2 || worst.tasks() / worst.slots() >= WARNING_WAVES;
    let (factor, fix) = more_executors(facts, worst);
    let draft = Draft::new(Cause::TooFewExecutors, Symptom::Slow, Confidence::Medium, summary)
        .showing([worst.evidence("time with tasks queued", queued, Unit::Ms)])
        .fixed_by(fix)
        .at_most(if is_grave { Severity::Warning } else { Severity::Info })
        .cured_as(Change::of_slots(factor as f64));
    vec![Draft {
        identity: "slots".into(),
        stages: stages.iter().map(|stage| stage.reference()).collect(),
        ..draft
    }]
}

/// For a stage with another fault, whose tasks queue under a limit as well.
pub(crate) fn lifted_limit(facts: &Facts, stage: &StageFacts) -> Option<Fix> {
    let is_worth_it = stage.wall_share > facts.working_time as f64 * MOST_OF_THE_RUN;
    (is_worth_it && queues(stage, WAVES_UNDER_A_LIMIT) && is_held_to_a_limit(facts))
        .then(|| more_executors(facts, stage).1)
}

fn queues(stage: &StageFacts, waves: i64) -> bool {
    stage.tasks() >= waves.saturating_mul(stage.slots())
        && stage.stage.task_duration / stage.tasks() >= SHORTEST_TASK_MS
}

/// By how much to multiply them, and the fix.
fn more_executors(facts: &Facts, stage: &StageFacts) -> (i64, Fix) {
    let [twice, four_times] =
        [2.0, 4.0].map(|factor| facts.replay(&Change::of_slots(factor)).wall_ms);
    let factor = if ratio(four_times, twice) <= WORTH_DOUBLING { 4 } else { 2 };
    let mut fix = fixes::executors(stage, (stage.executors().count() as i64).max(1) * factor);
    fix.arithmetic.push(format!(
        "A replay takes {} on twice the executors, and {} on four times.",
        human::duration(twice),
        human::duration(four_times)
    ));
    (factor, fix)
}

/// It ran on a single executor, or dynamic allocation wanted more than it was allowed.
fn is_held_to_a_limit(facts: &Facts) -> bool {
    let settings = &facts.run.settings;
    let worker =
        facts.run.executors.iter().find(|executor| executor.slots > 0 && !executor.is_driver());
    let at_once = worker.map_or(0, |worker| facts.timeline.most_slots() / i64::from(worker.slots));
    let most = settings
        .number("spark.dynamicAllocation.maxExecutors")
        .filter(|_| settings.is_on("spark.dynamicAllocation.enabled"));
    at_once == 1 || most.is_some_and(|most| at_once as f64 >= most)
}
