use sparkwhy_model::{StageStatus, TaskStatus};
use sparkwhy_report::{Confidence, Saving, Unit, human};

use super::{Check, Rule};
use crate::draft::{Draft, Harm};
use crate::facts::{Facts, StageFacts};
use crate::failure::{self, Origin};

const STAGES_READ: usize = 20;

pub(super) const RULE: Rule = Rule {
    id: "retried-failures",
    causes: &[],
    explanation: &[
        "Tasks or stages failed, and then passed on a retry.",
        "The cause is found as for a failed job. The cost is the time of the failed attempts, and of finished work that was lost with \
         an executor and done again. A failure that cost little is still reported, as information.",
    ],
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
    let (run, stage) = (facts.run, facts.stage);
    let failed = stage
        .tasks
        .iter()
        .filter(|task| task.status == TaskStatus::Failed)
        .map(|task| task.duration())
        .fold(0, i64::saturating_add);
    let redone_here = (stage.successful_run_time / i64::from(stage.counts.succeeded.max(1)))
        .saturating_mul(stage.counts.resubmitted.into());
    // A fetch failure sends Spark back to the stages before, whose reruns start while this attempt is over.
    let until = run
        .attempts_of(stage.key.id)
        .find(|later| later.key > stage.key)
        .and_then(|next| next.submitted);
    let reruns = run.stages.values().filter(|other| {
        other.job == stage.job
            && other.key.id != stage.key.id
            && other.submitted > stage.submitted
            && other.submitted <= until
    });
    reruns
        .map(|rerun| rerun.successful_run_time)
        .fold(failed.saturating_add(redone_here), i64::saturating_add)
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
    let saving = Saving { wall_ms: core_ms / stage.slots(), core_ms };
    // What passes on a retry is seldom the plain bug that its error suggests.
    let draft = Draft { summary, confidence: draft.confidence.min(Confidence::Medium), ..draft };
    Some(
        draft
            .showing([stage.evidence("failed tasks", failed, Unit::Count)])
            .then(first.step(text))
            .in_stage(stage)
            .costing(Harm::Retries(saving)),
    )
}
