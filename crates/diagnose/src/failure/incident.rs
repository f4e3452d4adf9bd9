//! Every error from every source, read and placed: whom it concerns, and when.

use sparkwhy_model::{
    EndReason, LogRecord, Millis, Position, Process, RecordKind, Run, StageKey, TaskFailure,
    TextLog,
};
use sparkwhy_report::{Evidence, Side, Step, Symptom, Unit};

use super::Reading;
use super::clock::Clock;
use super::recorded::{Failure, Recorded};
use crate::Signatures;
use crate::draft::{self, Draft};

/// Of an event log's failed jobs, failed tasks and removals, this many of the latest are read.
const MOST_OF_A_KIND: usize = 1000;

/// Whatever error follows these is an echo of the job's, or one that Spark or Python swallows.
const INERT: &[&str] = &[
    "Executor is trying to kill",
    "Executor killed task",
    "Listener ",
    "Exception ignored ",
    "I/O error constructing remote block reader",
];

#[derive(Clone)]
pub(crate) struct Incident<'a> {
    pub reading: Reading<'a>,
    pub origin: Origin<'a>,
    /// The executor that it happened on, or that it says was lost.
    pub executor: Option<&'a str>,
    pub stage: Option<StageKey>,
    pub source: &'a str,
    pub line: u64,
    pub at: Option<Millis>,
    /// False when no zone could be found for a text log's times.
    pub(super) utc: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Job(&'a Failure<'a>),
    Task(&'a TaskFailure),
    Removal,
    Log(&'a TextLog, &'a LogRecord),
}

/// In order of time, as far as that is known.
pub(crate) struct Incidents<'a>(Vec<Incident<'a>>);

impl<'a> Incidents<'a> {
    pub fn of(run: &'a Run, recorded: &'a Recorded<'a>, signatures: &'a Signatures) -> Self {
        let from_event = |text, origin, position: Position, at| Incident {
            reading: Reading::of(text, signatures),
            origin,
            executor: None,
            stage: None,
            source: run.sources.get(position.source as usize).map_or("", String::as_str),
            line: position.line,
            at,
            utc: true,
        };
        let of_task = |incident: Incident<'a>, stage, task: &TaskFailure| Incident {
            reading: Reading { side: Some(Side::Executor), ..incident.reading },
            executor: Some(run.executor(task.attempt.task.executor).id.as_str()),
            stage,
            ..incident
        };
        let jobs = recorded.failures.iter().rev().take(MOST_OF_A_KIND).map(|failure| {
            let mut job =
                from_event(failure.text, Origin::Job(failure), failure.position, failure.at);
            job.stage = failure.stage.map(|stage| stage.key);
            job.reading.side.get_or_insert(Side::Driver);
            failure.task.map_or_else(|| job.clone(), |task| of_task(job.clone(), job.stage, task))
        });
        let failures =
            run.stages.values().rev().flat_map(|stage| {
                stage.failures.iter().rev().map(move |failure| (stage.key, failure))
            });
        let tasks = failures.take(MOST_OF_A_KIND).map(|(stage, failure)| {
            let task = from_event(
                text_of(&failure.reason),
                Origin::Task(failure),
                failure.attempt.position,
                Some(failure.attempt.task.finished),
            );
            of_task(task, Some(stage), failure)
        });
        let removed = run
            .executors
            .iter()
            .rev()
            .filter_map(|executor| Some((executor.id.as_str(), executor.removal.as_ref()?)));
        let removals = removed.take(MOST_OF_A_KIND).map(|(id, removal)| {
            let mut lost =
                from_event(&removal.reason, Origin::Removal, removal.position, Some(removal.at));
            (lost.executor, lost.reading.side) = (Some(id), Some(Side::Executor));
            lost
        });
        let logged = run.logs.iter().zip(Clock::for_each_log(run)).flat_map(|(log, clock)| {
            log.records
                .iter()
                .filter_map(move |record| Incident::logged(log, record, clock, signatures))
        });
        let mut incidents: Vec<_> = jobs.chain(tasks).chain(removals).chain(logged).collect();
        incidents.sort_by_key(|incident| (incident.at.is_none(), incident.at, incident.line));
        Self(incidents)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Incident<'a>> {
        self.0.iter()
    }
}

pub(super) fn text_of(reason: &EndReason) -> &str {
    match reason {
        EndReason::Exception(text) => text,
        EndReason::ExecutorLost { reason: text } | EndReason::FetchFailed { message: text, .. }
            if !text.is_empty() =>
        {
            text
        }
        EndReason::ExecutorLost { .. } => "ExecutorLostFailure",
        EndReason::FetchFailed { .. } => "FetchFailedException",
        _ => "The task's result was lost",
    }
}

impl<'a> Incident<'a> {
    /// `None` for a record that is harmless, or that holds no error.
    fn logged(
        log: &'a TextLog,
        record: &'a LogRecord,
        clock: Clock,
        signatures: &'a Signatures,
    ) -> Option<Self> {
        let mut reading = Reading::of(&record.text, signatures);
        let first = record.text.lines().next().unwrap_or_default();
        let is_inert =
            first.contains("TaskKilled (") || INERT.iter().any(|start| first.starts_with(start));
        let is_error = reading
            .signature
            .map_or(reading.is_trace() || record.kind >= RecordKind::Error, |signature| {
                !signature.harmless
            });
        if is_inert || !is_error {
            return None;
        }
        let task = reading.trace.task;
        let mut executor =
            task.and_then(|task| task.executor).or_else(|| executor_named(&record.text));
        match &log.process {
            Process::Executor(id) => {
                (executor, reading.side) = (id.as_deref(), Some(Side::Executor))
            }
            _ if executor.is_some() || reports_executor(record, &reading) => {
                reading.side = Some(Side::Executor)
            }
            Process::Driver => reading.side = reading.side.or(Some(Side::Driver)),
            Process::Unknown => {}
        }
        let (at, utc) = clock.read(record.first).unzip();
        let stage = task.map(|task| task.stage);
        Some(Self {
            reading,
            origin: Origin::Log(log, record),
            executor,
            stage,
            source: &log.source,
            line: record.first.line,
            at,
            utc: utc == Some(true),
        })
    }

    pub fn text(&self) -> &'a str {
        self.reading.trace.text
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text().contains(word))
    }

    /// Whether it can have led to `later`. Logs round to the second, and report a death late.
    pub fn may_precede(&self, later: &Incident) -> bool {
        const SLACK_MS: i64 = 5000;
        self.utc != later.utc
            || self
                .at
                .zip(later.at)
                .is_none_or(|(own, later)| own <= later.saturating_add(SLACK_MS))
    }

    pub fn evidence(&self) -> Evidence {
        Evidence {
            metric: "error".into(),
            value: self.reading.error.as_str().into(),
            unit: Unit::Text,
            source: self.source.to_owned(),
            line: Some(self.line),
        }
    }

    pub fn step(&self, text: String) -> Step {
        let at = self
            .at
            .and_then(draft::timestamp)
            .map(|at| if self.utc { at } else { at.replace('Z', "") });
        Step { at, text, evidence: vec![self.evidence()] }
    }

    /// The finding as far as this error alone goes.
    pub fn draft(&self) -> Draft {
        self.reading.draft().showing([self.evidence()])
    }
}

/// A driver cannot log its own kill, so one that it logs is an executor's.
fn reports_executor(record: &LogRecord, reading: &Reading) -> bool {
    let is_of_driver = record.kind == RecordKind::PodStatus
        || record.text.contains("AM Container")
        || record.text.starts_with('#');
    matches!(reading.symptom(), Symptom::ExecutorLost | Symptom::MemoryKill) && !is_of_driver
        || reading.id() == "executor-exit-52"
}

fn executor_named(text: &str) -> Option<&str> {
    let first = text.lines().next()?;
    let phrases = [
        "Lost executor ",
        "Lost an executor ",
        "Removing executor ",
        "remove executor ",
        "(executor ",
        "executor with id ",
    ];
    // A standalone master names one as `app-20270102-0007/3`.
    let of_master =
        || Some(first.strip_prefix("Executor ")?.split_once("app-")?.1.split_once('/')?.1);
    let after =
        phrases.iter().find_map(|phrase| Some(first.split_once(phrase)?.1)).or_else(of_master)?;
    after.split(|c: char| !c.is_ascii_digit()).next().filter(|id| !id.is_empty())
}
