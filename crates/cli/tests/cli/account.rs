//! Where the time went, and what the replay predicts.

use serde_json::Value;

use crate::support::*;

fn part(report: &Value, activity: &str) -> f64 {
    let parts = report["account"]["time"].as_array().unwrap();
    let ms = parts
        .iter()
        .find(|part| part["activity"] == activity)
        .map_or(0.0, |part| part["ms"].as_f64().unwrap());
    ms / report["application"]["duration_ms"].as_f64().unwrap()
}

#[test]
fn the_parts_add_up_to_the_whole_in_every_recording() {
    let logs = std::fs::read_dir(root().join("lab/recordings"))
        .unwrap()
        .map(|entry| entry.unwrap().path().join("eventlog.zst"))
        .filter(|log| log.is_file());
    let reports = finish(command(logs).args(["--format", "json"]), b"").json_lines();
    assert!(reports.len() > 100);
    reports.iter().for_each(assert_time_adds_up);
}

#[test]
fn time_is_put_down_to_what_took_it() {
    for (name, activity) in [
        ("python-udf-cleans-phones", "python"),
        ("matching-in-the-driver", "driver"),
        ("coalesce-to-one-file", "compute"),
        ("gc-pressure", "gc"),
        ("heavy-closure", "scheduling"),
        ("degraded-volume", "waiting"),
        ("executor-larger-than-worker", "executors"),
    ] {
        let share = part(&json(&[&recording(name)]), activity);
        assert!(share > 0.4, "{name}: {activity} has {share}");
    }
}

#[test]
fn a_replay_that_misses_withholds_predictions() {
    // Constructed: the log claims four times the cores that the run had.
    let log = String::from_utf8(unpacked(event_log("tiny-rdd-slices"))).unwrap();
    let [true_to_life, altered] =
        [log.clone(), log.replace("\"Total Cores\":1", "\"Total Cores\":4")]
            .map(|log| diagnose_bytes(log.as_bytes()));
    assert!(true_to_life["findings"][0]["saving"]["wall_ms"].as_i64() > Some(10_000));
    assert_ne!(true_to_life["account"]["what_if"], serde_json::json!([]));

    assert_eq!(altered["findings"][0]["cause"], "too-many-partitions");
    assert_eq!(
        (&altered["findings"][0]["saving"], &altered["account"]["what_if"]),
        (&Value::Null, &serde_json::json!([]))
    );
    assert!(altered["not_checked"].to_string().contains("predictions are withheld"));
}
