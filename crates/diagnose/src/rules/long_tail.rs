use sparkwhy_model::{Metric, Outlier};
use sparkwhy_report::{Cause, Confidence, Saving, Step, Symptom, Unit, human};

use super::{Check, Rule};
use crate::draft::{self, Draft, Harm, advice};
use crate::facts::{Imbalance, StageFacts, ratio};
use crate::fixes;

const SKEW_RATIO: f64 = 3.0;
/// How much longer a task can take for being the first to load classes and compile code.
const WARM_UP_MS: i64 = 5000;
/// Spill makes time grow faster than data, but not by this much.
const MOST_SLOWDOWN_PER_DATUM: f64 = 20.0;
/// A tail shorter than this is not worth the look at the stage's tasks.
const SHORTEST_TAIL_MS: i64 = 50;

pub(super) const RULE: Rule = Rule {
    id: "task-skew",
    causes: &[Cause::SkewedJoin, Cause::SkewedGrouping, Cause::SkewedInput],
    explanation: &[
        "A stage waits for a task that runs more than 3 times as long as the mean.",
        "If that task also read at least 3 times the median bytes or records, the data is skewed, and the stage's operators say \
         whether by a join, a grouping or an input split. In a stage of few tasks the outlier drags the mean up, so skewed data is \
         also reported at 3 times the median.",
        "On equal data the cause is unknown, unless the task was in the stage's first wave and lost under 5 s: that is JVM \
         warm-up, and no finding.",
        "The saving is the time by which the stage outlasts an even spread of its work over the slots.",
    ],
    check: Check::Stage(check),
};

fn check(facts: &StageFacts) -> Option<Draft> {
    let (stage, slowest) = (facts.stage, facts.stage.slowest.first()?);
    let longest = slowest.task.metrics[Metric::RunTime];
    if longest < SHORTEST_TAIL_MS {
        return None;
    }
    let median = facts.median(Metric::RunTime)?;
    let (slowdown, excess) = (ratio(longest, median.max(1)), longest.saturating_sub(median));
    if slowdown <= SKEW_RATIO {
        return None;
    }
    let imbalance = Imbalance::of(facts, slowest)
        .filter(|imbalance| imbalance.factor * MOST_SLOWDOWN_PER_DATUM >= slowdown);
    // Skewed data must still be worked through by someone. On equal data the excess is waste.
    let waves = (i64::from(stage.counts.succeeded) + facts.slots() - 1) / facts.slots();
    let even_wall = if imbalance.is_some() {
        facts.task_time() / facts.slots()
    } else {
        median.saturating_mul(waves)
    };
    // A long task that starts early and ends beside many short ones keeps nothing waiting.
    let tail = excess.min(facts.wall.saturating_sub(even_wall)).max(0);
    let harm = Harm::Time(Saving {
        wall_ms: (facts.wall_share * ratio(tail, facts.wall)) as i64,
        core_ms: 0,
    });
    let mut draft = match imbalance {
        Some(Imbalance { cause, confidence, summary, evidence, bytes, median_bytes, .. }) => {
            let fix = fixes::for_skew(cause, facts, Some((bytes, median_bytes)));
            Draft::new(cause, Symptom::LongTail, confidence, summary)
                .showing(evidence)
                .fixed_by(fix)
        }
        None if facts.ratios.skew_ratio <= SKEW_RATIO || is_warm_up(facts, slowest, excess) => {
            return None;
        }
        None => on_equal_data(facts, slowest, median),
    };
    draft.chain = chain(facts, slowest, median, tail);
    Some(draft.in_stage(facts).costing(harm).showing([facts.evidence(
        "skew ratio",
        facts.ratios.skew_ratio,
        Unit::Ratio,
    )]))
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

fn chain(facts: &StageFacts, slowest: &Outlier, median: i64, tail: i64) -> Vec<Step> {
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
        "The stage took {}, about {} more than an even spread would.",
        human::duration(facts.wall),
        human::duration(tail)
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
