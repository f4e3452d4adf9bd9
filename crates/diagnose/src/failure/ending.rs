//! Whether the run failed, on whose word, and which errors may have ended it.

use sparkwhy_model::{Process, RecordKind, Run, TextLog};
use sparkwhy_report::{Cause, Outcome, OutcomeBasis, Side};

use super::recorded::STOPPED_CONTEXT;
use super::{Incident, Incidents, Origin};

pub(crate) struct Ending<'a> {
    pub outcome: Option<(Outcome, OutcomeBasis)>,
    /// Errors that no successful job followed, the likeliest to have ended the run first.
    pub leads: Vec<(Standing, &'a Incident<'a>)>,
    /// Failed jobs and queries after which the application went on.
    pub survived: Vec<&'a Incident<'a>>,
    driver_log: Option<&'a TextLog>,
}

/// How strongly an error's place says that it ended the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    FailedJob,
    /// Nothing in the driver caught it, or the cluster manager gives it as the reason.
    Uncaught,
    /// A query failed outside its tasks, or jobs were cancelled.
    FailedQuery,
    Error,
    /// A warning, or a trace at INFO.
    Remark,
}

impl<'a> Ending<'a> {
    pub fn of(run: &'a Run, incidents: &'a Incidents<'a>) -> Self {
        let driver_log = driver_log(run);
        let exit_status = run.launch.as_ref().and_then(|launch| launch.exit_status);
        let exit_code_says_failed =
            exit_status.or(run.application.exit_code).is_some_and(|code| code != 0);
        let (mut leads, mut survived) = (Vec::new(), Vec::new());
        for incident in incidents.iter() {
            match incident.origin {
                Origin::Job(failure) if failure.is_last => {
                    let ran_tasks = failure.stage.is_some() && !failure.is_cancellation();
                    leads.push((
                        if ran_tasks { Standing::FailedJob } else { Standing::FailedQuery },
                        incident,
                    ));
                }
                Origin::Job(failure) if !failure.is_cancellation() => survived.push(incident),
                Origin::Log(log, record) => leads
                    .extend(standing(incident, log, record).map(|standing| (standing, incident))),
                _ => {}
            }
        }
        // A handler that writes an audit row and then exits with an error has not survived the failure.
        if exit_code_says_failed
            && !leads.iter().any(|(standing, _)| *standing <= Standing::FailedQuery)
        {
            leads.extend(survived.pop().map(|last| (Standing::FailedJob, last)));
        }
        // The event log's account of a job comes first, as it is tied to stages and tasks. Jobs fail
        // in the wake of the first, but of the errors that a driver prints, it is the last that ends it.
        leads.sort_by_key(|(standing, incident)| {
            let latest =
                std::cmp::Reverse((*standing == Standing::Uncaught).then_some(incident.line));
            (
                *standing,
                is_cancellation(incident),
                !matches!(incident.origin, Origin::Job(_)),
                latest,
            )
        });

        let says_failed = |basis| {
            leads.iter().any(|(standing, incident)| match incident.origin {
                // A query's error that the driver's whole log does not end on was caught.
                Origin::Job(_) => {
                    basis == OutcomeBasis::EventLog
                        && (*standing == Standing::FailedJob
                            || is_cancellation(incident)
                            || driver_log.is_none_or(|log| log.milestones.stopped.is_none()))
                }
                _ => basis == OutcomeBasis::DriverLog && *standing <= Standing::FailedQuery,
            })
        };
        let final_status = run.logs.iter().rev().find_map(|log| log.milestones.final_status);
        let outcome = match (final_status, run.application.ended) {
            _ if exit_status == Some(0) => Some((Outcome::Succeeded, OutcomeBasis::ExitStatus)),
            _ if exit_status.is_some() => Some((Outcome::Failed, OutcomeBasis::ExitStatus)),
            (Some((true, _)), _) => Some((Outcome::Succeeded, OutcomeBasis::ClusterManager)),
            (Some((false, _)), _) => Some((Outcome::Failed, OutcomeBasis::ClusterManager)),
            _ if says_failed(OutcomeBasis::DriverLog) => {
                Some((Outcome::Failed, OutcomeBasis::DriverLog))
            }
            (_, Some(_)) if exit_code_says_failed || says_failed(OutcomeBasis::EventLog) => {
                Some((Outcome::Failed, OutcomeBasis::EventLog))
            }
            _ if driver_log.is_some_and(|log| log.milestones.stopped.is_some()) => {
                Some((Outcome::Succeeded, OutcomeBasis::DriverLog))
            }
            (_, Some(_)) => Some((Outcome::Succeeded, OutcomeBasis::EventLog)),
            _ if run.has_event_log() => Some((Outcome::Incomplete, OutcomeBasis::EventLog)),
            _ => driver_log.map(|_| (Outcome::Incomplete, OutcomeBasis::DriverLog)),
        };
        Self { outcome, leads, survived, driver_log }
    }

    /// An error of the driver's own, after work that succeeded and before an orderly stop.
    pub fn handled_last_error(&self) -> Option<&'a Incident<'a>> {
        let (_, lead) = self.leads.first().filter(|_| self.driver_ended_well())?;
        let is_orderly = |log: &TextLog| {
            log.milestones.shutdown_hook.is_none() && log.milestones.last_job_succeeded.is_some()
        };
        self.driver_log.is_some_and(is_orderly).then_some(*lead).filter(|lead| {
            lead.reading.side == Some(Side::Driver)
                && lead.reading.cause != Cause::Unknown
                && !lead.reading.is_memory()
        })
    }

    /// An event log alone cannot show that.
    pub fn driver_ended_well(&self) -> bool {
        matches!(
            self.outcome,
            Some((Outcome::Succeeded, OutcomeBasis::DriverLog | OutcomeBasis::ExitStatus))
        )
    }

    pub fn is(&self, outcome: Outcome) -> bool {
        self.outcome.is_some_and(|(actual, _)| actual == outcome)
    }
}

fn is_cancellation(incident: &Incident) -> bool {
    incident.reading.id() == "context-shut-down"
        || matches!(incident.origin, Origin::Job(failure) if failure.is_cancellation())
}

/// The driver's log, if it is there from its start.
pub(crate) fn driver_log(run: &Run) -> Option<&TextLog> {
    run.logs
        .iter()
        .map(|log| &**log)
        .rfind(|log| log.process == Process::Driver && log.milestones.started.is_some())
}

fn standing(
    incident: &Incident,
    log: &TextLog,
    record: &sparkwhy_model::LogRecord,
) -> Option<Standing> {
    let (milestones, in_executor) = (&log.milestones, matches!(log.process, Process::Executor(_)));
    if incident.reading.id() == "executor-released"
        || milestones.last_job_succeeded.is_some_and(|success| success.line > record.last.line)
    {
        return None;
    }
    let first = record.text.lines().next().unwrap_or_default();
    let is_printed = record.kind == RecordKind::Bare;
    // Python prints a handled error as it does a fatal one, but after a fatal one only the JVM's exit stops the context.
    let was_handled = milestones.shutdown_hook.is_none()
        && milestones.final_status.is_none()
        && milestones.stopping.is_some_and(|stop| stop.line > record.last.line);
    let from_python =
        incident.mentions(&["Traceback (most recent call last)", "Py4JJavaError"]) && !was_handled;
    let uncaught = is_printed && (first.starts_with("Exception in thread \"main\"") || from_python)
        || [
            "User class threw exception",
            "Error initializing SparkContext",
            "Final app status: FAILED",
        ]
        .iter()
        .any(|words| first.contains(words))
        || record.kind == RecordKind::PodStatus && milestones.final_status.is_some();
    let after_stop =
        !is_printed && milestones.stopping.is_some_and(|stop| stop.line < record.first.line);
    match () {
        () if in_executor && after_stop => None,
        () if in_executor => Some(if record.kind >= RecordKind::Error || is_printed {
            Standing::Error
        } else {
            Standing::Remark
        }),
        // If that mattered to the job's own code, it prints the error itself.
        () if after_stop
            && record.kind < RecordKind::Error
            && incident.mentions(&[STOPPED_CONTEXT]) =>
        {
            None
        }
        () if incident.mentions(&["Job aborted due to stage failure"]) => Some(Standing::FailedJob),
        () if uncaught => Some(Standing::Uncaught),
        () if !incident.mentions(&["tream"])
            && (incident.mentions(&["cancelled because SparkContext was shut down"])
                || cancels_a_users_group(&record.text)) =>
        {
            Some(Standing::FailedQuery)
        }
        // Stopping a context interrupts threads and closes connections, and each complains.
        () if after_stop
            && !incident.reading.is_memory()
            && incident.reading.cause != Cause::Cancelled =>
        {
            None
        }
        () if record.kind >= RecordKind::Error || is_printed => Some(Standing::Error),
        () => Some(Standing::Remark),
    }
}

/// Spark names the groups of its streams and broadcasts with a UUID, and cancels them as a matter of course.
fn cancels_a_users_group(text: &str) -> bool {
    let is_uuid = |group: &str| group.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    text.split_once("cancelled part of cancelled job group")
        .is_some_and(|(_, rest)| !rest.split_whitespace().next().is_some_and(is_uuid))
}
