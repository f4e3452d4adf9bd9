//! What each tool takes. The comments are what a model reads.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Diagnose {
    /// Event logs and driver or executor logs: paths, folders, archives, URLs or application ids.
    #[serde(default)]
    pub inputs: Vec<String>,
    /// A pasted error or piece of a log, alone or beside the inputs.
    pub text: Option<String>,
    /// Picks one application where the inputs hold several.
    pub app: Option<String>,
    /// Diagnoses only this query.
    pub sql: Option<u64>,
    /// Adds findings that cost little.
    #[serde(default)]
    pub all: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stages {
    /// An event log: a path, a URL or an application id.
    pub input: String,
    /// One stage's id.
    pub stage: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plan {
    /// An event log: a path, a URL or an application id.
    pub input: String,
    /// A query's id. Without it, the one that failed or took longest.
    pub sql: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Compare {
    /// The earlier run: a path, a URL or an application id.
    pub before: String,
    /// The later run.
    pub after: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lint {
    /// A script with spark-submit, spark-defaults.conf, a SparkApplication or an event log.
    #[serde(default)]
    pub inputs: Vec<String>,
    /// A spark-submit command or lines of settings, instead of a file.
    pub text: Option<String>,
    /// Such as 3.5.
    pub spark_version: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Explain {
    /// Such as skewed-join.
    pub id: Option<String>,
}
