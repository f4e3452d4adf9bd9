//! What `run` and `tune` report.

use serde::Serialize;

use crate::{Cause, Conf, Goal, Report};

/// One run of the user's command.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Attempt {
    /// What was changed in the command.
    pub conf: Conf,
    pub exit_status: i32,
    /// Spark jobs that failed, which a driver may go on past.
    pub failed_jobs: u64,
    /// Of the whole command.
    pub wall_ms: i64,
    /// The executors', as held.
    pub core_hours: Option<f64>,
    pub memory_hours: Option<f64>,
    /// Null unless a price is configured.
    pub cost: Option<f64>,
    /// The verdict's.
    pub cause: Option<Cause>,
    pub summary: Option<String>,
    /// The folder in which its logs are kept.
    pub logs: String,
}

/// The last attempt's report, and what led to it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Supervised {
    #[serde(flatten)]
    pub report: Report,
    pub attempts: Vec<Attempt>,
    /// Why a failure was not retried, or not again.
    pub not_retried: Option<String>,
    /// With every fix so far, and placeholders for secrets. Null if there is none.
    pub command: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Tuning {
    pub schema: u32,
    pub goal: Goal,
    /// In the order in which they ran.
    pub trials: Vec<Trial>,
    /// The share of the goal that the best settings saved in their repeats.
    pub gain: Option<f64>,
    /// The share that run-to-run noise could explain.
    pub noise: Option<f64>,
    pub conclusion: String,
    /// Empty unless the gain is beyond the noise.
    pub conf: Conf,
    pub command: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trial {
    /// Why it was run.
    pub purpose: String,
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Milliseconds or cost, by the goal. Null if it failed or was stopped.
    pub score: Option<f64>,
}
