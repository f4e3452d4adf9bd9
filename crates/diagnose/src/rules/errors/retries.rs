use sparkwhy_model::{Stage, StageStatus};
use sparkwhy_report::{Confidence, Unit, human};
use sparkwhy_simulate::Edit;

use crate::draft::{Draft, Harm};
use crate::facts::{Facts, StageFacts};
use crate::failure::{self, Origin};
use crate::rules::{Check, Depth, Rule};

const STAGES_READ: usize = 20;

pub(crate) const RULE: Rule = Rule {
    id: "retried-failures",
    causes: &[],
    explanation: &[
        "Tasks or stages failed, and then passed on a retry.",
        "The cause is found as for a failed job. The cost is the time of the failed attempts, and of finished work that was lost with \
         an executor and done again. A failure that cost little is still reported, as information.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let recovered = |stage: &&StageFacts| {
        stage.stage.counts.failed > 0
            && facts
                .run
                .attempts_of(stage.stage.key.id)
                .next_back()
                .is_some_and(|last| last.status == StageStatus::Complete)
    };
    // After a fatal failure, the retries before it belong to its chain.
    let ended_badly =
        facts.ending.leads.iter().any(|(_, lead)| matches!(lead.origin, Origin::Job(_)));
    let mut stages: Vec<_> = facts
        .stages
        .iter()
        .filter(recovered)
        .filter(|_| !ended_badly)
        .map(|stage| (wasted(stage), stage))
        .collect();
    stages.sort_by_key(|(wasted, _)| std::cmp::Reverse(*wasted));
    stages
        .into_iter()
        .take(STAGES_READ)
        .filter_map(|(wasted, stage)| explain(facts, stage, wasted))
        .collect()
}

fn wasted(facts: &StageFacts) -> i64 {
    let stage = facts.stage;
    let failed = stage.wasted_duration;
    let redone_here = (stage.successful_run_time / i64::from(stage.counts.succeeded.max(1)))
        .saturating_mul(stage.counts.resubmitted.into());
    reruns(facts)
        .map(|rerun| rerun.successful_run_time)
        .fold(failed.saturating_add(redone_here), i64::saturating_add)
}

/// A fetch failure sends Spark back to the stages before, whose reruns start while this attempt is over.
fn reruns<'a>(facts: &StageFacts<'a>) -> impl Iterator<Item = &'a Stage> {
    let (run, stage) = (facts.run, facts.stage);
    let until = run
        .attempts_of(stage.key.id)
        .find(|later| later.key > stage.key)
        .and_then(|next| next.submitted);
    let job = stage.job.and_then(|id| run.jobs.get(&id)).filter(|_| until.is_some());
    let of_job = job.into_iter().flat_map(|job| &job.stage_ids).flat_map(|id| run.attempts_of(*id));
    of_job.filter(move |other| {
        other.key.id != stage.key.id
            && other.submitted > stage.submitted
            && other.submitted <= until
    })
}

fn explain(facts: &Facts, stage: &StageFacts, core_ms: i64) -> Option<Draft> {
    let first = facts.incidents.iter().find(|incident| {
        matches!(incident.origin, Origin::Task(_)) && incident.stage == Some(stage.stage.key)
    })?;
    let draft = failure::explain(facts, first);
    let failed = stage.stage.counts.failed;
    let text = format!(
        "{} of stage {} failed and passed on a retry, which cost {} of task time.",
        human::counted(failed, "task"),
        stage.stage.key.id,
        human::duration(core_ms)
    );
    let summary = format!("{} {text}", draft.summary.trim_end_matches('.').to_owned() + ".");
    let mut change = stage.edited(Edit::NoFailures);
    change.stages.extend(reruns(stage).map(|rerun| (rerun.key, Edit::Scale(0.0))));
    // What passes on a retry is seldom the plain bug that its error suggests.
    let draft = Draft { summary, confidence: draft.confidence.min(Confidence::Medium), ..draft };
    Some(
        draft
            .showing([stage.evidence("failed tasks", failed, Unit::Count)])
            .then(first.step(text))
            .in_stage(stage)
            .cured_as(change)
            .costing(Harm::Retries),
    )
}
