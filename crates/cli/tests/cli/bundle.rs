use serde_json::Value;

use crate::support::*;

#[test]
fn the_three_files_are_written() {
    let (scratch, logs) = (Scratch::new(), recording("clearing-account-join-then-group"));
    run(&["bundle", &logs, "-o", &scratch.path("new/folder")]).ok();
    assert!(
        std::fs::read(scratch.path("new/folder/ExecutionPlan.pdf")).unwrap().starts_with(b"%PDF-")
    );
    let mut report: Value =
        serde_json::from_str(&scratch.read("new/folder/DiagnosticReport.json")).unwrap();
    let added =
        ["baseline", "risks"].map(|key| report.as_object_mut().unwrap().remove(key).unwrap());
    assert_eq!(report, json(&[&logs]));
    assert_eq!(added[0]["whole"]["duration_ms"][0], report["application"]["duration_ms"]);
    assert!(added[1][0]["growth"].as_f64() > Some(1.0));
    insta::assert_snapshot!(scratch.read("new/folder/RemediationPlaybook.md"));
}

#[test]
fn every_risk_has_a_sign_a_check_and_a_fix() {
    let (scratch, mut titles) = (Scratch::new(), std::collections::BTreeSet::new());
    for log in lab_logs() {
        run(&["bundle", &log, "-o", &scratch.path("")]).ok();
        let report: Value = serde_json::from_str(&scratch.read("DiagnosticReport.json")).unwrap();
        for risk in report["risks"].as_array().unwrap() {
            let fix = &risk["fix"];
            assert!(
                fix["advice"][0].is_string() || fix["conf"] != serde_json::json!({}),
                "{log}: {risk}"
            );
            assert!(risk["check"].as_str().unwrap().starts_with("sparkwhy ") && risk["sign"] != "");
            titles.insert(risk["title"].to_string());
        }
    }
    insta::assert_debug_snapshot!(titles);
}

#[test]
fn a_run_that_is_short_of_memory_is_promised_no_growth() {
    let scratch = Scratch::new();
    for job in [
        "skewed-merge-join-oom",
        "small-heap-hash-join",
        "slots-split-aggregation-memory",
        "stream-join-without-watermark",
    ] {
        run(&["bundle", &recording(job), "-o", &scratch.path("")]).ok();
        assert!(
            scratch
                .read("RemediationPlaybook.md")
                .contains("at a limit of memory with today's data"),
            "{job}"
        );
    }
}

#[test]
fn another_jobs_baseline_is_refused() {
    let (scratch, stored) = (Scratch::new(), "crates/cli/tests/stored/baseline-1.toml");
    let arguments =
        ["bundle", &event_log("healthy-sql"), "--baseline", stored, "-o", &scratch.path("")];
    assert!(run(&arguments).refusal().contains("too little in common"));
}
