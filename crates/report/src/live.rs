//! A running application: how it stands, and what has changed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    Application, Cause, Finding, Judgement, Progress, RunSummary, Shift, Sign, SlowHost, StageRef,
};

/// A lower score raises an alert.
pub const HEALTHY: u8 = 60;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Status {
    pub application: Application,
    /// Those that run, and the latest that ended, in order of id.
    pub stages: Vec<StageProgress>,
    /// Those that are there now, worst first.
    pub executors: Vec<Health>,
    /// Those above `info`.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct StageProgress {
    pub stage: StageRef,
    pub name: String,
    pub status: Progress,
    pub tasks: u32,
    pub succeeded: u32,
    pub running: u32,
    pub failed: u32,
    pub elapsed_ms: i64,
    /// Null until a task has ended, and once the rest take longer than those did.
    pub left_ms: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Health {
    pub executor: String,
    pub host: String,
    /// From 0 to 100.
    pub score: u8,
    /// The points that each sign took off.
    pub penalties: BTreeMap<Sign, u8>,
    pub slots: u32,
    pub running: u32,
}

/// One line of `watch --format json`, or an alert to a webhook.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    /// RFC 3339, on the driver's clock.
    pub at: Option<String>,
    pub application: Option<String>,
    /// Whether someone should be told.
    pub alert: bool,
    pub text: String,
    #[serde(flatten)]
    pub what: Changed,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Changed {
    Application {
        name: Option<String>,
        spark_version: Option<String>,
    },
    Stage(StageProgress),
    Health(Health),
    ExecutorRemoved {
        executor: String,
    },
    Finding {
        finding: Box<Finding>,
    },
    FindingCleared {
        cause: Cause,
        fingerprint: String,
    },
    /// `file` is null if it could not be saved.
    Capture {
        executor: String,
        file: Option<String>,
    },
    Gap {
        lost_events: u64,
    },
    Gate {
        judgement: Box<Judgement>,
    },
    RunFailed {
        run: Box<RunSummary>,
    },
    Regression {
        shift: Box<Shift>,
    },
    SlowHost(SlowHost),
    Notice,
}

impl Status {
    /// Those that run first, and the latest first among each.
    pub fn foremost_stages(&self, most: usize) -> Vec<&StageProgress> {
        let mut stages: Vec<_> = self.stages.iter().rev().collect();
        stages.sort_by_key(|stage| stage.status != Progress::Unfinished);
        stages.truncate(most);
        stages
    }
}

impl Health {
    /// "silence -60, gc -12".
    pub fn reasons(&self) -> String {
        let mut penalties: Vec<_> = self.penalties.iter().collect();
        penalties.sort_by_key(|(_, points)| std::cmp::Reverse(**points));
        let each: Vec<_> =
            penalties.iter().map(|(sign, points)| format!("{sign} -{points}")).collect();
        each.join(", ")
    }
}
