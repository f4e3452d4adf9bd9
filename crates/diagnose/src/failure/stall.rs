//! Work that was unfinished when the context stopped or the log ended: why did it not finish?

use sparkwhy_model::{Metric, StageStatus};
use sparkwhy_report::{Cause, Confidence, Retry, Side, Step, Symptom, Unit, human};

use super::ending::driver_log;
use super::python_line::PythonLine;
use super::{Incident, Origin, Standing, loss, memory, sampled};
use crate::draft::{self, Draft, advice};

use crate::facts::{Facts, StageFacts, threads};

/// Below these, a wait may be ordinary.
const SHORTEST_STALL_MS: i64 = 5000;
/// While a job runs, its executors may yet come.
const PATIENCE_MS: i64 = 60_000;
const TIMES_THE_MEDIAN: i64 = 10;
const TIMES_THE_LONGEST: i64 = 3;

pub(super) fn context_stopped(facts: &Facts, incident: &Incident) -> Draft {
    // Spark stops the context itself when one of its own threads runs out of heap.
    let in_driver = facts
        .incidents
        .iter()
        .find(|other| other.reading.is_memory() && other.reading.side != Some(Side::Executor));
    let explained = in_driver
        .map(|memory| super::explain(facts, memory))
        .or_else(|| memory::driver_stood_still(facts, incident))
        .or_else(|| unfinished_work(facts, Some(incident)));
    if let Some(draft) = explained {
        return draft;
    }
    let by_hook = driver_log(facts.run).filter(|log| {
        log.milestones.shutdown_hook.is_some()
            || log.records.iter().any(|record| record.text.contains("RECEIVED SIGNAL"))
    });
    let threw = facts.ending.leads.iter().any(|(standing, lead)| {
        *standing == Standing::Uncaught && lead.reading.cause != Cause::Unknown
    });
    match by_hook.filter(|_| !threw) {
        Some(_) => {
            let last_finish = facts.stages.iter().filter_map(|stage| stage.stage.last_finish).max();
            let progressed = last_finish
                .zip(incident.at)
                .is_some_and(|(finish, stop)| stop.saturating_sub(finish) < SHORTEST_STALL_MS);
            let summary =
                "The driver was told to exit in the middle of a job, with no error before that."
                    .to_owned();
            let draft = incident.draft().blame(
                Cause::Cancelled,
                if progressed { Confidence::High } else { Confidence::Medium },
                Retry::Helps,
                summary,
            );
            draft.or(if progressed { &[] } else { &[Cause::StuckTask] }).fixed_by(advice([
                "See who sent the signal: a scheduler's timeout, a deleted pod, or Ctrl-C.",
            ]))
        }
        None => incident.draft(),
    }
}

/// A broadcast's clock also runs while its job waits for executors.
pub(super) fn broadcast_timed_out(facts: &Facts, incident: &Incident) -> Draft {
    let tasks_ran = facts.stages.last().map(|last| last.stage.counts.started > 0);
    let starved = |waiting: &&Incident| {
        waiting.reading.cause == Cause::NoResources
            && matches!(waiting.origin, Origin::Log(log, _) if !log.milestones.job_made_progress)
    };
    match facts.incidents.iter().rfind(starved).filter(|_| tasks_ran != Some(true)) {
        Some(waiting) => waiting
            .draft()
            .or(&[Cause::BroadcastTooLarge])
            .then(waiting.step("The job waited for executors.".into()))
            .then(incident.step("The broadcast timed out meanwhile.".into())),
        None if tasks_ran == Some(true) => {
            Draft { confidence: Confidence::High, ..incident.draft() }
        }
        None => incident.draft(),
    }
}

/// `None` when the work was simply in progress.
pub(crate) fn unfinished_work(facts: &Facts, stop: Option<&Incident>) -> Option<Draft> {
    // Until it ends, its tasks are the matter of the rule `overdue-task`.
    let is_running = facts.run.live.is_running;
    if let Some(deadlock) = threads::deadlock(facts.run).filter(|_| !is_running) {
        return Some(deadlock);
    }
    let is_open = |stage: &&StageFacts| {
        stage.stage.status == StageStatus::Active
            || stage.stage.failure.as_ref().is_some_and(|reason| reason.contains("was shut down"))
    };
    let open = facts.stages.iter().rfind(is_open);
    let tasks_ran = match open {
        Some(stage) => stage.stage.counts.started > 0,
        None => driver_log(facts.run)
            .is_none_or(|log| facts.run.has_event_log() || log.milestones.job_made_progress),
    };
    if is_running {
        let waited = facts.run.now() - open?.stage.submitted.max(open?.stage.last_finish)?;
        return (facts.run.running_tasks.is_empty() && waited >= PATIENCE_MS)
            .then(|| never_started(facts, open, stop))?;
    }
    if !tasks_ran {
        return never_started(facts, open, stop);
    }
    match open {
        Some(stage) => stuck(facts, stage).or_else(|| never_ended(stage)),
        None => stuck_by_logs(facts),
    }
}

/// Without an event log: no task ended for long before the stop, and a dump shows one waiting.
fn stuck_by_logs(facts: &Facts) -> Option<Draft> {
    let milestones = &driver_log(facts.run).filter(|_| !facts.run.has_event_log())?.milestones;
    let was_in_a_job = milestones.last_job_started > milestones.last_job_succeeded;
    let waiting = threads::waiting_task(facts.run).filter(|_| was_in_a_job)?;
    Some(Draft { confidence: Confidence::Medium, ..waiting }.or(&[Cause::Cancelled]))
}

fn never_started(
    facts: &Facts,
    stage: Option<&StageFacts>,
    stop: Option<&Incident>,
) -> Option<Draft> {
    let waiting =
        facts.incidents.iter().rfind(|incident| incident.reading.cause == Cause::NoResources);
    let last = stop.or_else(|| facts.incidents.iter().next_back());
    if let Some(draft) = last
        .and_then(|last| loss::behind(facts, last, None))
        .filter(|draft| draft.cause != Cause::ExecutorsReleasedEarly)
    {
        return Some(draft);
    }
    // Executors that were granted and could not be launched leave the same wait behind.
    let is_obstacle = |(standing, lead): &&(Standing, &Incident)| {
        *standing == Standing::Error
            && ![Cause::Unknown, Cause::NoResources].contains(&lead.reading.cause)
    };
    if let Some((waiting, (_, obstacle))) = waiting.zip(facts.ending.leads.iter().find(is_obstacle))
    {
        return Some(
            obstacle
                .draft()
                .then(obstacle.step("Executors could not start.".into()))
                .then(waiting.step("The job waited for them.".into())),
        );
    }
    let waited = stage.and_then(|stage| {
        Some(
            facts
                .run
                .application
                .span?
                .1
                .saturating_sub(stage.stage.submitted.max(stage.stage.last_finish)?),
        )
    });
    // Spark does not flush a task's start, so a log that is still open can hide running tasks.
    let had_none = facts
        .run
        .executors
        .iter()
        .all(|executor| executor.cores == 0 || executor.removal.is_some());
    let draft = match (waiting, waited.filter(|waited| had_none && *waited >= SHORTEST_STALL_MS)) {
        (Some(waiting), _) => Draft {
            confidence: if had_none { Confidence::High } else { Confidence::Medium },
            ..waiting.draft()
        },
        (None, Some(waited)) => {
            let summary = format!(
                "The stage waited {} and no executor was granted.",
                human::duration(waited)
            );
            let steps = [
                "Compare spark.executor.memory and spark.executor.cores with what one worker or the queue has free.",
            ];
            Draft::new(Cause::NoResources, Symptom::Stalled, Confidence::Medium, summary)
                .fixed_by(advice(steps))
        }
        _ => return None,
    };
    Some(Draft { side: Some(Side::Driver), ..draft })
}

/// With no sibling to say what is usual, only the dumps of a capture show that the tasks went nowhere.
fn never_ended(stage: &StageFacts) -> Option<Draft> {
    let running = stage
        .run
        .running_tasks
        .iter()
        .filter(|(_, task)| task.stage == stage.stage.key && stage.tasks() == 0);
    let (id, _) = running.min_by_key(|(id, _)| **id)?;
    let draft = sampled::unended(stage, *id)?.or(&[Cause::Cancelled]).in_stage(stage);
    Some(Draft { confidence: Confidence::Medium, ..draft })
}

fn stuck(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (run, key) = (facts.run, stage.stage.key);
    let (id, task) = run
        .running_tasks
        .iter()
        .filter(|(_, task)| task.stage == key)
        .min_by_key(|(id, task)| (task.launched, **id))?;
    let now = run.application.span?.1;
    let running = now.saturating_sub(task.launched);
    let longest_sibling = stage.stage.slowest.first()?.task.metrics[Metric::RunTime];
    let quiet = now.saturating_sub(stage.stage.last_finish?);
    if quiet < SHORTEST_STALL_MS
        || running < longest_sibling.saturating_mul(TIMES_THE_LONGEST)
        || running < stage.median(Metric::RunTime)?.saturating_mul(TIMES_THE_MEDIAN)
    {
        return None;
    }
    let summary = format!(
        "Task {} of stage {} had run for {} without ending; the longest of the {} that ended took {}.",
        task.index,
        key.id,
        human::duration(running),
        human::count(stage.stage.counts.succeeded),
        human::duration(longest_sibling),
    );
    // A task that has not ended has no metrics, but what its siblings left unread is its share.

    let draft = match memory::skew_of_unfinished(stage) {
        Some(skew) => Draft { symptom: Symptom::Stalled, confidence: Confidence::Medium, ..skew }
            .or(&[Cause::StuckTask]),
        None if let Some(sampled) = sampled::unended(stage, *id) => sampled,
        None if let Some(waiting) = threads::waiting_task(run) => {
            Draft { confidence: Confidence::High, ..waiting }
        }
        None if let Some(line) = PythonLine::of(run, *id) => line.added_to(
            Draft::new(Cause::StuckTask, Symptom::Stalled, Confidence::Medium, summary.clone())
                .or(&[Cause::SlowUdf, Cause::SlowSource]),
        ),
        None => {
            let executor = &run.executor(task.executor).id;
            let steps = [format!(
                "Take a thread dump of executor {executor} (jstack, or the UI's Executors page) while it hangs, and diagnose again with it."
            )];
            Draft::new(Cause::StuckTask, Symptom::Stalled, Confidence::Medium, summary.clone())
                .or(&[Cause::SlowSource, Cause::RowExplosion])
                .fixed_by(advice(steps))
        }
    };
    let evidence =
        vec![stage.evidence(&format!("running time of task id {id}"), running, Unit::Ms)];
    Some(draft.in_stage(stage).then(Step {
        at: draft::timestamp(task.launched),
        text: summary,
        evidence,
    }))
}
