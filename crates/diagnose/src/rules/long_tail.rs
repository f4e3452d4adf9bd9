use sparkwhy_model::{Metric, Outlier};
use sparkwhy_report::{Cause, Confidence, Saving, Step, Symptom, Unit, human};

use super::Rule;
use crate::draft::{self, Draft, Harm, advice};
use crate::facts::{Imbalance, StageFacts, ratio};
use crate::fixes;

const SKEW_RATIO: f64 = 3.0;
/// How much longer a task can take for being the first to load classes and compile code.
const WARM_UP_MS: i64 = 5000;
/// A tail shorter than this is not worth the look at the stage's tasks.
const SHORTEST_TAIL_MS: i64 = 50;

pub(super) const RULE: Rule = Rule {
    id: "task-skew",
    causes: &[Cause::SkewedJoin, Cause::SkewedGrouping, Cause::SkewedInput],
    explanation: &[
        "A stage waits for a task that runs more than 3 times as long as the mean.",
        "If that task also read at least 3 times the median bytes or records, the data is skewed, and the stage's operators say \
         whether by a join, a grouping or an input split. In a stage of few tasks the outlier drags the mean up, so skewed data is \
         also reported at 3 times the mean of the other tasks.",
        "On equal data the cause is unknown, unless the task was in the stage's first wave and lost under 5 s: that is JVM \
         warm-up, and no finding.",
        "The saving is the time by which the stage outlasts an even spread of its work over the slots.",
    ],
    check: |facts| facts.stages.iter().filter_map(check).collect(),
};

fn check(facts: &StageFacts) -> Option<Draft> {
    let (stage, slowest) = (facts.stage, facts.stage.slowest.first()?);
    let longest = slowest.task.metrics[Metric::RunTime];
    let mean_of_others = stage
        .successful_run_time
        .saturating_sub(longest)
        .checked_div(i64::from(stage.counts.succeeded) - 1)?;
    let excess = longest.saturating_sub(mean_of_others);
    if ratio(longest, mean_of_others.max(1)) <= SKEW_RATIO || excess < SHORTEST_TAIL_MS {
        return None;
    }
    let imbalance = Imbalance::of(facts, slowest);
    let even_wall = facts.task_time() / facts.slots();
    // A long task that starts early and ends beside many short ones keeps nothing waiting.
    let tail = excess.min(facts.wall.saturating_sub(even_wall)).max(0);
    let harm = Harm::Time(Saving {
        wall_ms: (facts.wall_share * ratio(tail, facts.wall)) as i64,
        core_ms: 0,
    });
    let median = stage.tasks.median(Metric::RunTime)?;
    let mut draft = match imbalance {
        Some(Imbalance { cause, confidence, summary, evidence, bytes, median_bytes }) => {
            let fix = fixes::for_skew(cause, facts, Some((bytes, median_bytes)));
            Draft::new(cause, Symptom::LongTail, confidence, harm, summary)
                .showing(evidence)
                .fixed_by(fix)
        }
        None if facts.ratios.skew_ratio <= SKEW_RATIO || is_warm_up(facts, slowest, excess) => {
            return None;
        }
        None => on_equal_data(facts, slowest, median, harm),
    };
    draft.chain = chain(facts, slowest, median, tail);
    Some(draft.in_stage(facts).showing([facts.evidence(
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

fn on_equal_data(facts: &StageFacts, slowest: &Outlier, median: i64, harm: Harm) -> Draft {
    let executor = facts.run.executor(slowest.task.executor);
    let longest = human::duration(slowest.task.metrics[Metric::RunTime]);
    let summary = format!(
        "One task ran {longest} against a median of {}, though it read no more than the others.",
        human::duration(median)
    );
    let compare = format!(
        "See whether the slowest tasks share a host (this one ran on {}): sparkwhy stages --stage {}. If they do not, compare the \
         operators' rows in sparkwhy plan, or take a thread dump while the task runs.",
        executor.host, facts.stage.key.id
    );
    Draft::new(Cause::Unknown, Symptom::LongTail, Confidence::Low, harm, summary)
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
