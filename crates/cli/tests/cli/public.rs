//! Real logs from other projects, and Spark's own expected History Server answers. They lie in
//! `../shared/public`, outside the repository, so these tests run only with `--ignored`.

use serde_json::Value;

use crate::support::*;

fn log(name: &str) -> String {
    format!("../shared/public/eventlogs/{name}")
}

fn expectation(name: &str) -> Value {
    let path = root()
        .join(format!("../shared/public/history-server-expectations/{name}_expectation.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Counts the values that both sides have, and fails on any that differs.
fn compare(ours: &Value, theirs: &Value, path: &str) -> usize {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => theirs
            .iter()
            .filter_map(|(key, value)| {
                Some(compare(ours.get(key)?, value, &format!("{path}.{key}")))
            })
            .sum(),
        (Value::Array(ours), Value::Array(theirs)) => {
            assert_eq!(ours.len(), theirs.len(), "{path}");
            ours.iter().zip(theirs).map(|(ours, theirs)| compare(ours, theirs, path)).sum()
        }
        _ => {
            assert!(
                ours == theirs || ours.is_number() && ours.as_f64() == theirs.as_f64(),
                "{path}: {ours} against Spark's {theirs}"
            );
            1
        }
    }
}

/// Compares each of Spark's rows with ours that has the same `key`.
fn compare_rows(ours: &Value, name: &str, key: &str, least: usize) {
    let theirs = expectation(name);
    for row in theirs.as_array().cloned().unwrap_or_else(|| vec![theirs.clone()]) {
        let same = ours.as_array().unwrap().iter().find(|ours| ours[key] == row[key]);
        assert!(compare(same.unwrap(), &row, name) >= least, "{name}");
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn stages_equal_sparks_expectations() {
    for (application, names) in [
        (
            "local-1422981780767",
            &[
                "stage_list_json",
                "complete_stage_list_json",
                "failed_stage_list_json",
                "one_stage_json",
                "one_stage_attempt_json",
            ][..],
        ),
        (
            "local-1426533911241",
            &["stage_list_with_accumulable_json", "stage_with_accumulable_json"],
        ),
        ("app-20180109111548-0000", &["excludeOnFailure_for_stage"]),
        ("app-20200706201101-0003", &["stage_list_with_peak_metrics", "stage_with_peak_metrics"]),
    ] {
        let ours = json(&["stages", &log(&format!("apache-spark/{application}"))]);
        names.iter().for_each(|name| compare_rows(&ours, name, "stageId", 45));
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn quantiles_equal_sparks_expectations() {
    for (application, stage, name, pointer) in [
        ("local-1430917381534", "0", "stage_task_summary_w_shuffle_write", ""),
        ("local-1430917381534", "1", "stage_task_summary_w_shuffle_read", ""),
        ("local-1430917381534", "0", "stage_task_summary_w__custom_quantiles", ""),
        ("app-20200706201101-0003", "2", "stage_with_summaries", "/taskMetricsDistributions"),
    ] {
        let theirs = expectation(name).pointer(pointer).unwrap().clone();
        let quantiles = theirs["quantiles"].to_string().replace(['[', ']'], "");
        let ours = json(&[
            "stages",
            &log(&format!("apache-spark/{application}")),
            "--stage",
            stage,
            "--quantiles",
            &quantiles,
        ]);
        assert_eq!(
            compare(&ours[0]["taskMetricsDistributions"], &theirs, name),
            39 * quantiles.split(',').count()
        );
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn executors_equal_sparks_expectations() {
    for (application, name) in [
        ("local-1422981780767", "executor_list_json"),
        ("app-20161115172038-0000", "executor_node_excludeOnFailure_unexcluding"),
        ("application_1555004656427_0144", "executor_resource_information"),
    ] {
        compare_rows(
            &json(&["executors", &log(&format!("apache-spark/{application}"))]),
            name,
            "id",
            16,
        );
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn rolled_logs_have_every_task() {
    for (name, tasks) in [
        ("spark-rapids-tools/db_sim_eventlog", 2801),
        ("spark-rapids-tools/eventlog_v2_local-1623876083964", 2801),
        ("spark_log_parser/databricks-rollover.zip", 8247),
        ("spark_log_parser/databricks-rollover-messy.zip", 8247),
    ] {
        let report = json(&[&log(name)]);
        assert_eq!(report["application"]["tasks"], tasks, "{name}");
        assert!(!problems(&report).contains("without a start"), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn damage_and_failures_are_named() {
    for (name, field, text) in [
        (
            "spark_log_parser/missing-part.zip",
            "/input_problems",
            "Part 1 of the rolled log is missing",
        ),
        ("spark_log_parser/duplicate-part.tgz", "/input_problems", "repeats"),
        ("spark-rapids-tools/malformed_json_eventlog.zstd", "/input_problems", "Line 4 "),
        ("spark-rapids-tools/truncated_eventlog", "/application/outcome", "incomplete"),
        (
            "spark-rapids-tools/incorrect_app_status_eventlog.zstd",
            "/input_problems",
            "no ApplicationStart",
        ),
        (
            "sparkscope/app-20231025121456-0004-eventLog-running-incomplete",
            "/input_problems",
            "cut off",
        ),
        ("apache-spark/local-1422981780767", "/findings/0/error", "got a 3, failing"),
        ("kubeflow/local-1776286786993.zstd", "/findings/0/error", "deliberate permanent failure"),
        (
            "spark-rapids-tools/complex_dec_eventlog.zstd",
            "/findings/0/error",
            "is not a Parquet file",
        ),
        ("spark-rapids-tools/gpu_oom_eventlog.zstd", "/findings/0/error", "GpuSplitAndRetryOOM"),
    ] {
        let found = json(&[&log(name)]).pointer(field).unwrap().to_string();
        assert!(found.contains(text), "{name}: {found}");
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn text_logs_gc_logs_and_dumps_get_their_verdicts() {
    for (name, cause, text) in [
        ("textlogs/big-data-project/spark_logs.txt", "source-unavailable", "MongoDB"),
        ("textlogs/dr-elephant/azkabanExceptionLog_1.log.txt", "unknown", "yarn logs"),
        ("gclogs/gctoolkit/ps.negative.recovery80.log", "heap-too-small", "1,940 full collections"),
        ("gclogs/gctoolkit/long_pause.log", "unknown", "once for 23s"),
        ("dumps/jthreaddump/deadlock.txt", "stuck-task", "ThreadDumpGenerator.java:98"),
        ("dumps/jthreaddump/cpu-hotspot", "slow-udf", "hotMethod"),
        ("dumps/jthreaddump/socket-io", "slow-source", "waiting on the network"),
    ] {
        let finding = json(&[&format!("../shared/public/{name}")])["findings"][0].clone();
        assert!(
            finding["cause"] == cause && finding.to_string().contains(text),
            "{name}: {finding}"
        );
    }
    for healthy in [
        "textlogs/spark-tracing",
        "textlogs/spark-rapids-tools",
        "textlogs/azure-spark-java-sdk",
        "gclogs/gcgc",
        "gclogs/gctoolkit/rotating.zip",
        "dumps/dumpling",
    ] {
        assert_eq!(
            run(&[&format!("../shared/public/{healthy}"), "--fail-on", "warning"]).status,
            0,
            "{healthy}"
        );
    }
}

#[test]
#[ignore = "needs ../shared/public"]
fn the_whole_folder_gives_a_line_each_worst_first() {
    let reports = run(&[&log(""), "--format", "json"]).json_lines();
    let has_verdict = |report: &Value| {
        report["findings"][0]["severity"].as_str().is_some_and(|severity| severity != "info")
    };
    assert_eq!((reports.len(), &reports[0]["application"]["outcome"]), (57, &"failed".into()));
    assert!(reports.is_sorted_by_key(|report| !has_verdict(report)));
}

#[test]
#[ignore = "needs ../shared/public"]
fn replays_land_near_the_real_duration_and_the_time_adds_up() {
    let reports = run(&[&log(""), "--format", "json"]).json_lines();
    reports.iter().filter(|report| !report["account"].is_null()).for_each(assert_time_adds_up);
    let mut errors: Vec<_> =
        reports.iter().filter_map(|report| report["account"]["replay"]["error"].as_f64()).collect();
    errors.sort_by(f64::total_cmp);
    assert!(errors.len() > 40 && errors[errors.len() / 2] <= 0.05, "{errors:?}");
}
