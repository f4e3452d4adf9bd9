//! The application, its environment and its executors.

use compact_str::CompactString;
use serde::Deserialize;
use serde_json::{Result, from_str};
use sparkwhy_model::event::{ApplicationStart, BlockManagerAdded, Environment, ExecutorAdded};
use sparkwhy_model::{Event, Peaks, StageKey};

use super::properties::Properties;
use super::task_metrics::ExecutorMetrics;
use super::unsigned;

#[derive(Deserialize)]
struct LogUrls {
    stderr: Option<String>,
}

pub(super) fn version(line: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Spark Version")]
        version: String,
    }
    Ok(from_str::<Line>(line)?.version)
}

pub(super) fn environment(line: &str, found: &mut dyn FnMut(&str)) -> Result<Event> {
    #[derive(Deserialize, Default)]
    #[serde(default)]
    struct Line<'a> {
        #[serde(rename = "JVM Information", borrow)]
        jvm: Properties<'a>,
        #[serde(rename = "Spark Properties", borrow)]
        spark: Properties<'a>,
        #[serde(rename = "System Properties", borrow)]
        system: Properties<'a>,
    }
    let Line { jvm, spark, system } = from_str(line)?;
    system.select(|_| false, found);
    Ok(Event::Environment(Box::new(Environment {
        settings: spark.select(|_| true, found),
        java_version: jvm.get("Java Version"),
    })))
}

pub(super) fn start(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "App ID")]
        id: Option<String>,
        #[serde(rename = "App Attempt ID")]
        attempt: Option<String>,
        #[serde(rename = "App Name", default)]
        name: String,
        #[serde(rename = "User")]
        user: Option<String>,
        #[serde(rename = "Driver Logs")]
        logs: Option<LogUrls>,
        #[serde(rename = "Timestamp")]
        at: i64,
    }
    let Line { id, attempt, name, user, logs, at } = from_str(line)?;
    let driver_log_url = logs.and_then(|logs| logs.stderr);
    Ok(Event::ApplicationStarted(Box::new(ApplicationStart {
        id,
        attempt,
        name,
        user,
        driver_log_url,
        at,
    })))
}

pub(super) fn end(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Line {
        timestamp: i64,
        exit_code: Option<i32>,
    }
    let Line { timestamp: at, exit_code } = from_str(line)?;
    Ok(Event::ApplicationEnded { at, exit_code })
}

pub(super) fn resource_profile(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Resource Profile Id")]
        id: u32,
        #[serde(rename = "Task Resource Requests")]
        requests: Option<Requests>,
    }
    #[derive(Deserialize)]
    struct Requests {
        cpus: Option<Request>,
    }
    #[derive(Deserialize)]
    struct Request {
        #[serde(rename = "Amount")]
        amount: f64,
    }
    let Line { id, requests } = from_str(line)?;
    Ok(Event::ResourceProfileAdded {
        id,
        task_cpus: requests.and_then(|requests| requests.cpus).map(|cpus| cpus.amount),
    })
}

pub(super) fn executor_added(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Timestamp", default)]
        at: i64,
        #[serde(rename = "Executor ID")]
        executor: CompactString,
        #[serde(rename = "Executor Info")]
        info: Info,
    }
    #[derive(Deserialize, Default)]
    #[serde(default)]
    struct Info {
        #[serde(rename = "Host")]
        host: CompactString,
        #[serde(rename = "Total Cores")]
        cores: u32,
        #[serde(rename = "Resource Profile Id")]
        profile: i64,
        #[serde(rename = "Log Urls")]
        logs: Option<LogUrls>,
    }
    let Line { at, executor, info: Info { host, cores, profile, logs } } = from_str(line)?;
    Ok(Event::ExecutorAdded(Box::new(ExecutorAdded {
        executor,
        host,
        cores,
        resource_profile: unsigned(profile),
        log_url: logs.and_then(|logs| logs.stderr),
        at,
    })))
}

pub(super) fn executor_removed(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Timestamp", default)]
        at: i64,
        #[serde(rename = "Executor ID")]
        executor: CompactString,
        #[serde(rename = "Removed Reason")]
        reason: Option<String>,
    }
    let Line { at, executor, reason } = from_str(line)?;
    Ok(Event::ExecutorRemoved { executor, at, reason: reason.unwrap_or_default() })
}

#[derive(Deserialize)]
pub(super) struct BlockManager {
    #[serde(rename = "Executor ID")]
    pub executor: CompactString,
    #[serde(rename = "Host", default)]
    host: CompactString,
    #[serde(rename = "Port", default)]
    port: i64,
}

pub(super) fn block_manager_added(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Block Manager ID")]
        id: BlockManager,
        #[serde(rename = "Maximum Memory", default)]
        max_memory: i64,
        #[serde(rename = "Maximum Onheap Memory")]
        max_on_heap: Option<i64>,
        #[serde(rename = "Timestamp")]
        at: Option<i64>,
    }
    let Line { id: BlockManager { executor, host, port }, max_memory, max_on_heap, at } =
        from_str(line)?;
    Ok(Event::BlockManagerAdded(Box::new(BlockManagerAdded {
        executor,
        host,
        port: unsigned(port),
        max_memory,
        max_on_heap,
        at,
    })))
}

/// A heartbeat lists samples by stage; the event at a stage's end is itself one sample.
pub(super) fn executor_samples(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Executor ID", default)]
        executor: CompactString,
        #[serde(rename = "Stage ID")]
        stage: Option<i64>,
        #[serde(rename = "Stage Attempt ID", default)]
        attempt: i64,
        #[serde(rename = "Executor Metrics")]
        metrics: Option<ExecutorMetrics>,
        #[serde(rename = "Executor Metrics Updated", default)]
        by_stage: Vec<Line>,
    }
    fn sample(line: &Line) -> Option<(Option<StageKey>, Peaks)> {
        let stage = line
            .stage
            .and_then(|id| id.try_into().ok())
            .map(|id| StageKey { id, attempt: unsigned(line.attempt) });
        Some((stage, line.metrics.as_ref()?.0))
    }
    let line: Line = from_str(line)?;
    Ok(Event::ExecutorSampled {
        samples: line.by_stage.iter().chain([&line]).filter_map(sample).collect(),
        executor: line.executor,
    })
}
