//! Diagnosing a part of an application.

use crate::support::*;

#[test]
fn one_query_is_diagnosed_as_if_it_were_the_whole() {
    let log = event_log("five-reports-one-parse");
    let plans = json(&["plan", &log]);
    let last = plans.as_array().unwrap().last().unwrap();
    let (whole, part) = (json(&[&log]), json(&[&log, "--sql", &last["id"].to_string()]));
    assert_eq!(whole["findings"][0]["cause"], "missing-cache");
    assert!(!part["findings"].to_string().contains("missing-cache"));
    assert_eq!(part["application"]["duration_ms"], last["duration"]);
    assert_time_adds_up(&part);

    let since = json(&[&log, "--since", part["application"]["started_at"].as_str().unwrap()]);
    for field in ["started_at", "jobs", "stages", "tasks"] {
        assert_eq!(since["application"][field], part["application"][field]);
    }
}

#[test]
fn a_failure_that_the_application_survived_ends_its_own_query() {
    let log = event_log("caught-read-then-fallback");
    let outcome = |query| json(&[&log, "--sql", query])["application"]["outcome"].clone();
    assert_eq!([outcome("0"), outcome("1")], ["failed", "succeeded"]);
}

#[test]
fn a_job_group_is_picked_by_name() {
    let log = event_log("job-group-cancelled");
    let text = String::from_utf8(unpacked(&log)).unwrap();
    let group = text.split("\"spark.jobGroup.id\":\"").nth(1).unwrap().split('"').next().unwrap();
    assert_eq!(json(&[&log, "--job-group", group])["findings"][0]["cause"], "cancelled");
    assert!(run(&[&log, "--job-group", "another"]).refusal().contains("no job or query"));
}

#[test]
fn a_time_can_be_typed_in_the_usual_ways() {
    let log = event_log("healthy-sql");
    for time in [
        "2020-01-02",
        "2020-01-02 10:00",
        "2020-01-02T10:00:00Z",
        "2020-01-02T10:00+01:00",
        "20000d",
    ] {
        assert!(json(&[&log, "--since", time])["application"]["jobs"].as_u64() > Some(0), "{time}");
    }
    assert!(run(&[&log, "--since", "2999-01-01"]).refusal().contains("no job or query"));
    assert!(run(&[&log, "--since", "teatime"]).refusal().contains("expected a time"));
}

#[test]
fn the_tail_of_a_run_keeps_the_drivers_time() {
    let report = json(&[&recording("matching-in-the-driver"), "--since", "2020-01-02"]);
    assert_eq!(report["findings"][0]["cause"], "driver-bound");
    assert_eq!(report["application"]["outcome_basis"], "driver-log");
}
