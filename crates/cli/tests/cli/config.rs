//! Thresholds, prices and ignored findings in `sparkwhy.toml`.

use crate::support::*;

fn configured(config: &str, name: &str, flags: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sparkwhy.toml"), config).unwrap();
    finish(command([root().join(recording(name))]).args(flags).current_dir(folder.path()), b"")
}

#[test]
fn an_ignored_finding_trips_nothing_and_shows_its_reason() {
    let ignore = |job| {
        format!(
            "[[ignore]]\njob = \"{job}\"\ncause = \"skewed-join\"\nreason = \"Guests get ids in March.\"\n"
        )
    };
    let ignored = configured(&ignore("daily-*"), "skewed-join", &["--fail-on", "warning"]);
    assert!(ignored.ok().contains("skewed-join is ignored: Guests get ids in March."));
    assert_eq!(configured(&ignore("weekly-*"), "skewed-join", &["--fail-on", "warning"]).status, 1);
}

#[test]
fn what_ended_a_run_cannot_be_ignored() {
    let config = "[[ignore]]\njob = \"*\"\ncause = \"user-exception\"\nreason = \"Known.\"\n";
    assert_eq!(configured(config, "null-pointer", &["--fail-on", "critical"]).status, 1);
}

#[test]
fn a_threshold_moves_the_severity() {
    let report =
        configured("[thresholds]\nwarning_share = 0.9\n", "skewed-join", &["--format", "json"])
            .json();
    assert_eq!(report["findings"][0]["severity"], "info");
}

#[test]
fn a_price_gives_money() {
    let report = configured(
        "[prices]\ncore_hour = 2\ngib_hour = 0.5\ncurrency = \"EUR\"\n",
        "skewed-join",
        &["--format", "json"],
    )
    .json();
    let resources = &report["account"]["resources"];
    let number = |name: &str| resources[name].as_f64().unwrap();
    assert!(
        (number("cost") - 2.0 * number("core_hours_held") - 0.5 * number("memory_hours_held"))
            .abs()
            < 1e-9
    );
    // Two executors of two cores, for the last 14 s or so of the run.
    assert!((45.0..68.0).contains(&(number("core_hours_held") * 3600.0)));
    assert_eq!(
        json(&[&recording("skewed-join")])["account"]["resources"]["cost"],
        serde_json::Value::Null
    );
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (config, words) in [
        ("[thresholds]\nwarning_share = 20\n", "line 2: expected a share"),
        ("[prices]\ncore_hours = 1\n", "line 2: unknown field `core_hours`"),
        ("\n[[ignore]]\njob = \"a\"\ncause = \"skewed-join\"\n", "missing field `reason`"),
        (
            "[[ignore]]\njob = \"a\"\ncause = \"skew\"\nreason = \"b\"\n",
            "line 3: unknown variant `skew`",
        ),
    ] {
        let refusal = configured(config, "skewed-join", &[]).refusal();
        assert!(refusal.contains(words), "{refusal}");
    }
}
