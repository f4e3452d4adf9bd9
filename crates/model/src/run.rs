use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use sparkwhy_settings::{Settings, Version};

use crate::{
    CachedRdd, Executor, ExecutorIndex, Extent, Job, Live, Millis, RunningTask, SqlExecution,
    Stage, StageKey, StreamingQuery, TextLog,
};

/// Everything known about one attempt of one application.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    pub application: Application,
    pub settings: Settings,
    /// Known only to whoever started it.
    pub launch: Option<Launch>,
    /// A notebook or a shell said so itself, which the log does not record.
    pub is_interactive: bool,
    /// In order of appearance. The driver is one of them.
    pub executors: Vec<Executor>,
    pub jobs: BTreeMap<u32, Job>,
    /// Attempts that ran. Skipped stages are absent.
    pub stages: BTreeMap<StageKey, Box<Stage>>,
    /// Started and not ended, by task id.
    pub running_tasks: HashMap<i64, RunningTask>,
    pub cached_rdds: BTreeMap<u32, CachedRdd>,
    pub sql: BTreeMap<u64, SqlExecution>,
    /// By run id.
    pub streams: BTreeMap<String, StreamingQuery>,
    /// Shared, because several attempts can have one log.
    pub logs: Vec<Arc<TextLog>>,
    pub live: Live,
    pub retired: Retired,
    pub extent: Extent,
    pub ended_tasks: u64,
    /// Tasks that ended without having started: the sign of dropped events.
    pub unmatched_task_ends: u64,
    /// The files of the event log, if there is one. [`Position::source`] indexes it.
    pub sources: Vec<String>,
    /// What the reader lost, in words.
    pub input_problems: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Application {
    pub id: Option<String>,
    pub attempt: Option<String>,
    pub name: Option<String>,
    pub user: Option<String>,
    pub driver_log_url: Option<String>,
    pub spark_version: Option<String>,
    pub java_version: Option<String>,
    pub started: Option<Millis>,
    pub ended: Option<Millis>,
    /// Spark 4 records one, but it is also 0 after many failures.
    pub exit_code: Option<i32>,
    /// The earliest and latest times of any event.
    pub span: Option<(Millis, Millis)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Launch {
    /// Of `spark-submit`, where it tells how the driver ended.
    pub exit_status: Option<i32>,
    /// From the command and Spark's defaults file.
    pub settings: Settings,
}

/// What was dropped to stay within the [`crate::Budget`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Retired {
    pub stages: u64,
    pub jobs: u64,
    pub sql_executions: u64,
    pub plans: u64,
}

/// Where an event was read. Lines count from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub source: u32,
    pub line: u64,
}

impl Application {
    /// Start and end, or as much of that as the events cover.
    pub fn interval(&self) -> Option<(Millis, Millis)> {
        let (first, last) = self.span?;
        let start = self.started.filter(|at| *at > 0).unwrap_or(first);
        Some((start, self.ended.unwrap_or(last).max(start)))
    }

    pub fn duration(&self) -> Option<i64> {
        self.interval().map(|(start, end)| end - start)
    }
}

impl Run {
    pub fn has_event_log(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Adds a text log, and what it says of the application where no event did.
    pub fn attach(&mut self, log: Arc<TextLog>) {
        let application = &mut self.application;
        let known = [&mut application.id, &mut application.name, &mut application.spark_version];
        for (known, stated) in
            known.into_iter().zip([&log.application, &log.application_name, &log.spark_version])
        {
            *known = known.take().or_else(|| stated.clone());
        }
        self.settings.version = application.spark_version.as_deref().and_then(Version::parse);
        self.logs.push(log);
    }

    /// A run that failed as it started has recorded no settings of its own.
    pub fn launched_as(&mut self, launch: Launch) {
        if self.settings.is_empty() {
            self.settings
                .state(launch.settings.all_stated().map(|(key, value)| (key.into(), value.into())));
        }
        self.settings.is_python = launch.settings.is_python;
        self.launch = Some(launch);
    }

    pub fn executor(&self, index: ExecutorIndex) -> &Executor {
        &self.executors[index.0 as usize]
    }

    /// From its arrival to its removal, or to the last event.
    pub fn time_alive(&self, executor: &Executor) -> Option<i64> {
        let removed = executor.removal.as_ref().map(|removal| removal.at);
        let until = removed.or(self.application.span.map(|(_, last)| last))?;
        Some(until.saturating_sub(executor.added?))
    }

    pub fn attempts_of(&self, stage: u32) -> impl DoubleEndedIterator<Item = &Stage> {
        let attempts =
            StageKey { id: stage, attempt: 0 }..=StageKey { id: stage, attempt: u32::MAX };
        self.stages.range(attempts).map(|(_, stage)| &**stage)
    }

    pub fn sql_of(&self, stage: &Stage) -> Option<&SqlExecution> {
        self.sql.get(&stage.sql_execution?)
    }

    /// The settings that a stage ran under, with changes made at run time.
    pub fn settings_of(&self, stage: &Stage) -> Settings {
        let of_query = self.sql_of(stage).map_or(&[][..], |sql| &sql.settings);
        let of_job =
            stage.job.and_then(|id| self.jobs.get(&id)).map_or(&[][..], |job| &job.settings);
        self.settings.overridden_by(of_query).overridden_by(of_job)
    }
}
