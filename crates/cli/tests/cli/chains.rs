//! The walk from the last error to the first cause, on real runs. The scoreboard checks the
//! causes of all of them; these check what is said along the way.

use serde_json::Value;

use crate::support::*;

fn verdict(input: &str) -> Value {
    json(&[input])["findings"][0].clone()
}

#[test]
fn what_users_read() {
    for name in [
        "skewed-merge-join-oom",
        "gc-heartbeat-timeout",
        "closure-field",
        "container-memory-kill",
        "static-map-leak",
        "task-deadlock",
        "shuffle-holder-released",
        "broadcast-threshold-raised",
        "driver-block-port-closed",
        "queue-without-consumer",
        "caught-last-query",
    ] {
        insta::assert_snapshot!(name, run(&[&recording(name)]).ok());
    }
    insta::assert_snapshot!("fetch-retry", run(&["--all", &recording("fetch-retry")]).ok());
    insta::assert_snapshot!("bare-exit-137", run(&["lab/constructed/bare-exit-137/logs"]).ok());
}

#[test]
fn logs_in_another_time_zone_share_the_event_logs_clock() {
    let mut checked = 0;
    for job in
        std::fs::read_dir(root().join("lab/jobs")).unwrap().map(|entry| entry.unwrap().path())
    {
        let label = std::fs::read_to_string(job.join("job.toml")).unwrap();
        let name = job.file_name().unwrap().to_str().unwrap();
        if !label.contains("time_zone")
            || !label.contains("set = \"first\"")
            || !root().join(event_log(name)).exists()
        {
            continue;
        }
        let report = json(&[&recording(name)]);
        let hour =
            |time: &Value| time.as_str().map(|time| (time[..14].to_owned(), time.ends_with('Z')));
        let from_text = report["findings"][0]["chain"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|step| step["evidence"][0]["source"] != "eventlog.zst");
        for at in from_text.filter_map(|step| hour(&step["at"])) {
            assert_eq!(Some(at), hour(&report["application"]["started_at"]), "{name}");
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

#[test]
fn a_driver_side_failure_needs_the_driver_log() {
    let alone = json(&[&event_log("closure-field")]);
    assert!(
        alone["not_checked"].to_string().contains("driver log is needed")
            && alone["findings"] == serde_json::json!([])
    );
    let application = json(&[&recording("closure-field")])["application"].clone();
    assert_eq!([&application["outcome"], &application["outcome_basis"]], ["failed", "driver-log"]);
}

#[test]
fn a_users_exception_points_to_the_users_line() {
    for (name, file, line) in [
        ("udf-key-error", "shipping.py", 8),
        ("ansi-divide", "conversion.py", 11),
        ("closure-pickle", "currency.py", 17),
    ] {
        assert_eq!(
            verdict(&recording(name))["location"],
            serde_json::json!({"file": file, "line": line})
        );
    }
}

#[test]
fn retries_are_reported_with_their_cost() {
    for name in ["task-retries", "resubmitted", "fetch-retry"] {
        let report = json(&[&recording(name)]);
        let retried = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["rule"] == "retried-failures")
            .unwrap();
        assert!(
            retried["summary"].as_str().unwrap().contains("which cost")
                && (retried["saving"]["core_ms"].as_i64() > Some(0))
                    == report["account"]["replay"]["trusted"]
                && report["application"]["outcome"] == "succeeded",
            "{name}"
        );
    }
}

#[test]
fn no_planted_secret_reaches_any_output() {
    let (folder, driver_log) = (recording("secrets"), recording("secrets/driver.log.zst"));
    assert!(String::from_utf8(unpacked(&driver_log)).unwrap().contains("PLANTED"));
    let commands: [&[&str]; 5] = [
        &[&folder, "--all"],
        &[&driver_log, "--all"],
        &["stages", &folder],
        &["executors", &folder],
        &["plan", &folder],
    ];
    for (arguments, format) in commands
        .iter()
        .flat_map(|arguments| ["text", "json", "markdown"].map(|format| (arguments, format)))
    {
        assert!(
            !run(&[arguments, &["--format", format][..]].concat()).ok().contains("PLANTED"),
            "{arguments:?}"
        );
    }
}
