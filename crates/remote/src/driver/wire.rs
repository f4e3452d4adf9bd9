//! The REST API's JSON, and the events that each part of it stands for.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use sparkwhy_model::event::{
    BlockManagerAdded, ExecutorAdded, JobStart, SqlStart, StageInfo, TaskEnd, TaskInfo,
};
use sparkwhy_model::{EndReason, Event, Locality, Metric, Metrics, Millis, Peak, Peaks, StageKey};

const METRICS: &[(Metric, &str)] = {
    use Metric::*;
    &[
        (DeserializeTime, "/executorDeserializeTime"),
        (DeserializeCpuNanos, "/executorDeserializeCpuTime"),
        (RunTime, "/executorRunTime"),
        (CpuNanos, "/executorCpuTime"),
        (ResultSize, "/resultSize"),
        (GcTime, "/jvmGcTime"),
        (ResultSerializationTime, "/resultSerializationTime"),
        (MemorySpilled, "/memoryBytesSpilled"),
        (DiskSpilled, "/diskBytesSpilled"),
        (PeakExecutionMemory, "/peakExecutionMemory"),
        (InputBytes, "/inputMetrics/bytesRead"),
        (InputRecords, "/inputMetrics/recordsRead"),
        (OutputBytes, "/outputMetrics/bytesWritten"),
        (OutputRecords, "/outputMetrics/recordsWritten"),
        (RemoteBlocks, "/shuffleReadMetrics/remoteBlocksFetched"),
        (LocalBlocks, "/shuffleReadMetrics/localBlocksFetched"),
        (FetchWaitTime, "/shuffleReadMetrics/fetchWaitTime"),
        (RemoteBytes, "/shuffleReadMetrics/remoteBytesRead"),
        (LocalBytes, "/shuffleReadMetrics/localBytesRead"),
        (ShuffleReadRecords, "/shuffleReadMetrics/recordsRead"),
        (ShuffleWriteBytes, "/shuffleWriteMetrics/bytesWritten"),
        (ShuffleWriteNanos, "/shuffleWriteMetrics/writeTime"),
        (ShuffleWriteRecords, "/shuffleWriteMetrics/recordsWritten"),
    ]
};

/// `2027-01-02T10:00:00.000GMT`
#[derive(Clone, Copy, Default)]
pub(super) struct Time(pub Millis);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time =
            String::deserialize(deserializer)?.replace("GMT", "Z").parse::<jiff::Timestamp>();
        time.map(|time| Self(time.as_millisecond())).map_err(serde::de::Error::custom)
    }
}

#[derive(Deserialize)]
pub(super) struct Application {
    pub id: String,
    pub name: String,
    pub attempts: Vec<Attempt>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Attempt {
    pub attempt_id: Option<String>,
    pub start_time: Time,
    pub duration: i64,
    pub completed: bool,
    pub spark_user: Option<String>,
    pub app_spark_version: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Environment {
    pub spark_properties: Vec<(String, String)>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Executor {
    pub id: String,
    host_port: String,
    total_cores: u32,
    max_memory: i64,
    memory_used: i64,
    memory_metrics: BTreeMap<String, i64>,
    peak_memory_metrics: BTreeMap<String, i64>,
    executor_logs: BTreeMap<String, String>,
    pub add_time: Time,
    pub remove_time: Option<Time>,
    pub remove_reason: Option<String>,
}

impl Executor {
    pub fn added(&self) -> Vec<Event> {
        let (host, port) = self.host_port.rsplit_once(':').unwrap_or((&self.host_port, ""));
        let (executor, at) = (self.id.as_str(), self.add_time.0);
        let added = ExecutorAdded {
            executor: executor.into(),
            host: host.into(),
            cores: self.total_cores,
            resource_profile: 0,
            log_url: self.executor_logs.get("stderr").cloned(),
            at,
        };
        let memory = BlockManagerAdded {
            executor: executor.into(),
            host: host.into(),
            port: port.parse().unwrap_or(0),
            max_memory: self.max_memory,
            max_on_heap: self.memory_metrics.get("totalOnHeapStorageMemory").copied(),
            at: Some(at),
        };
        let added = (self.total_cores > 0).then(|| Event::ExecutorAdded(Box::new(added)));
        added.into_iter().chain([Event::BlockManagerAdded(Box::new(memory))]).collect()
    }

    /// Its block manager may register after it.
    pub fn is_whole(&self) -> bool {
        self.max_memory > 0 && (self.total_cores > 0 || self.id == "driver")
    }

    pub fn sampled(&self) -> Event {
        let mut peaks = Peaks::default();
        Peak::ALL.iter().for_each(|peak| {
            peaks[*peak] = self.peak_memory_metrics.get(peak.name()).copied().unwrap_or(0)
        });
        peaks[Peak::OnHeapStorageMemory] = self.memory_used;
        Event::ExecutorSampled { executor: self.id.as_str().into(), samples: vec![(None, peaks)] }
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Query {
    pub id: u64,
    status: String,
    description: String,
    pub submission_time: Time,
    duration: i64,
    running_job_ids: Vec<u32>,
    success_job_ids: Vec<u32>,
    failed_job_ids: Vec<u32>,
    error_message: Option<String>,
}

impl Query {
    pub fn jobs(&self) -> impl Iterator<Item = u32> {
        self.running_job_ids
            .iter()
            .chain(&self.success_job_ids)
            .chain(&self.failed_job_ids)
            .copied()
    }

    pub fn started(&self) -> Event {
        Event::SqlStarted(Box::new(SqlStart {
            execution: self.id,
            root: None,
            description: self.description.clone(),
            call_stack: String::new(),
            at: self.submission_time.0,
            settings: Vec::new(),
        }))
    }

    /// Spark calls a query failed if one of its jobs was, even one that a new plan made needless.
    pub fn ended(&self) -> Option<(Millis, Event)> {
        let (at, error) =
            (self.submission_time.0.saturating_add(self.duration), self.error_message.clone());
        (self.status != "RUNNING").then(|| {
            (
                at,
                Event::SqlEnded {
                    execution: self.id,
                    at,
                    error: error.filter(|error| !error.is_empty()),
                },
            )
        })
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Job {
    pub job_id: u32,
    name: String,
    description: Option<String>,
    job_group: Option<String>,
    pub submission_time: Time,
    pub completion_time: Option<Time>,
    pub stage_ids: Vec<u32>,
    pub status: String,
}

impl Job {
    pub fn started(&self, sql_execution: Option<u64>) -> Event {
        Event::JobStarted(Box::new(JobStart {
            id: self.job_id,
            at: Some(self.submission_time.0),
            stage_ids: self.stage_ids.clone(),
            name: self.name.clone(),
            description: self.description.clone(),
            group: self.job_group.clone(),
            sql_execution,
            settings: Vec::new(),
        }))
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Stage {
    stage_id: u32,
    attempt_id: u32,
    name: String,
    details: String,
    pub num_tasks: u32,
    pub submission_time: Option<Time>,
    pub completion_time: Option<Time>,
    pub failure_reason: Option<String>,
}

impl Stage {
    pub fn key(&self) -> StageKey {
        StageKey { id: self.stage_id, attempt: self.attempt_id }
    }

    pub fn info(&self) -> Box<StageInfo> {
        Box::new(StageInfo {
            key: self.key(),
            name: self.name.clone(),
            call_stack: self.details.clone(),
            task_count: self.num_tasks,
            parents: Vec::new(),
            rdds: Vec::new(),
            submitted: self.submission_time.map(|time| time.0),
            completed: self.completion_time.map(|time| time.0),
            failure: self.failure_reason.clone(),
        })
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Task {
    pub task_id: i64,
    index: u32,
    attempt: u32,
    partition_id: Option<i64>,
    pub launch_time: Time,
    duration: i64,
    executor_id: String,
    host: String,
    status: String,
    speculative: bool,
    error_message: String,
    task_metrics: Value,
}

impl Task {
    pub fn info(&self, stage: StageKey) -> TaskInfo {
        TaskInfo {
            stage,
            id: self.task_id,
            index: self.index,
            attempt: self.attempt,
            partition: self.partition_id.and_then(|id| id.try_into().ok()),
            executor: self.executor_id.as_str().into(),
            host: self.host.as_str().into(),
            locality: Locality::Any,
            speculative: self.speculative,
            launched: self.launch_time.0,
        }
    }

    pub fn metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        for (metric, place) in METRICS {
            metrics[*metric] =
                self.task_metrics.pointer(place).and_then(Value::as_i64).unwrap_or(0).max(0);
        }
        metrics
    }

    pub fn ended(&self, stage: StageKey, is_cut_off: bool) -> Option<TaskEnd> {
        let message = self.error_message.clone();
        let after = |marker| self.error_message.split_once(marker).map(|(_, rest): (_, &str)| rest);
        let reason = match self.status.as_str() {
            "SUCCESS" => EndReason::Success,
            "KILLED" => EndReason::Killed,
            "FAILED" if message.starts_with("Resubmitted") => EndReason::Success,
            "FAILED" if message.starts_with("TaskResultLost") => EndReason::ResultLost,
            "FAILED" if message.starts_with("ExecutorLostFailure") => {
                EndReason::ExecutorLost { reason: after("Reason: ").unwrap_or_default().into() }
            }
            "FAILED" if message.starts_with("FetchFailed") => {
                let holder =
                    after("BlockManagerId(").and_then(|id| id.split(',').next()).map(Into::into);
                EndReason::FetchFailed { holder, message }
            }
            "FAILED" => EndReason::Exception(message),
            _ if is_cut_off => EndReason::Killed,
            _ => return None,
        };
        Some(TaskEnd {
            info: self.info(stage),
            finished: self.launch_time.0.saturating_add(self.duration),
            fetch_started: 0,
            reason,
            metrics: self.metrics(),
            executor_peaks: Peaks::default(),
            sql_updates: Vec::new(),
        })
    }
}
