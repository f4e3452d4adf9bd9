use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Account, Cause, Confidence, ExecutorMemory, Layer, Outcome, OutcomeBasis, Retry, Severity,
    Side, Symptom, Unit,
};

pub const SCHEMA_VERSION: u32 = 1;

/// Spark settings, by key.
pub type Conf = BTreeMap<String, String>;

/// The diagnosis of one attempt of one Spark application.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub application: Application,
    /// Most important first: the first is the verdict.
    pub findings: Vec<Finding>,
    /// The fixes worth applying, merged and consistent.
    pub conf: Conf,
    /// Settings on which the job's own code has the last word, where that matters.
    pub overridden: Vec<Override>,
    /// Null unless a failure ended the run.
    pub retry: Option<Retry>,
    /// Null without an event log.
    pub account: Option<Account>,
    /// From `lint` only.
    pub memory: Option<ExecutorMemory>,
    /// Findings that `sparkwhy.toml` says to ignore.
    pub ignored: Vec<Ignored>,
    /// The stages that took longest, with their ratios.
    pub longest_stages: Vec<StageSummary>,
    /// What the input could not show, and how to collect it.
    pub not_checked: Vec<String>,
    /// What was lost from the input.
    pub input_problems: Vec<String>,
    /// The names of the files read.
    pub sources: Vec<String>,
}

/// Fields are null where the input does not say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Application {
    pub id: Option<String>,
    pub name: Option<String>,
    pub spark_version: Option<String>,
    pub started_at: Option<String>,
    pub duration_ms: Option<i64>,
    pub attempt: Option<String>,
    pub outcome: Option<Outcome>,
    pub outcome_basis: Option<OutcomeBasis>,
    pub jobs: u64,
    pub failed_jobs: u64,
    pub stages: u64,
    pub tasks: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub cause: Cause,
    pub symptom: Symptom,
    /// Null when the cause is unknown.
    pub layer: Option<Layer>,
    pub severity: Severity,
    pub confidence: Confidence,
    /// Other causes that the evidence allows.
    pub alternatives: Vec<Cause>,
    pub rule: String,
    /// The same in every run that has this fault.
    pub fingerprint: String,
    pub summary: String,
    /// The deepest error, as it was logged.
    pub error: Option<String>,
    pub stages: Vec<StageRef>,
    pub sql_execution: Option<u64>,
    pub side: Option<Side>,
    pub location: Option<Location>,
    /// The SQL operator at fault, as the plan names it.
    pub operator: Option<String>,
    /// The key, in a finding about one setting.
    pub setting: Option<String>,
    pub evidence: Vec<Evidence>,
    /// From the first cause to its last consequence.
    pub chain: Vec<Step>,
    /// By a replay without the fault. Null where the replay is not trusted.
    pub saving: Option<Saving>,
    pub fix: Fix,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct StageRef {
    pub id: u32,
    pub attempt: u32,
}

/// A place in the user's own code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub metric: String,
    /// A number, or a string when the unit is `text`.
    pub value: serde_json::Value,
    pub unit: Unit,
    /// The file that shows it.
    pub source: String,
    /// Counted from 1, after decompression.
    pub line: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    /// RFC 3339, in UTC.
    pub at: Option<String>,
    pub text: String,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Saving {
    pub wall_ms: i64,
    pub core_ms: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    pub conf: Conf,
    /// How the values were reached.
    pub arithmetic: Vec<String>,
    /// No setting cures it: the code or the data must change.
    pub needs_code: bool,
    pub advice: Vec<String>,
    /// Lines of PySpark or SQL with the job's own column names.
    pub snippet: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Override {
    pub key: String,
    /// What the job was started with, where that is known.
    pub submitted: Option<String>,
    pub in_force: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ignored {
    pub cause: Cause,
    pub fingerprint: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StageSummary {
    #[serde(flatten)]
    pub stage: StageRef,
    pub name: String,
    pub duration_ms: i64,
    pub tasks: u32,
    #[serde(flatten)]
    pub ratios: Ratios,
}

/// Measurements, not verdicts. Each is 0 where nothing ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ratios {
    /// The longest successful task's run time over the mean.
    pub skew_ratio: f64,
    /// GC time over run time.
    pub gc_pressure: f64,
    /// Deserialize time over run time.
    pub serialization_overhead: f64,
}

impl Report {
    /// The first finding, unless there is nothing above `info`.
    pub fn verdict(&self) -> Option<&Finding> {
        self.findings.first().filter(|finding| finding.severity > Severity::Info)
    }

    /// Keys whose value `conf` carries over to another key, with that key.
    pub fn renamed_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        let of_keys = self.findings.iter().filter(|finding| finding.rule == "setting-keys");
        of_keys.filter_map(|finding| {
            let new = finding.fix.conf.keys().find(|key| self.conf.contains_key(*key))?;
            Some((finding.setting.as_deref()?, new.as_str()))
        })
    }
}

impl std::fmt::Display for StageRef {
    /// As Spark writes it, without the usual attempt 0.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.attempt {
            0 => write!(formatter, "{}", self.id),
            attempt => write!(formatter, "{}.{attempt}", self.id),
        }
    }
}

/// The JSON Schema of a [`Report`].
pub fn json_schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<Report>()
        .into()
}
