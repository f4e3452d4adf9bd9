//! Task starts and ends.

use std::fmt::Write;

use compact_str::CompactString;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Result, from_str};
use sparkwhy_model::event::{TaskEnd, TaskInfo};
use sparkwhy_model::{
    EndReason, Event, Locality, Metric, Metrics, Peak, Peaks, SqlUpdate, StageKey,
};

use super::application::BlockManager;
use super::task_metrics::{ExecutorMetrics, TaskMetrics};
use super::{Text, event_name, unsigned};

const IDENTITY: usize = 9;

/// A task line with its numbers in one array, so that a template can fill them by place.
#[derive(Clone)]
pub(in crate::eventlog) struct TaskRecord {
    /// Ids and times, then task metrics, then executor metrics.
    pub numbers: [i64; IDENTITY + Metric::COUNT + Peak::COUNT],
    pub executor: CompactString,
    pub host: CompactString,
    pub sql_updates: Vec<SqlUpdate>,
    locality: Locality,
    speculative: bool,
    /// `None` for a start.
    reason: Option<EndReason>,
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "Stage ID")]
    stage: i64,
    #[serde(rename = "Stage Attempt ID", default)]
    stage_attempt: i64,
    #[serde(rename = "Task End Reason", borrow)]
    reason: Option<Reason<'a>>,
    #[serde(rename = "Task Info", borrow)]
    info: Info<'a>,
    #[serde(rename = "Task Executor Metrics")]
    peaks: Option<ExecutorMetrics>,
    #[serde(rename = "Task Metrics")]
    metrics: Option<TaskMetrics>,
}

#[derive(Deserialize)]
struct Info<'a> {
    #[serde(rename = "Task ID")]
    id: i64,
    #[serde(rename = "Index", default)]
    index: i64,
    #[serde(rename = "Attempt", default)]
    attempt: i64,
    #[serde(rename = "Partition ID")]
    partition: Option<i64>,
    #[serde(rename = "Launch Time", default)]
    launched: i64,
    #[serde(rename = "Getting Result Time", default)]
    fetch_started: i64,
    #[serde(rename = "Finish Time", default)]
    finished: i64,
    #[serde(rename = "Executor ID", default)]
    executor: CompactString,
    #[serde(rename = "Host", default)]
    host: CompactString,
    #[serde(rename = "Locality", default, borrow)]
    locality: Text<'a>,
    #[serde(rename = "Speculative", default)]
    speculative: bool,
    #[serde(rename = "Accumulables", default, borrow)]
    accumulables: Vec<Accumulable<'a>>,
}

#[derive(Deserialize)]
struct Accumulable<'a> {
    #[serde(rename = "ID")]
    id: i64,
    #[serde(rename = "Update", borrow)]
    update: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Reason<'a> {
    #[serde(rename = "Reason", borrow)]
    kind: Text<'a>,
    #[serde(rename = "Class Name")]
    class: Option<String>,
    #[serde(rename = "Description")]
    description: Option<String>,
    #[serde(rename = "Stack Trace", borrow)]
    frames: Option<&'a RawValue>,
    #[serde(rename = "Full Stack Trace")]
    trace: Option<String>,
    #[serde(rename = "Block Manager Address")]
    holder: Option<BlockManager>,
    #[serde(rename = "Message", alias = "Loss Reason")]
    message: Option<String>,
}

#[derive(Deserialize)]
struct Frame {
    #[serde(rename = "Declaring Class")]
    class: String,
    #[serde(rename = "Method Name")]
    method: String,
    #[serde(rename = "File Name")]
    file: Option<String>,
    #[serde(rename = "Line Number")]
    line: i64,
}

/// Spark writes its own task metrics as numbers, and SQL metrics as strings of digits.
#[inline]
pub(in crate::eventlog) fn sql_update(accumulator: i64, text: &[u8]) -> Option<SqlUpdate> {
    let append = |value: i64, byte: &u8| {
        value.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
    };
    text.iter()
        .try_fold(0, append)
        .filter(|_| !text.is_empty())
        .map(|value| SqlUpdate { accumulator, value })
}

impl TaskRecord {
    pub(super) fn parse(line: &str, is_end: bool) -> Result<Self> {
        let Line { stage, stage_attempt, reason, info, peaks, metrics } = from_str(line)?;
        let partition = info.partition.unwrap_or(-1);
        let identity = [
            stage,
            stage_attempt,
            info.id,
            info.index,
            info.attempt,
            partition,
            info.launched,
            info.fetch_started,
            info.finished,
        ];

        let mut numbers = [0; _];
        numbers[..IDENTITY].copy_from_slice(&identity);
        numbers[IDENTITY..][..Metric::COUNT]
            .copy_from_slice(&metrics.map(|metrics| metrics.0).unwrap_or_default().0);
        numbers[IDENTITY + Metric::COUNT..]
            .copy_from_slice(&peaks.map(|peaks| peaks.0).unwrap_or_default().0);
        let update = |Accumulable { id, update }| {
            sql_update(id, update?.get().strip_prefix('"')?.strip_suffix('"')?.as_bytes())
        };
        Ok(Self {
            numbers,
            executor: info.executor,
            host: info.host,
            sql_updates: info.accumulables.into_iter().filter_map(update).collect(),
            locality: match &*info.locality.0 {
                "PROCESS_LOCAL" => Locality::Process,
                "NODE_LOCAL" => Locality::Node,
                "NO_PREF" => Locality::NoPreference,
                "RACK_LOCAL" => Locality::Rack,
                _ => Locality::Any,
            },
            speculative: info.speculative,
            reason: is_end.then(|| reason.map_or(EndReason::Unknown, Reason::into_model)),
        })
    }

    /// Only these two hold no text that needs masking.
    pub fn of_start_or_success(line: &[u8]) -> Option<Self> {
        let line = str::from_utf8(line).ok()?;
        match &*event_name(line).ok()? {
            "SparkListenerTaskStart" => Self::parse(line, false).ok(),
            "SparkListenerTaskEnd" => {
                Self::parse(line, true).ok().filter(|end| end.reason == Some(EndReason::Success))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn into_event(self) -> Event {
        let Self { numbers, executor, host, sql_updates, locality, speculative, reason } = self;
        let [
            stage,
            stage_attempt,
            id,
            index,
            attempt,
            partition,
            launched,
            fetch_started,
            finished,
            ..,
        ] = numbers;
        let stage = StageKey { id: unsigned(stage), attempt: unsigned(stage_attempt) };
        let (index, attempt, partition) =
            (unsigned(index), unsigned(attempt), partition.try_into().ok());
        let info = TaskInfo {
            stage,
            id,
            index,
            attempt,
            partition,
            executor,
            host,
            locality,
            speculative,
            launched,
        };
        let Some(reason) = reason else { return Event::TaskStarted(info) };
        let metrics = Metrics(std::array::from_fn(|place| numbers[IDENTITY + place]));
        let executor_peaks =
            Peaks(std::array::from_fn(|place| numbers[IDENTITY + Metric::COUNT + place]));
        Event::TaskEnded(Box::new(TaskEnd {
            info,
            finished,
            fetch_started,
            reason,
            metrics,
            executor_peaks,
            sql_updates,
        }))
    }
}

impl Reason<'_> {
    fn into_model(mut self) -> EndReason {
        let message = self.message.take().unwrap_or_default();
        match &*self.kind.0 {
            "Success" => EndReason::Success,
            "ExceptionFailure" => {
                EndReason::Exception(self.trace.take().unwrap_or_else(|| self.printed_trace()))
            }
            "FetchFailed" => EndReason::FetchFailed {
                holder: self.holder.map(|holder| holder.executor),
                message,
            },
            "ExecutorLostFailure" => EndReason::ExecutorLost { reason: message },
            "TaskResultLost" => EndReason::ResultLost,
            "TaskKilled" | "TaskCommitDenied" => EndReason::Killed,
            "Resubmitted" => EndReason::Resubmitted,
            _ => EndReason::Unknown,
        }
    }

    /// The oldest logs have the frames but not their printed form.
    fn printed_trace(&self) -> String {
        let mut trace = [&self.class, &self.description]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(": ");
        for frame in self
            .frames
            .and_then(|frames| from_str::<Vec<Frame>>(frames.get()).ok())
            .unwrap_or_default()
        {
            _ = write!(
                trace,
                "\n\tat {}.{}({}:{})",
                frame.class,
                frame.method,
                frame.file.unwrap_or_default(),
                frame.line
            );
        }
        trace
    }
}
