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
fn every_risk_of_every_recorded_run_has_a_sign_a_check_and_a_fix() {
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
