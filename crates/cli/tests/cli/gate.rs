//! The gate on real reruns, which `benches/gate.py` recorded.

use serde_json::Value;

use crate::support::*;

const JOBS: [&str; 3] = ["store-revenue", "visit-lookup", "meter-ranking"];

fn baseline_of(scratch: &Scratch, job: &str) -> String {
    let [first, second, third] = ["run-00", "run-01", "run-02"].map(|label| rerun(job, label));
    scratch.write(job, run(&["baseline", &first, &second, &third]).ok())
}

fn judged(log: &str, baseline: &str, more: &[&str]) -> Value {
    let ran = run(&[&["gate", log, "--baseline", baseline, "--format", "json"], more].concat());
    let judgement: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!(ran.status, i32::from(judgement["passed"] == false));
    judgement
}

fn with_status(judgement: &Value, status: &str) -> Vec<String> {
    let checks =
        judgement["checks"].as_array().unwrap().iter().filter(|check| check["status"] == status);
    checks.map(|check| check["name"].as_str().unwrap().into()).collect()
}

/// A real log with each event edited, or dropped on `false`.
fn edited(log: &str, mut edit: impl FnMut(&mut Value) -> bool) -> String {
    let log = if log.ends_with(".zst") { unpacked(log) } else { std::fs::read(log).unwrap() };
    let events = lines(&log).into_iter().map(|line| serde_json::from_slice::<Value>(line).unwrap());
    events.filter_map(|mut event| edit(&mut event).then(|| format!("{event}\n"))).collect()
}

#[test]
fn reruns_pass_and_planted_regressions_trip() {
    let (scratch, mut table) = (Scratch::new(), Vec::new());
    for job in JOBS {
        let baseline = baseline_of(&scratch, job);
        for log in std::fs::read_dir(root().join("lab/reruns").join(job)).unwrap() {
            let label = log.unwrap().file_name().to_str().unwrap().replace(".zst", "");
            let judgement = judged(&rerun(job, &label), &baseline, &[]);
            assert_eq!(judgement["passed"], label.starts_with("run-"), "{job} {label}");
            table.extend(judgement["cause"].as_str().map(|cause| {
                format!("{job} {label} {:?}\n  {cause}", with_status(&judgement, "tripped"))
            }));
        }
    }
    table.sort();
    insta::assert_snapshot!(table.join("\n"));
}

#[test]
fn what_users_read() {
    let scratch = Scratch::new();
    let baseline = baseline_of(&scratch, "store-revenue");
    insta::assert_snapshot!(
        "passed",
        run(&["gate", &rerun("store-revenue", "run-03"), "--baseline", &baseline]).ok()
    );
    scratch.write("summary.md", "An earlier step.\n");
    let files = ["--junit", &scratch.path("gate.xml"), "--summary", &scratch.path("summary.md")];
    let ran = run(&[
        &["gate", &rerun("store-revenue", "broadcast-lost"), "--baseline", &baseline],
        &files[..],
    ]
    .concat());
    insta::assert_snapshot!("tripped", ran.stdout);
    insta::assert_snapshot!("junit", scratch.read("gate.xml"));
    assert!(scratch.read("summary.md").starts_with("An earlier step.\n# Gate FAILED"));
}

/// The stored file is never regenerated: it stands for those that users keep.
#[test]
fn a_baseline_of_format_1_opens_whole() {
    let (scratch, stored) = (Scratch::new(), "crates/cli/tests/stored/baseline-1.toml");
    assert_eq!(judged(&rerun("store-revenue", "run-03"), stored, &[])["passed"], true);
    assert!(
        with_status(&judged(&rerun("store-revenue", "broadcast-lost"), stored, &[]), "tripped")
            .contains(&"plan".into())
    );
    run(&[
        "bundle",
        &rerun("store-revenue", "run-03"),
        "--baseline",
        stored,
        "-o",
        &scratch.path(""),
    ])
    .ok();
    let opened: Value = serde_json::from_str(&scratch.read("DiagnosticReport.json")).unwrap();
    let text = std::fs::read_to_string(root().join(stored)).unwrap();
    assert_eq!(opened["baseline"], toml::from_str::<Value>(&text).unwrap());
    let resaved = scratch.write("resaved", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(judged(&rerun("store-revenue", "run-03"), &resaved, &[])["passed"], true);
}

/// Constructed: a rerun's tasks are given more GC or deserialize time.
#[test]
fn a_ratio_trips_only_past_its_tolerance_and_at_a_real_cost() {
    let scratch = Scratch::new();
    let baseline = baseline_of(&scratch, "visit-lookup");
    for (metric, check) in
        [("JVM GC Time", "gc-pressure"), ("Executor Deserialize Time", "serialization-overhead")]
    {
        let raised = |share: f64| {
            scratch.write(
                "raised",
                edited(&rerun("visit-lookup", "run-01"), |event| {
                    if let Some(metrics) = event.get_mut("Task Metrics") {
                        let more = metrics["Executor Run Time"].as_f64().unwrap() * share;
                        metrics[metric] = (metrics[metric].as_i64().unwrap() + more as i64).into();
                    }
                    true
                }),
            )
        };
        assert!(
            with_status(&judged(&raised(0.06), &baseline, &[]), "harmless").contains(&check.into())
        );
        let much = raised(0.4);
        assert_eq!(with_status(&judged(&much, &baseline, &[]), "tripped"), [check]);
        assert_eq!(
            judged(&much, &baseline, &["--tolerance", &format!("{check}=0.6")])["passed"],
            true
        );
        let config =
            scratch.write("sparkwhy.toml", format!("[gate]\n{} = 0.6\n", check.replace('-', "_")));
        assert_eq!(judged(&much, &baseline, &["--config", &config])["passed"], true);
    }
}

#[test]
fn one_fast_run_in_a_baseline_hides_no_regression() {
    let scratch = Scratch::new();
    let [first, second, slow] =
        ["run-00", "run-01", "more-data"].map(|label| rerun("visit-lookup", label));
    let fast = scratch.write(
        "fast",
        edited(&rerun("visit-lookup", "run-02"), |event| {
            if event["Event"] == "SparkListenerApplicationStart" {
                event["Timestamp"] = (event["Timestamp"].as_i64().unwrap() + 8000).into();
            }
            true
        }),
    );
    let baseline = scratch.write("baseline", run(&["baseline", &first, &second, &fast]).ok());
    assert!(with_status(&judged(&slow, &baseline, &[]), "tripped").contains(&"run-time".into()));
}

#[test]
fn a_noisy_baseline_widens_its_limits() {
    let scratch = Scratch::new();
    let [first, second, slow] =
        ["run-00", "run-01", "more-data"].map(|label| rerun("meter-ranking", label));
    let noisy = scratch.write("noisy", run(&["baseline", &first, &second, &slow]).ok());
    let judgement = judged(&slow, &noisy, &[]);
    assert_eq!(
        (&judgement["passed"], &judgement["checks"][1]["measured"]["widened"]),
        (&true.into(), &true.into())
    );
}

/// Constructed: a rerun loses its end, or its last job fails.
#[test]
fn a_failed_run_never_passes_and_an_unfinished_one_needs_a_window() {
    let (scratch, log) = (Scratch::new(), rerun("visit-lookup", "run-03"));
    let baseline = baseline_of(&scratch, "visit-lookup");
    let cut =
        scratch.write("cut", edited(&log, |event| event["Event"] != "SparkListenerApplicationEnd"));
    assert_eq!(with_status(&judged(&cut, &baseline, &[]), "tripped"), ["outcome"]);
    assert_eq!(judged(&cut, &baseline, &["--window", "10m"])["passed"], true);
    assert_eq!(
        with_status(&judged(&cut, &baseline, &["--window", "1h..2h"]), "tripped"),
        ["outcome"]
    );
    let failed = scratch.write("failed", edited(&log, |event| {
        if let Some(result) = event.get_mut("Job Result") {
            *result = serde_json::json!({"Result": "JobFailed", "Exception": {"Message": "java.io.IOException: No space left on device"}});
        }
        true
    }));
    for window in [&[][..], &["--window", "10m"]] {
        assert!(
            judged(&failed, &baseline, window)["cause"].as_str().unwrap().starts_with("disk-full")
        );
    }
    let [first, second] = ["run-00", "run-01"].map(|label| rerun("visit-lookup", label));
    assert!(run(&["baseline", &first, &second, &failed]).refusal().contains("it failed"));
    assert!(run(&["baseline", &first, &second, &cut]).refusal().contains("--window"));
}

/// Constructed, from one real run under three ids.
fn baseline_of_copies(scratch: &Scratch, log: &str, more: &[&str]) -> String {
    let [first, second, third] = ["a", "b", "c"].map(|id| {
        scratch.write(
            id,
            edited(log, |event| {
                event.get_mut("App ID").into_iter().for_each(|own| *own = id.into());
                true
            }),
        )
    });
    scratch.write("baseline", run(&[&["baseline", &first, &second, &third], more].concat()).ok())
}

#[test]
fn every_slow_job_that_takes_30_percent_longer_trips_against_its_twin() {
    let (scratch, mut judged_jobs) = (Scratch::new(), 0);
    for twin in std::fs::read_dir(root().join("lab/recordings/fixed")).unwrap() {
        let job = twin.unwrap().file_name().into_string().unwrap();
        let baseline = baseline_of_copies(&scratch, &event_log(&format!("fixed/{job}")), &[]);
        let judgement = judged(&event_log(&job), &baseline, &[]);
        let took = |side: &str| judgement["comparison"][side]["duration_ms"].as_f64().unwrap();
        if took("after") >= 1.3 * took("before") {
            assert_eq!(judgement["passed"], false, "{job}");
            judged_jobs += 1;
        }
    }
    assert!(judged_jobs > 80);
}

#[test]
fn a_window_hides_no_new_or_repeated_work_of_a_job_of_its_own() {
    let scratch = Scratch::new();
    for job in ["cache-table-for-one-query", "group-then-sum", "one-query-per-store"] {
        let baseline = baseline_of_copies(&scratch, &event_log(&format!("fixed/{job}")), &[]);
        assert_eq!(
            judged(&event_log(job), &baseline, &["--window", "1h"])["passed"],
            false,
            "{job}"
        );
    }
}

/// Constructed: what a driver that throws after its first query leaves in the event log.
#[test]
fn a_run_that_stops_early_does_not_pass() {
    let (scratch, log) = (Scratch::new(), event_log("five-reports-one-parse"));
    let (baseline, mut has_stopped) = (baseline_of_copies(&scratch, &log, &[]), false);
    let cut = scratch.write(
        "cut",
        edited(&log, |event| {
            let (name, was_running) = (event["Event"].as_str().unwrap(), !has_stopped);
            has_stopped |= name.ends_with("SQLExecutionEnd");
            was_running || name == "SparkListenerApplicationEnd"
        }),
    );
    let reason = judged(&cut, &baseline, &[])["reason"].to_string();
    assert!(reason.contains("of its usual 10 stages"), "{reason}");
    assert_eq!(judged(&cut, &baseline, &["--tolerance", "missing-work=1"])["passed"], true);
}

/// Constructed: lab jobs are given a shell's name.
#[test]
fn a_generic_name_makes_no_kinship() {
    let scratch = Scratch::new();
    let jobs = [
        "copied-shuffle-partitions",
        "hot-key-without-adaptive",
        "skewed-join",
        "group-then-sum",
        "healthy-sql",
    ];
    let logs = jobs.map(|job| {
        scratch.write(
            job,
            edited(&event_log(job), |event| {
                event.get_mut("App Name").into_iter().for_each(|own| *own = "pyspark-shell".into());
                true
            }),
        )
    });
    for own in &logs {
        let baseline = baseline_of_copies(&scratch, own, &[]);
        for log in &logs {
            assert_eq!(
                run(&["gate", log, "--baseline", &baseline]).status,
                if log == own { 0 } else { 2 },
                "{own} {log}"
            );
        }
    }
}

#[test]
fn a_stream_is_judged_batch_for_batch() {
    let (scratch, job) = (Scratch::new(), "stream-state-in-200-parts");
    let good = event_log(&format!("fixed/{job}"));
    let baseline = baseline_of_copies(&scratch, &good, &["--window", "0..1h"]);
    assert_eq!(judged(&good, &baseline, &["--window", "3s"])["passed"], true);
    let slow = judged(&event_log(job), &baseline, &["--window", "1m"]);
    assert!(slow["cause"].as_str().unwrap().contains("spark.sql.shuffle.partitions"), "{slow}");
    assert!(run(&["gate", &good, "--baseline", &baseline]).refusal().contains("--window"));
}

#[test]
fn a_run_of_another_job_is_refused() {
    let scratch = Scratch::new();
    let baseline = baseline_of(&scratch, "store-revenue");
    let rollback = format!("touch {}", scratch.path("rolled-back"));
    for log in lab_logs() {
        assert!(
            run(&["gate", &log, "--baseline", &baseline, "--rollback", &rollback])
                .refusal()
                .contains("too little in common"),
            "{log}"
        );
    }
    assert!(!std::fs::exists(scratch.path("rolled-back")).unwrap());
    let log = String::from_utf8(unpacked(rerun("store-revenue", "run-03"))).unwrap();
    for name in ["store-revenue-2027-01-09", "revenue by town"] {
        assert_eq!(
            judged(&scratch.write("renamed", log.replace("store-revenue", name)), &baseline, &[])["passed"],
            true
        );
    }
    let [first, second] = ["run-00", "run-01"].map(|label| rerun("store-revenue", label));
    assert!(
        run(&["baseline", &first, &second, &rerun("visit-lookup", "run-00")])
            .refusal()
            .contains("too little in common")
    );
    assert!(run(&["baseline", &first, &second, &second]).refusal().contains("at least 3"));
}

#[cfg(unix)]
#[test]
fn the_rollback_runs_only_on_a_trip_and_gets_log_text_as_text() {
    let scratch = Scratch::new();
    let baseline = baseline_of(&scratch, "visit-lookup");
    let rollback =
        format!("echo noise; printf %s \"$SPARKWHY_APPLICATION\" > {}", scratch.path("told"));
    assert_eq!(
        judged(&rerun("visit-lookup", "run-03"), &baseline, &["--rollback", &rollback])["rollback_succeeded"],
        Value::Null
    );
    let slow = scratch.write(
        "slow",
        edited(&rerun("visit-lookup", "more-data"), |event| {
            event.get_mut("App ID").into_iter().for_each(|own| *own = "$(echo run); `true`".into());
            true
        }),
    );
    assert_eq!(judged(&slow, &baseline, &["--rollback", &rollback])["rollback_succeeded"], true);
    assert_eq!(scratch.read("told"), "$(echo run); `true`");
    assert_eq!(judged(&slow, &baseline, &["--rollback", "exit 3"])["rollback_succeeded"], false);
}

#[test]
fn bad_input_is_named() {
    let (scratch, log) = (Scratch::new(), rerun("visit-lookup", "run-03"));
    let baseline = baseline_of(&scratch, "visit-lookup");
    let text = scratch.read("visit-lookup");
    let damaged = [
        (text.replace("format = 1", "format = 2"), "upgrade sparkwhy"),
        (text.replace("wall_ms = [", "wall_ms = [-"), "two numbers"),
        (text.replace("wall_ms", "wal_ms"), "wal_ms"),
        (text.replace("[settings]", "<<<<<<< HEAD"), "line "),
        (String::new(), "not a baseline"),
    ];
    for (text, words) in damaged {
        let refusal = run(&["gate", &log, "--baseline", &scratch.write("damaged", text)]).refusal();
        assert!(refusal.contains(words), "{refusal}");
    }
    let flags = [
        (["--tolerance", "skew=1"], "skew-ratio"),
        (["--tolerance", "spill=-1"], "0 or more"),
        (["--tolerance", "run-time=30"], "write 0.3"),
        (["--window", "5m..1m"], "ends before"),
        (["--window", "soon"], "FROM..TO"),
        (["--junit", &baseline], "overwrite"),
    ];
    for (flag, words) in flags {
        let refusal =
            run(&[&["gate", &log, "--baseline", &baseline], &flag[..]].concat()).refusal();
        assert!(refusal.contains(words), "{refusal}");
    }
}
