use serde_json::Value;

use crate::support::*;

fn twin(job: &str) -> String {
    event_log(&format!("fixed/{job}"))
}

fn parts(comparison: &Value) -> Vec<(String, i64)> {
    let part =
        |share: &Value| (share["factor"].as_str().unwrap().into(), share["ms"].as_i64().unwrap());
    comparison["attribution"].as_array().unwrap().iter().map(part).collect()
}

#[test]
fn what_users_read() {
    for job in ["broadcast-joins-disabled", "cores-max-left-at-two"] {
        insta::assert_snapshot!(job, run(&["compare", &twin(job), &event_log(job)]).ok());
    }
    let job = "copied-shuffle-partitions";
    insta::assert_snapshot!(
        job,
        run(&["compare", &event_log(job), &twin(job), "--format", "markdown"]).ok()
    );
}

#[test]
fn a_difference_is_put_down_to_what_was_changed_in_either_direction() {
    let cases = [
        ("stale-shuffle-hash-hint", "plan"),
        ("group-for-a-podium", "plan"),
        ("udf-captures-dictionary", "plan"),
        ("running-total-by-self-join", "plan"),
        ("threshold-lets-registry-through", "plan"),
        ("zstd-at-high-level", "settings"),
        ("split-size-in-kilobytes", "settings"),
        ("cores-max-left-at-two", "executors"),
        ("one-host-lacks-fast-library", "environment"),
        ("jdbc-range-holds-most-rows", "data"),
        ("with-column-in-a-loop", "driver"),
    ];
    for (job, factor) in cases {
        let worse = json(&["compare", &twin(job), &event_log(job)]);
        let better = json(&["compare", &event_log(job), &twin(job)]);
        assert!(
            matches!(&parts(&worse)[0], (own, 1..) if own == factor),
            "{job}: {:?}",
            parts(&worse)
        );
        assert!(
            matches!(&parts(&better)[0], (own, ..0) if own == factor),
            "{job}: {:?}",
            parts(&better)
        );
        assert_eq!(worse["appeared"][0]["cause"], better["went_away"][0]["cause"], "{job}");
        assert!(worse["appeared"][0].is_object(), "{job}");
    }
}

#[test]
fn the_parts_add_up_for_any_two_runs() {
    let (logs, mut rng) = (lab_logs(), fastrand::Rng::with_seed(6));
    for _ in 0..60 {
        let [before, after] = [(); 2].map(|()| rng.choice(&logs).unwrap().as_str());
        let comparison = json(&["compare", before, after]);
        let took = |side: &str| comparison[side]["duration_ms"].as_i64().unwrap();
        let sum: i64 = parts(&comparison).iter().map(|(_, ms)| ms).sum();
        assert_eq!(sum, took("after") - took("before"), "{before} {after}");
    }
}

#[test]
fn stages_are_matched_whatever_their_ids() {
    let log = String::from_utf8(unpacked(event_log("skewed-join"))).unwrap();
    let swapped = log
        .replace("Stage ID\":0,", "Stage ID\":9,")
        .replace("Stage ID\":1,", "Stage ID\":0,")
        .replace("Stage ID\":9,", "Stage ID\":1,");
    let swapped = swapped
        .replace("IDs\":[0],\"Prop", "IDs\":[9],\"Prop")
        .replace("IDs\":[1],\"Prop", "IDs\":[0],\"Prop")
        .replace("IDs\":[9],\"Prop", "IDs\":[1],\"Prop");
    assert_ne!(swapped, log);
    let comparison =
        piped(&["compare", &event_log("skewed-join"), "-", "--format", "json"], swapped.as_bytes())
            .json();
    assert_eq!(parts(&comparison), []);
    assert!(
        comparison["stages"]
            .as_array()
            .unwrap()
            .iter()
            .all(|stage| stage["before_ms"] == stage["after_ms"])
    );
}

#[test]
fn what_limits_a_comparison_is_said() {
    let notes =
        json(&["compare", &event_log("healthy-sql"), &event_log("secrets")])["notes"].to_string();
    assert!(notes.contains("different jobs") && notes.contains("later run failed"), "{notes}");
    let text = format!("{}/driver.log.zst", recording("secrets"));
    assert!(
        run(&["compare", &text, &event_log("secrets")])
            .refusal()
            .contains("needs the run's event log")
    );
}
