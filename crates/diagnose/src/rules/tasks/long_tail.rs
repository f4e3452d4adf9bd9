use sparkwhy_model::{Measure, Metric, Outlier};
use sparkwhy_report::{Cause, Confidence, Step, Symptom, Unit, human};
use sparkwhy_simulate::Edit;

use crate::draft;
use crate::draft::{Draft, advice};
use crate::facts::{Facts, Imbalance, StageFacts, ratio};
use crate::fixes;
use crate::rules::{Check, Depth, Rule};

const WITH_SKEWED_DATA: f64 = 2.0 / 3.0;
const PIECES_A_SLOT: i64 = 4;
/// How much longer a task can take for being the first to load classes and compile code.
const WARM_UP_MS: i64 = 5000;
/// Spill makes time grow faster than data, but not by this much.
const MOST_SLOWDOWN_PER_DATUM: f64 = 20.0;
/// A tail shorter than this is not worth the look at the stage's tasks.
const SHORTEST_TAIL_MS: i64 = 50;

pub(crate) const RULE: Rule = Rule {
    id: "task-skew",
    causes: &[Cause::SkewedJoin, Cause::SkewedGrouping, Cause::SkewedInput],
    explanation: &[
        "A stage waits for a task that runs more than 3 times as long as the mean.",
        "If that task also read at least 3 times the median bytes or records, or twice among merged partitions, the data is skewed, \
         and the stage's operators say whether by a join, a grouping or an input split. Then \
         twice the median time is enough, since the outlier drags the mean up and a fixed cost \
         for each task hides the rest.",
        "On equal data the cause is unknown, unless the task was in the stage's first wave and \
         lost under 5 s: that is JVM warm-up, and no finding.",
        "The replay cuts the long tasks into pieces of the usual size.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let slowest = stage.stage.slowest.first()?;
    let (longest, median) = (slowest.task.metrics[Metric::RunTime], stage.median(Metric::RunTime)?);
    let slowdown = ratio(longest, median.max(1));
    if longest < SHORTEST_TAIL_MS || slowdown <= facts.thresholds.skew_ratio * WITH_SKEWED_DATA {
        return None;
    }
    let imbalance = Imbalance::of(stage, slowest)
        .filter(|imbalance| imbalance.factor * MOST_SLOWDOWN_PER_DATUM >= slowdown);
    let usual = stage.median(Measure::Duration)?;
    let draft = match imbalance {
        Some(Imbalance { cause, confidence, summary, evidence, bytes, median_bytes, .. }) => {
            // Skewed data must still be worked through by someone.
            let piece = usual
                .max(stage.stage.task_duration / stage.slots() / PIECES_A_SLOT)
                .min(longest / 2);
            Draft::new(cause, Symptom::LongTail, confidence, summary)
                .showing(evidence)
                .at(stage.operators().shuffle_join().or_else(|| {
                    stage.operators().find(&["Window", "Aggregate", "Pandas", "MapGroups", "Scan"])
                }))
                .fixed_by(fixes::for_skew(cause, stage, Some((bytes, median_bytes))))
                .cured_as(stage.edited(Edit::Split(piece)))
        }
        None if stage.ratios.skew_ratio <= facts.thresholds.skew_ratio
            || is_warm_up(stage, slowest, longest - median) =>
        {
            return None;
        }
        None => on_equal_data(stage, slowest, median)
            .cured_as(stage.edited(Edit::Cap(usual.saturating_mul(2)))),
    };
    let ratio = stage.evidence("skew ratio", stage.ratios.skew_ratio, Unit::Ratio);
    Some(Draft { chain: chain(stage, slowest, median), ..draft }.in_stage(stage).showing([ratio]))
}

fn is_warm_up(facts: &StageFacts, slowest: &Outlier, excess: i64) -> bool {
    let mut earlier =
        facts.stage.tasks.iter().filter(|task| task.executor == slowest.task.executor);
    excess < WARM_UP_MS && earlier.all(|task| task.finished > slowest.task.launched)
}

fn on_equal_data(facts: &StageFacts, slowest: &Outlier, median: i64) -> Draft {
    let executor = facts.run.executor(slowest.task.executor);
    let longest = human::duration(slowest.task.metrics[Metric::RunTime]);
    let summary = format!(
        "One task ran {longest} against a median of {}, and the data that it read does not explain that.",
        human::duration(median)
    );
    let compare = format!(
        "See whether the slowest tasks share a host (this one ran on {}): sparkwhy stages --stage {}. If they do not, compare the \
         operators' rows in sparkwhy plan, or take a thread dump while the task runs.",
        executor.host, facts.stage.key.id
    );
    Draft::new(Cause::Unknown, Symptom::LongTail, Confidence::Low, summary)
        .or(&[Cause::SlowHost, Cause::RowExplosion, Cause::SlowSource, Cause::SlowUdf])
        .fixed_by(advice([compare]))
}

fn chain(facts: &StageFacts, slowest: &Outlier, median: i64) -> Vec<Step> {
    let (task, executor) = (&slowest.task, facts.run.executor(slowest.task.executor));
    let (longest, spilled) = (task.metrics[Metric::RunTime], task.metrics[Metric::DiskSpilled]);
    let spill = if spilled > 0 {
        format!(", and spilled {}", human::bytes(spilled))
    } else {
        String::new()
    };
    let ran = format!(
        "Task {} of stage {} ran {} on executor {}, {} the median{spill}.",
        task.index,
        facts.reference(),
        human::duration(longest),
        executor.id,
        human::times(ratio(longest, median.max(1))),
    );
    let waited = format!(
        "The stage took {}; spread evenly over its slots, its work would take {}.",
        human::duration(facts.wall),
        human::duration(facts.stage.task_duration / facts.slots())
    );
    vec![
        Step {
            at: draft::timestamp(task.launched),
            text: ran,
            evidence: vec![draft::evidence(
                facts.run,
                slowest.position,
                "task run time",
                longest,
                Unit::Ms,
            )],
        },
        Step {
            at: draft::timestamp(task.finished),
            text: waited,
            evidence: vec![facts.evidence("stage duration", facts.wall, Unit::Ms)],
        },
    ]
}
