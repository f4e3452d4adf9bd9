use sparkwhy_report::{Cause, Confidence, Outcome, Retry, Side, Step, Symptom, Unit, human};

use super::Rule;
use crate::draft::{self, Draft, Harm, advice};
use crate::facts::Facts;
use crate::failure::{Failure, Reading};

/// A notebook can fail thousands of times; the latest failures are the ones that its user remembers.
const SURVIVED_READ: usize = 200;

pub(super) const RULE: Rule = Rule {
    id: "failed-job",
    causes: &[Cause::UserException],
    explanation: &[
        "A job, query or stream failed.",
        "The rule reads past Spark's wrappers to the deepest error and looks it up among the signatures. One that matches none, and \
         was thrown from the job's own code, is a user exception. Jobs that Spark cancelled after the failure are consequences.",
        "A failure that no successful job follows ended the application, and is critical. One that the application survived is a \
         warning.",
    ],
    check,
};

fn check(facts: &Facts) -> Vec<Draft> {
    let ending = &facts.ending;
    let last = ending.last_word.iter().map(|failure| explain(facts, failure, true));
    let survived = ending
        .survived
        .iter()
        .rev()
        .take(SURVIVED_READ)
        .map(|failure| explain(facts, failure, false));
    last.chain(unexplained_exit(facts)).chain(survived).collect()
}

fn explain(facts: &Facts, failure: &Failure, fatal: bool) -> Draft {
    let mut reading = Reading::of(failure.text, facts.signatures);
    reading.side = if failure.task.is_some() {
        Some(Side::Executor)
    } else {
        reading.side.or(Some(Side::Driver))
    };
    let mut draft =
        reading.draft(if fatal { Harm::Fatal(reading.retry()) } else { Harm::FailedJob });
    let quote = |position| {
        vec![draft::evidence(facts.run, position, "error", reading.error.as_str(), Unit::Text)]
    };
    if let (Some(stage), Some(last)) = (failure.stage, failure.task) {
        let (task, executor) = (&last.attempt.task, facts.run.executor(last.attempt.task.executor));
        let tries =
            stage.failures.iter().filter(|other| other.attempt.task.index == task.index).count()
                as u64;
        let text = format!(
            "Task {} of stage {} failed {}, on executor {}.",
            task.index,
            stage.key.id,
            human::counted(tries, "time"),
            executor.id,
        );
        draft.chain.push(Step {
            at: draft::timestamp(task.finished),
            text,
            evidence: quote(last.attempt.position),
        });
    }
    let text = format!(
        "{} failed, and {}.",
        failure.subject,
        if fatal { "no job succeeded after it" } else { "the application went on" }
    );
    draft.chain.push(Step {
        at: failure.at.and_then(draft::timestamp),
        text,
        evidence: quote(failure.position),
    });
    draft.evidence = draft.chain[0].evidence.clone();
    draft.sql_execution = failure.sql_execution;
    match failure.stage.and_then(|stage| facts.stage(stage.key)) {
        Some(stage) => draft.in_stage(stage),
        None => draft,
    }
}

fn unexplained_exit(facts: &Facts) -> Option<Draft> {
    let failed = matches!(facts.ending.outcome, Some((Outcome::Failed, _)))
        && facts.ending.last_word.is_none();
    let code = facts.run.application.exit_code.filter(|_| failed)?;
    let summary = format!("The driver ended with exit code {code}, and no job failed.");
    let draft = Draft::new(
        Cause::Unknown,
        Symptom::DriverException,
        Confidence::Low,
        Harm::Fatal(Retry::Unknown),
        summary,
    );
    Some(draft.fixed_by(advice(["The reason is in the driver log."])))
}
