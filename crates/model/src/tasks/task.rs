use compact_str::CompactString;

use crate::{ExecutorIndex, Measure, Metric, Metrics, Millis, StageKey};

/// One ended task attempt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Task {
    pub id: i64,
    pub index: u32,
    pub attempt: u32,
    pub partition: Option<u32>,
    pub executor: ExecutorIndex,
    pub locality: Locality,
    pub speculative: bool,
    pub status: TaskStatus,
    /// It ran to its end, and failed only because the driver could not fetch its result.
    pub result_lost: bool,
    pub launched: Millis,
    pub finished: Millis,
    pub getting_result_time: i64,
    /// All zero when it died with its executor.
    pub metrics: Metrics,
}

/// What a scheduler needs to know of a task attempt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Attempt {
    pub index: u32,
    pub executor: ExecutorIndex,
    pub duration: i64,
    pub speculative: bool,
    pub succeeded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RunningTask {
    pub stage: StageKey,
    pub index: u32,
    pub executor: ExecutorIndex,
    pub launched: Millis,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Locality {
    Process,
    Node,
    NoPreference,
    Rack,
    #[default]
    Any,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TaskStatus {
    #[default]
    Succeeded,
    Failed,
    Killed,
    /// A second end for a successful task whose map output was lost.
    Resubmitted,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum EndReason {
    #[default]
    Success,
    /// The stack trace as Java prints it, with its causes.
    Exception(String),
    /// `holder` is the executor that should have served the map output.
    FetchFailed {
        holder: Option<CompactString>,
        message: String,
    },
    ExecutorLost {
        reason: String,
    },
    ResultLost,
    Killed,
    Resubmitted,
    Unknown,
}

/// Counted as the History Server counts them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TaskCounts {
    pub started: u32,
    pub succeeded: u32,
    /// Includes resubmissions.
    pub failed: u32,
    pub killed: u32,
    pub resubmitted: u32,
}

impl TaskCounts {
    pub(crate) fn record(&mut self, status: TaskStatus) {
        self.succeeded += u32::from(status == TaskStatus::Succeeded);
        self.failed += u32::from(matches!(status, TaskStatus::Failed | TaskStatus::Resubmitted));
        self.killed += u32::from(status == TaskStatus::Killed);
        self.resubmitted += u32::from(status == TaskStatus::Resubmitted);
    }

    pub fn active(&self) -> u32 {
        self.started.saturating_sub(self.succeeded + self.failed + self.killed - self.resubmitted)
    }
}

impl EndReason {
    pub fn status(&self) -> TaskStatus {
        match self {
            Self::Success => TaskStatus::Succeeded,
            Self::Killed => TaskStatus::Killed,
            Self::Resubmitted => TaskStatus::Resubmitted,
            _ => TaskStatus::Failed,
        }
    }

    pub(crate) fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Exception(text)
            | Self::FetchFailed { message: text, .. }
            | Self::ExecutorLost { reason: text } => Some(text),
            _ => None,
        }
    }
}

/// The columns that follow the metrics, in the order of [`Task::fields`].
#[derive(Clone, Copy)]
pub(super) enum Field {
    Id,
    Index,
    Attempt,
    Partition,
    Executor,
    Locality,
    Speculative,
    Status,
    ResultLost,
    Launched,
    Duration,
    GettingResultTime,
}

pub(super) const FIELDS: usize = Field::GettingResultTime as usize + 1;

impl Task {
    pub fn duration(&self) -> i64 {
        self.finished.wrapping_sub(self.launched)
    }

    pub(super) fn fields(&self) -> [i64; FIELDS] {
        [
            self.id,
            self.index.into(),
            self.attempt.into(),
            self.partition.map_or(-1, i64::from),
            self.executor.0.into(),
            self.locality as i64,
            self.speculative.into(),
            self.status as i64,
            self.result_lost.into(),
            self.launched,
            self.duration(),
            self.getting_result_time,
        ]
    }

    pub(super) fn from_fields(fields: [i64; FIELDS], metrics: Metrics) -> Self {
        use {Locality::*, TaskStatus::*};
        let get = |field: Field| fields[field as usize];
        Self {
            id: get(Field::Id),
            index: get(Field::Index) as u32,
            attempt: get(Field::Attempt) as u32,
            partition: get(Field::Partition).try_into().ok(),
            executor: ExecutorIndex(get(Field::Executor) as u32),
            locality: [Process, Node, NoPreference, Rack, Any][get(Field::Locality) as usize],
            speculative: get(Field::Speculative) != 0,
            status: [Succeeded, Failed, Killed, Resubmitted][get(Field::Status) as usize],
            result_lost: get(Field::ResultLost) != 0,
            launched: get(Field::Launched),
            finished: get(Field::Launched).wrapping_add(get(Field::Duration)),
            getting_result_time: get(Field::GettingResultTime),
            metrics,
        }
    }
}

pub(super) fn measure(
    measure: Measure,
    field: impl Fn(Field) -> i64,
    metric: impl Fn(Metric) -> i64,
) -> i64 {
    let sum = |metrics: &[Metric]| {
        metrics.iter().fold(0, |sum: i64, one| sum.saturating_add(metric(*one)))
    };
    match measure {
        Measure::Metric(one) => metric(one),
        Measure::Duration => field(Field::Duration),
        Measure::GettingResultTime => field(Field::GettingResultTime),
        Measure::SchedulerDelay => {
            let busy =
                sum(&[Metric::RunTime, Metric::DeserializeTime, Metric::ResultSerializationTime]);
            field(Field::Duration)
                .saturating_sub(busy)
                .saturating_sub(field(Field::GettingResultTime))
                .max(0)
        }
        Measure::ShuffleReadBytes => sum(&[Metric::LocalBytes, Metric::RemoteBytes]),
        Measure::ShuffleBlocks => sum(&[Metric::LocalBlocks, Metric::RemoteBlocks]),
        Measure::BytesRead => sum(&[Metric::LocalBytes, Metric::RemoteBytes, Metric::InputBytes]),
        Measure::RecordsRead => sum(&[Metric::ShuffleReadRecords, Metric::InputRecords]),
    }
}
