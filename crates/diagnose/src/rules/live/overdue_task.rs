use sparkwhy_model::{Executor, Measure};
use sparkwhy_report::{Cause, Confidence, Severity, Symptom, Unit, human};

use crate::draft::{Draft, Harm};
use crate::facts::samples::Samples;
use crate::facts::{Facts, StageFacts, skew_kind, threads};
use crate::failure::sampled;
use crate::fixes;
use crate::rules::{Check, Depth, Rule};
use crate::running::{Overdue, overdue_tasks};

const MOST_EXAMINED: usize = 200;
const SAMPLED_MS: i64 = 15_000;
const SKEWED_MS: i64 = 30_000;
const LONG_MS: i64 = 60_000;
/// A store can take this long over its first row.
const FIRST_WAIT_MS: i64 = 300_000;
const TIMES_THE_ROWS: i64 = 3;
const ENDLESS: &[&str] = &["ReceiverSupervisor", "streaming.continuous."];

pub(crate) const RULE: Rule = Rule {
    id: "overdue-task",
    causes: &[
        Cause::StuckTask,
        Cause::SlowUdf,
        Cause::SkewedJoin,
        Cause::SkewedGrouping,
        Cause::SkewedInput,
    ],
    explanation: &[
        "In a job that `watch` follows, a task has run for 10 s and three times as long as any sibling did.",
        "A deadlock in its thread dumps is named at once. From 15 s, so is the function of the job's own that the dumps \
         agree on, or from 60 s if it still reads rows. A task that has read three times any sibling's rows is skew, from 30 s. With no dump and no sign of \
         progress, it is stuck from 60 s.",
        "Until half of the siblings have ended, nothing says how long is usual. Then a task counts only if two heartbeats showed no \
         new rows, and a wait only from five minutes.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let mut overdue = overdue_tasks(facts.run);
    if overdue.is_empty() {
        return Vec::new();
    }
    let mut samples = Samples::of_each_task(facts.run);
    overdue.sort_by_key(|one| !samples.contains_key(&one.id));
    let examine = |one: &Overdue| {
        let stage = facts.stage(one.task.stage)?;
        let samples = samples.remove(&one.id).unwrap_or_default();
        let deadlock = samples.deadlocked_in().and_then(threads::deadlock_in);
        let is_deadlocked = deadlock.is_some();
        // A stream's receivers are tasks that never end.
        let is_endless = ENDLESS.iter().any(|class| samples.mention(class));
        let draft = deadlock.or_else(|| explain(stage, one, &samples).filter(|_| !is_endless))?;
        let running =
            stage.evidence(&format!("running time of task id {}", one.id), one.running, Unit::Ms);
        let is_sure =
            draft.confidence == Confidence::High && (is_deadlocked || one.running >= LONG_MS);
        let severity = if is_sure { Severity::Critical } else { Severity::Warning };
        Some(draft.showing([running]).in_stage(stage).costing(Harm::Stated(severity)))
    };
    let mut drafts: Vec<_> = overdue.iter().take(MOST_EXAMINED).filter_map(examine).collect();
    // The tasks of one deadlock, or on one silent executor, are one fault.
    drafts.sort_by_cached_key(Draft::fingerprint);
    drafts.dedup_by_key(|draft| draft.fingerprint());
    drafts
}

fn explain(stage: &StageFacts, overdue: &Overdue, samples: &Samples) -> Option<Draft> {
    let (run, executor) = (stage.run, stage.run.executor(overdue.task.executor));

    let (interval, silence) = (run.heartbeat_interval(), run.silence_of(executor));
    if silence > interval * 3 / 2 {
        return (silence >= interval * 5 / 2).then(|| silent(executor, silence));
    }
    let siblings = overdue.longest_sibling.map(|longest| {
        format!(
            "; the longest of the {} that ended took {}",
            human::count(stage.tasks()),
            human::duration(longest)
        )
    });
    let situation = format!(
        "Task {} of stage {} has run for {} on executor {}{}.",
        overdue.task.index,
        stage.reference(),
        human::duration(overdue.running),
        executor.id,
        siblings.unwrap_or_default()
    );
    let progress = run.live.progress.get(&overdue.id).copied().unwrap_or_default();
    let (rows, most_rows) = (progress.metrics.records_read(), stage.largest(Measure::RecordsRead));
    let has_siblings = overdue.longest_sibling.is_some();
    if has_siblings
        && rows > most_rows.saturating_mul(TIMES_THE_ROWS)
        && progress.advanced.is_some()
    {
        return (overdue.running >= SKEWED_MS)
            .then(|| skewed(stage, &situation, rows, most_rows, samples));
    }
    // A new executor's first heartbeat comes up to one interval late.
    let reporting = overdue
        .task
        .launched
        .max(executor.added.unwrap_or(0) + interval)
        .max(run.live.heard_since.unwrap_or(0));
    let is_still = run.now() - progress.advanced.unwrap_or(reporting) > interval * 11 / 5;
    let is_advancing = progress.advanced.is_some() && !is_still;
    if overdue.running < if is_advancing { LONG_MS } else { SAMPLED_MS }
        || !has_siblings && !is_still
    {
        return None;
    }
    let may_wait = !has_siblings && overdue.running < FIRST_WAIT_MS;
    let is_udf = samples.mention("sql.execution.python");
    let draft = sampled::in_own_code(samples, &situation)
        .or_else(|| {
            sampled::in_python(stage, overdue.id, samples, &situation)
                .filter(|_| is_udf || !may_wait)
        })
        .or_else(|| {
            sampled::in_a_library(samples, &situation)
                .filter(|_| is_still && !samples.wait_for_python())
        });
    match draft {
        Some(draft) if may_wait && draft.cause == Cause::StuckTask => None,
        Some(draft) if is_advancing && draft.cause == Cause::StuckTask => Some(Draft {
            cause: Cause::SlowSource,
            confidence: Confidence::Medium,
            alternatives: vec![Cause::SlowUdf],
            ..draft
        }),
        Some(draft) if has_siblings && !is_advancing => Some(draft),
        Some(draft) => Some(Draft { confidence: Confidence::Medium, ..draft }),
        None => (has_siblings && is_still && overdue.running >= LONG_MS).then(|| {
            Draft::new(
                Cause::StuckTask,
                Symptom::Stalled,
                Confidence::Low,
                format!("{situation} It reports no new rows."),
            )
            .or(&[Cause::SlowUdf, Cause::SlowSource, Cause::RowExplosion])
            .advising([format!(
                "Read executor {}'s thread dumps, which show where it is.",
                executor.id
            )])
        }),
    }
}

fn silent(executor: &Executor, silence: i64) -> Draft {
    let summary = format!(
        "Executor {} on {} holds tasks, and nothing has come from it for {}.",
        executor.id,
        executor.host,
        human::duration(silence)
    );
    let draft = Draft::new(Cause::Unknown, Symptom::HeartbeatTimeout, Confidence::Low, summary)
        .or(&[Cause::HeapTooSmall, Cause::SlowHost, Cause::Network])
        .advising(["See on its host whether the process is collecting garbage, stopped or cut off. Spark gives it up after spark.network.timeout, and runs its tasks elsewhere."]);
    Draft { identity: format!("silence of {}", executor.id), ..draft }
}

fn skewed(
    stage: &StageFacts,
    situation: &str,
    rows: i64,
    most_rows: i64,
    samples: &Samples,
) -> Draft {
    let (cause, piece) = skew_kind(stage, !stage.stage.parents.is_empty());
    let summary = format!(
        "{situation} {piece} has given it {} so far; no sibling read more than {}.",
        human::counted(rows, "row"),
        human::count(most_rows)
    );
    let draft = Draft::new(cause, Symptom::LongTail, Confidence::Medium, summary)
        .fixed_by(fixes::for_skew(cause, stage, None));
    Draft {
        location: samples.in_own_code().and_then(|sighting| sighting.frame.location()),
        ..draft
    }
}
