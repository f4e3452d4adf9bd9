//! The merged settings, and the forms in which they are printed. The scripts are constructed.

use std::fs;

use crate::support::*;

const SCRIPT: &str = r#"#!/bin/bash
DAY=$(date +%F) # today's
"$SPARK_HOME/bin/spark-submit" --executor-memory "$HEAP" \
  --conf spark.db.password=hunter2hunter2 --name '$(literal)' \
  job.py --day "$DAY"
"#;

#[test]
fn every_recorded_runs_fix_is_valid_for_its_spark() {
    let mut suggestions = 0;
    for report in run(&["lab/recordings", "--format", "json"]).json_lines() {
        let conf = report["conf"].as_object().unwrap();
        let Some(version) =
            report["application"]["spark_version"].as_str().filter(|_| !conf.is_empty())
        else {
            continue;
        };
        let properties: String = conf
            .iter()
            .map(|(key, value)| format!("{key} {}\n", value.as_str().unwrap()))
            .collect();
        let lint = piped(
            &["lint", "-", "--spark-version", version, "--format", "json"],
            properties.as_bytes(),
        )
        .json();
        let is_wrong = |finding: &&serde_json::Value| {
            finding["severity"] == "critical"
                || finding["severity"] == "warning" && finding["cause"] == "invalid-config"
        };
        assert_eq!(
            lint["findings"].as_array().unwrap().iter().find(is_wrong),
            None,
            "{properties}"
        );
        suggestions += 1;
    }
    assert!(suggestions >= 40, "{suggestions}");
}

#[test]
fn a_fault_in_the_code_gets_no_setting() {
    let report = json(&[&recording("ansi-divide")]);
    assert_eq!(report["conf"], serde_json::json!({}));
    assert!(run(&[&recording("group-then-sum")]).ok().contains("No setting cures this."));
}

#[test]
fn the_fix_is_printed_as_flags_properties_or_the_users_script() {
    let logs = recording("small-heap-hash-join");
    let heap = json(&[&logs])["conf"]["spark.executor.memory"].as_str().unwrap().to_owned();
    assert_eq!(
        run(&[&logs, "--print-conf", "flags"]).ok(),
        format!("--conf spark.executor.memory={heap}\n")
    );
    assert_eq!(
        run(&[&logs, "--print-conf", "properties"]).ok(),
        format!("spark.executor.memory {heap}\n")
    );
    let masked = SCRIPT.replace("hunter2hunter2", "*****");
    assert_eq!(
        piped(&[&logs, "--rewrite", "-"], SCRIPT.as_bytes()).ok(),
        masked.replace("$HEAP", &heap)
    );
    insta::assert_snapshot!(
        piped(&[&recording("skewed-join"), "--rewrite", "-"], SCRIPT.as_bytes()).ok()
    );
}

#[test]
fn a_script_is_never_replaced_by_its_masked_copy() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("submit.sh");
    fs::write(&script, SCRIPT).unwrap();
    let path = script.to_str().unwrap();
    assert!(
        run(&[&recording("skewed-join"), "--rewrite", path, "-o", path])
            .refusal()
            .contains("may not replace")
    );
    assert_eq!(fs::read_to_string(&script).unwrap(), SCRIPT);
}

#[test]
fn a_fix_stays_within_the_limits() {
    let logs = recording("small-heap-hash-join");
    assert_eq!(json(&[&logs, "--max-memory", "1280m"])["conf"]["spark.executor.memory"], "896m");
    let report = json(&[&logs, "--max-memory", "800m"]);
    assert_eq!(report["conf"], serde_json::json!({}));
    assert!(report["findings"][0]["fix"]["advice"].to_string().contains("more than the limit"));
    assert_eq!(
        json(&[&recording("cores-max-left-at-two"), "--max-executors", "1"])["conf"],
        serde_json::json!({})
    );
}

#[test]
fn a_rewritten_script_keeps_its_references_and_loses_its_secrets() {
    let script = "PW=abc12\nexport DB_PASSWORD=$(vault read x)\nspark-submit --executor-memory 1g --conf spark.a.password=$PW \\\n --conf spark.b.password=postgres --jars postgresql.jar \\\n --conf spark.c.secret=\"$SECRET\" --conf spark.security.credentials.hive.enabled=false job.py --token \"$TOKEN\" -password xyz98\n";
    let expected =
        script.replace("abc12", "*****").replace("=postgres", "=*****").replace("xyz98", "*****");
    assert_eq!(
        piped(&[&recording("small-heap-hash-join"), "--rewrite", "-"], script.as_bytes()).ok(),
        expected
    );
}

#[test]
fn a_script_that_lint_rewrote_passes_lint() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("submit.sh");
    let command = "spark-submit --master yarn --executor-memory 20g --executor-cores 5 \\\n  \
                   --conf spark.sql.shufle.partitions=400 job.jar\n";
    fs::write(&script, command).unwrap();
    let path = script.to_str().unwrap();
    let rewritten = run(&["lint", path, "--max-memory", "8g", "--rewrite", path]).ok();
    insta::assert_snapshot!(rewritten);
    piped(&["lint", "-", "--max-memory", "8g", "--fail-on", "warning"], rewritten.as_bytes()).ok();
}

#[test]
fn a_limit_that_the_settings_impose_is_lifted() {
    for (job, key, value) in [
        ("records-per-file-left-low", "spark.sql.files.maxRecordsPerFile", "0"),
        ("split-size-in-kilobytes", "spark.sql.files.maxPartitionBytes", "2m"),
        ("one-executor-allowed", "spark.dynamicAllocation.maxExecutors", "4"),
    ] {
        assert_eq!(json(&[&recording(job)])["conf"], serde_json::json!({ key: value }));
    }
}
