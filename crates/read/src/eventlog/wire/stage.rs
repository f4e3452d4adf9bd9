//! Jobs, stages and cached blocks.

use serde::Deserialize;
use serde_json::{Result, from_str};
use sparkwhy_model::event::{JobStart, StageInfo};
use sparkwhy_model::{Event, Rdd, StageKey, StorageLevel};

use super::application::BlockManager;
use super::properties::Properties;
use super::{Text, unsigned};

/// Before Spark 3.3, only a job's properties show what `spark.conf.set` changed.
const JOB_SETTINGS: &[&str] =
    &["spark.sql.adaptive.", "spark.sql.shuffle.", "spark.sql.files.", "spark.sql.autoBroadcast"];

#[derive(Deserialize, Default)]
#[serde(default)]
struct Level {
    #[serde(rename = "Use Memory")]
    memory: bool,
    #[serde(rename = "Use Disk")]
    disk: bool,
    #[serde(rename = "Deserialized")]
    deserialized: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct RddInfo<'a> {
    #[serde(rename = "RDD ID")]
    id: u32,
    #[serde(rename = "Name")]
    name: Option<String>,
    /// JSON inside a string.
    #[serde(rename = "Scope", borrow)]
    scope: Option<Text<'a>>,
    #[serde(rename = "Callsite")]
    call_site: Option<String>,
    #[serde(rename = "Parent IDs")]
    parents: Vec<u32>,
    #[serde(rename = "Number of Partitions")]
    partitions: u32,
    #[serde(rename = "Storage Level")]
    level: Level,
}

impl From<RddInfo<'_>> for Rdd {
    fn from(RddInfo { id, name, scope, call_site, parents, partitions, level }: RddInfo) -> Self {
        #[derive(Deserialize)]
        struct Scope {
            name: String,
        }
        let operation = scope
            .and_then(|scope| from_str::<Scope>(&scope.0).ok())
            .map(|scope| scope.name)
            .unwrap_or_default();
        let level = StorageLevel {
            memory: level.memory,
            disk: level.disk,
            deserialized: level.deserialized,
        };
        Self {
            id,
            name: name.unwrap_or_default(),
            operation,
            call_site: call_site.unwrap_or_default(),
            parents,
            partitions,
            level,
        }
    }
}

pub(super) fn stage(line: &str) -> Result<Box<StageInfo>> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(rename = "Stage Info", borrow)]
        info: Info<'a>,
    }
    #[derive(Deserialize)]
    struct Info<'a> {
        #[serde(rename = "Stage ID")]
        id: u32,
        #[serde(rename = "Stage Attempt ID", default)]
        attempt: i64,
        #[serde(rename = "Stage Name", default)]
        name: String,
        #[serde(rename = "Number of Tasks", default)]
        task_count: u32,
        #[serde(rename = "RDD Info", default, borrow)]
        rdds: Vec<RddInfo<'a>>,
        #[serde(rename = "Parent IDs", default)]
        parents: Vec<u32>,
        #[serde(rename = "Details")]
        call_stack: Option<String>,
        #[serde(rename = "Submission Time")]
        submitted: Option<i64>,
        #[serde(rename = "Completion Time")]
        completed: Option<i64>,
        #[serde(rename = "Failure Reason")]
        failure: Option<String>,
    }
    let Info {
        id,
        attempt,
        name,
        task_count,
        rdds,
        parents,
        call_stack,
        submitted,
        completed,
        failure,
    } = from_str::<Line>(line)?.info;
    let (key, call_stack) =
        (StageKey { id, attempt: unsigned(attempt) }, call_stack.unwrap_or_default());
    let rdds = rdds.into_iter().map(Rdd::from).collect();
    Ok(Box::new(StageInfo {
        key,
        name,
        call_stack,
        task_count,
        parents,
        rdds,
        submitted,
        completed,
        failure,
    }))
}

pub(super) fn job_start(line: &str, found: &mut dyn FnMut(&str)) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(rename = "Job ID")]
        id: u32,
        #[serde(rename = "Submission Time")]
        at: Option<i64>,
        #[serde(rename = "Stage IDs", default)]
        stage_ids: Vec<u32>,
        #[serde(rename = "Stage Infos", default, borrow)]
        stages: Vec<NamedStage<'a>>,
        #[serde(rename = "Properties", default, borrow)]
        properties: Properties<'a>,
    }
    #[derive(Deserialize)]
    struct NamedStage<'a> {
        #[serde(rename = "Stage ID")]
        id: u32,
        #[serde(rename = "Stage Name", default, borrow)]
        name: Text<'a>,
    }
    let Line { id, at, stage_ids, stages, properties } = from_str(line)?;
    Ok(Event::JobStarted(Box::new(JobStart {
        id,
        at,
        stage_ids,
        name: stages
            .into_iter()
            .max_by_key(|stage| stage.id)
            .map(|last| last.name.0.into_owned())
            .unwrap_or_default(),
        description: properties.get("spark.job.description"),
        group: properties.get("spark.jobGroup.id"),
        sql_execution: properties.get("spark.sql.execution.id").and_then(|id| id.parse().ok()),
        settings: properties
            .select(|key| JOB_SETTINGS.iter().any(|prefix| key.starts_with(prefix)), found),
    })))
}

pub(super) fn job_end(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "Job ID")]
        id: u32,
        #[serde(rename = "Completion Time")]
        at: Option<i64>,
        #[serde(rename = "Job Result")]
        outcome: Outcome,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Outcome {
        result: String,
        exception: Option<Exception>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Exception {
        message: Option<String>,
    }
    let Line { id, at, outcome } = from_str(line)?;
    let error = (outcome.result != "JobSucceeded")
        .then(|| outcome.exception.and_then(|exception| exception.message).unwrap_or_default());
    Ok(Event::JobEnded { id, at, error })
}

/// `None` for a block that is not part of an RDD.
pub(super) fn block_update(line: &str) -> Result<Option<Event>> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(rename = "Block Updated Info", borrow)]
        block: Block<'a>,
    }
    #[derive(Deserialize)]
    struct Block<'a> {
        #[serde(rename = "Block Manager ID")]
        holder: BlockManager,
        #[serde(rename = "Block ID", borrow)]
        id: Text<'a>,
        #[serde(rename = "Storage Level", default)]
        level: Level,
        #[serde(rename = "Memory Size", default)]
        memory: i64,
        #[serde(rename = "Disk Size", default)]
        disk: i64,
    }
    let Block { holder, id, level, memory, disk } = from_str::<Line>(line)?.block;
    let numbers = id.0.strip_prefix("rdd_").and_then(|numbers| numbers.split_once('_'));
    Ok(numbers.and_then(|(rdd, partition)| {
        Some(Event::RddBlockUpdated {
            rdd: rdd.parse().ok()?,
            partition: partition.parse().ok()?,
            executor: holder.executor,
            // A dropped block is reported with the size that it had.
            memory_bytes: if level.memory { memory } else { 0 },
            disk_bytes: if level.disk { disk } else { 0 },
        })
    }))
}

pub(super) fn unpersist(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line {
        #[serde(rename = "RDD ID")]
        rdd: u32,
    }
    Ok(Event::RddUnpersisted { rdd: from_str::<Line>(line)?.rdd })
}
