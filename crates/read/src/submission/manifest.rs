//! A SparkApplication, for Kubeflow's operator or for Apache's.

use serde_json::Value;
use sparkwhy_settings::{Stated, Submission};

use super::line_with;

/// Fields of the spec, and the settings that the operator makes of them.
const FIELDS: &[(&str, &str)] = &[
    ("/driver/cores", "spark.driver.cores"),
    ("/driver/memory", "spark.driver.memory"),
    ("/driver/memoryOverhead", "spark.driver.memoryOverhead"),
    ("/driver/javaOptions", "spark.driver.extraJavaOptions"),
    ("/executor/cores", "spark.executor.cores"),
    ("/executor/instances", "spark.executor.instances"),
    ("/executor/memory", "spark.executor.memory"),
    ("/executor/memoryOverhead", "spark.executor.memoryOverhead"),
    ("/executor/javaOptions", "spark.executor.extraJavaOptions"),
    ("/memoryOverheadFactor", "spark.kubernetes.memoryOverheadFactor"),
];
const DYNAMIC_FIELDS: &[(&str, &str)] = &[
    ("/dynamicAllocation/enabled", "spark.dynamicAllocation.enabled"),
    // The operator turns tracking on unless it is told not to.
    ("/dynamicAllocation/enabled", "spark.dynamicAllocation.shuffleTracking.enabled"),
    (
        "/dynamicAllocation/shuffleTrackingEnabled",
        "spark.dynamicAllocation.shuffleTracking.enabled",
    ),
    ("/dynamicAllocation/initialExecutors", "spark.dynamicAllocation.initialExecutors"),
    ("/dynamicAllocation/minExecutors", "spark.dynamicAllocation.minExecutors"),
    ("/dynamicAllocation/maxExecutors", "spark.dynamicAllocation.maxExecutors"),
];

pub(super) fn is_one(text: &str) -> bool {
    text.lines().any(|line| {
        line.trim_start_matches([' ', '"', '{']).starts_with("kind")
            && line.contains("SparkApplication")
    })
}

pub(super) fn parse(source: &str, text: &str) -> Result<Vec<Submission>, String> {
    // The parser's own excerpt could quote a secret.
    let documents: Vec<Value> = serde_saphyr::from_multiple(text).map_err(|error| {
        let hint = if text.contains("{{") { "; render its template first" } else { "" };
        let place = error.location().map(|place| format!(" at line {}", place.line()));
        format!("it is not valid YAML{}{hint}", place.unwrap_or_default())
    })?;
    let is_application = |document: &&Value| {
        document["kind"].as_str().is_some_and(|kind| kind.ends_with("SparkApplication"))
    };
    let mut from = 0;
    let submissions: Vec<_> = documents
        .iter()
        .filter(is_application)
        .map(|document| {
            from = line_with(text, from + 1, "SparkApplication").unwrap_or(from);
            submission(document, |key, value, words| Stated {
                key,
                value,
                source: source.into(),
                line: line_with(text, from, words),
            })
        })
        .collect();
    if submissions.is_empty() {
        Err("it holds no SparkApplication at its top level".into())
    } else {
        Ok(submissions)
    }
}

fn submission(document: &Value, state: impl Fn(String, String, &str) -> Stated) -> Submission {
    let spec = document["spec"].get("template").unwrap_or(&document["spec"]);
    let mut stated =
        vec![Stated { line: None, ..state("spark.master".into(), "k8s://".into(), "") }];
    stated.extend(
        scalar(&document["metadata"]["name"])
            .map(|name| state("spark.app.name".into(), name, "name:")),
    );
    for (section, prefix) in [("sparkConf", ""), ("hadoopConf", "spark.hadoop.")] {
        let pairs = spec[section].as_object().into_iter().flatten();
        stated.extend(pairs.map(|(key, value)| {
            state(format!("{prefix}{key}"), scalar(value).unwrap_or_default(), key)
        }));
    }
    let is_dynamic = spec["dynamicAllocation"]["enabled"] == true;
    for (path, key) in FIELDS.iter().chain(DYNAMIC_FIELDS.iter().filter(|_| is_dynamic)) {
        let value = spec.pointer(path).and_then(scalar);
        stated
            .extend(value.map(|value| Stated { line: None, ..state((*key).into(), value, path) }));
    }
    let application =
        ["mainApplicationFile", "pyFiles"].iter().find_map(|field| scalar(&spec[field]));
    Submission {
        stated,
        is_python: spec["type"] == "Python"
            || application.as_ref().is_some_and(|file| file.ends_with(".py")),
        application,
        spark_version: scalar(&spec["sparkVersion"])
            .or_else(|| scalar(&spec["runtimeVersions"]["sparkVersion"])),
        ..Submission::default()
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
