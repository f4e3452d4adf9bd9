//! A Python worker that died without an exception.

use sparkwhy_model::{Metric, Process, TaskFailure};
use sparkwhy_report::{Cause, Confidence, Retry, Symptom};

use crate::draft::Draft;
use crate::facts::Facts;
use crate::failure::{Incident, Origin};

const SOONEST_OUT_OF_MEMORY_MS: i64 = 1000;

/// The JVM sees only that the worker's socket closed. Its stderr goes to the executor's log.
pub(super) fn explain(facts: &Facts, incident: &Incident) -> Draft {
    let from_worker = |other: &&Incident| {
        let in_executor_log = matches!(other.origin, Origin::Log(log, _) if matches!(log.process, Process::Executor(_)));
        matches!(other.reading.cause, Cause::NativeCrash | Cause::OverheadTooSmall)
            || in_executor_log && other.reading.cause == Cause::MissingDependency
    };
    if let Some(told) = facts.incidents.iter().find(from_worker) {
        return Draft { symptom: Symptom::PythonWorkerCrash, ..told.draft() }
            .then(incident.step("The Python worker died.".into()));
    }
    let failures = || facts.run.stages.get(&incident.stage?).map(|stage| &stage.failures);
    let is_instant = |failure: &TaskFailure| {
        failure.attempt.task.metrics[Metric::RunTime] < SOONEST_OUT_OF_MEMORY_MS
    };
    let crashes_at_once = failures().is_some_and(|failures| {
        failures.iter().filter(|failure| failure.attempt.task.attempt > 0).any(is_instant)
    });
    match facts.run.settings.stated("spark.executor.pyspark.memory") {
        None if crashes_at_once => {
            let summary = "A Python worker dies without an exception on every try of the same task, too soon to have run out of memory.".to_owned();
            incident
                .draft()
                .blame(Cause::NativeCrash, Confidence::Medium, Retry::Futile, summary)
                .or(&[Cause::MissingDependency, Cause::OverheadTooSmall])
        }
        Some(limit) => {
            let summary = format!(
                "A Python worker died without an exception, under a limit of {limit} (spark.executor.pyspark.memory)."
            );
            incident
                .draft()
                .blame(Cause::OverheadTooSmall, Confidence::Low, Retry::Futile, summary)
                .or(&[Cause::NativeCrash])
        }
        None => incident.draft(),
    }
}
