//! The first rules on real runs with planted faults.

use crate::support::*;

#[test]
fn slow_runs_get_one_finding_each() {
    for (recording, cause, symptom) in [
        ("skewed-join", "skewed-join", "long-tail"),
        ("skewed-grouping", "skewed-grouping", "long-tail"),
        ("skewed-input", "skewed-input", "long-tail"),
        ("spill-everywhere", "too-few-partitions", "spill"),
        ("heavy-closure", "heavy-closure", "slow"),
        ("gc-pressure", "user-memory", "high-gc"),
    ] {
        let report = json(&[&event_log(recording)]);
        let findings = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["severity"] != "info");
        let named: Vec<_> =
            findings.map(|finding| [&finding["cause"], &finding["symptom"]]).collect();
        assert_eq!(named, [[cause, symptom]], "{recording}");
    }
}

#[test]
fn healthy_runs_get_no_warning_although_their_ratios_are_high() {
    for recording in ["healthy-sql", "healthy-rdd", "cached", "streaming"] {
        let log = event_log(recording);
        assert_eq!(run(&[&log, "--fail-on", "warning"]).status, 0, "{recording}");
        let stages = json(&["stages", &log]);
        assert!(
            stages
                .as_array()
                .unwrap()
                .iter()
                .any(|stage| stage["serializationOverhead"].as_f64() > Some(0.1))
        );
    }
}

#[test]
fn a_missing_end_is_incomplete_not_failed() {
    let log = unpacked(event_log("healthy-sql"));
    let lines = lines(&log);
    let report = diagnose_bytes(&lines[..lines.len() - 1].concat());
    assert_eq!(
        (&report["application"]["outcome"], &report["retry"]),
        (&"incomplete".into(), &serde_json::Value::Null)
    );
    assert!(problems(&report).contains("no ApplicationEnd"));
}

#[test]
fn a_fingerprint_survives_other_ids_and_line_numbers() {
    let log = String::from_utf8(unpacked(event_log("skewed-input"))).unwrap();
    let shifted = log
        .replace("\"Stage ID\":0", "\"Stage ID\":70")
        .replace("\"Stage IDs\":[0]", "\"Stage IDs\":[70]")
        .replace(".py:11", ".py:204");
    let [before, after] =
        [log, shifted].map(|log| diagnose_bytes(log.as_bytes())["findings"][0].clone());
    assert_ne!(before["stages"], after["stages"]);
    assert_eq!(before["fingerprint"], after["fingerprint"]);
}

#[test]
fn stopping_a_stream_cancels_its_batch_and_is_no_failure() {
    for logs in ["fixed/windows-never-closed", "rush-hour-outruns-writer"].map(recording) {
        for input in [format!("{logs}/driver.log.zst"), format!("{logs}/eventlog.zst"), logs] {
            assert_eq!(json(&[&input])["application"]["outcome"], "succeeded", "{input}");
        }
    }
}
