//! A task that does not end, by the thread dumps that were taken of it.

use sparkwhy_report::{Cause, Confidence, Symptom, human};

use super::python_line::{self, PythonLine};
use crate::draft::Draft;
use crate::facts::samples::{Samples, Sighting};
use crate::facts::threads::Doing;
use crate::facts::{StageFacts, without_expression_ids};

/// Of a run that is over, or out of sight.
pub(super) fn unended(stage: &StageFacts, id: i64) -> Option<Draft> {
    let (run, samples) = (stage.run, Samples::of_each_task(stage.run).remove(&id)?);
    let situation = format!(
        "Task {} of stage {} was still running when last seen.",
        run.running_tasks.get(&id)?.index,
        stage.reference()
    );
    let draft =
        in_own_code(&samples, &situation).or_else(|| in_python(stage, id, &samples, &situation))?;
    // A UI can close a moment after the task's end.
    Some(if run.live.is_polled { Draft { confidence: Confidence::Medium, ..draft } } else { draft })
}

pub(crate) fn in_own_code(samples: &Samples, situation: &str) -> Option<Draft> {
    Some(sighted(samples.in_own_code()?, samples, situation))
}

/// Computing inside Spark is what a large task does, so only a wait counts.
pub(crate) fn in_a_library(samples: &Samples, situation: &str) -> Option<Draft> {
    let sighting = samples.anywhere().filter(|sighting| sighting.doing != Doing::Computing)?;
    Some(Draft {
        confidence: Confidence::Medium,
        location: None,
        ..sighted(sighting, samples, situation)
    })
}

fn sighted(
    Sighting { frame, doing, count, evidence }: Sighting,
    samples: &Samples,
    situation: &str,
) -> Draft {
    let summary = format!(
        "{situation} In {count} of {} it is {} in {}.",
        human::counted(samples.len() as u64, "thread dump"),
        doing.verb(),
        frame.method
    );
    let (cause, other, step) = match doing {
        Doing::Computing => (
            Cause::SlowUdf,
            Cause::StuckTask,
            Some(
                "Look there for a loop that some input never leaves, or a pattern that backtracks.",
            ),
        ),
        Doing::WaitingOnIo | Doing::Blocked => (Cause::StuckTask, Cause::SlowSource, None),
    };
    let draft = Draft::new(cause, Symptom::Stalled, Confidence::High, summary)
        .or(&[other])
        .showing([evidence])
        .advising(step.into_iter().chain([doing.remedy()]));
    Draft { location: frame.location(), identity: frame.method.to_owned(), ..draft }
}

pub(crate) fn in_python(
    stage: &StageFacts,
    task: i64,
    samples: &Samples,
    situation: &str,
) -> Option<Draft> {
    let evidence = samples.anywhere().filter(|_| samples.wait_for_python())?.evidence;
    // No task may have ended yet to tie the plan's operators to the stage.
    let of_query = stage.run.sql_of(stage.stage).into_iter().flat_map(|sql| &sql.plan.nodes);
    let mut calls = of_query.filter(|node| {
        ["EvalPython", "InPandas", "InArrow"].iter().any(|word| node.name.contains(word))
    });
    let only = calls.next().filter(|_| calls.next().is_none());
    let operator = stage.operators().python().map(|node| node.label());
    let summary = format!(
        "{situation} In each of {} it waits for its Python function.",
        human::counted(samples.len() as u64, "thread dump")
    );
    let draft = Draft::new(Cause::SlowUdf, Symptom::Stalled, Confidence::Medium, summary)
        .or(&[Cause::StuckTask, Cause::SlowSource])
        .showing([evidence]);
    let draft = match PythonLine::of(stage.run, task) {
        Some(line) => line.added_to(draft),
        None => draft.advising([python_line::how_to_find(stage)]),
    };
    let described =
        || only.map(|node| human::excerpt(&without_expression_ids(&node.description), 200));
    Some(Draft { operator: operator.or_else(described), ..draft })
}
