//! `run` and `tune` around a constructed spark-submit that plays recorded logs back.
//! `lab/tests/test_launch.py` does the same around the real one.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::*;

/// `play NAME` prints a recording's driver log and leaves its event log where Spark would.
const PRELUDE: &str = r#"#!/bin/sh
printf '%s\n' "$@" > arguments
echo ran >> runs
for word; do case $word in spark.eventLog.dir=file:*) events=${word#*file:};; esac; done
play() { cat "$1.log" >&2; cp "$1.events" "$events/app"; }
"#;

struct Stand(tempfile::TempDir);

impl Stand {
    fn new(script: &str, recordings: &[(&str, &str)]) -> Self {
        let stand = Self(tempfile::tempdir().unwrap());
        let file = |name: &str| stand.0.path().join(name);
        // Written by another process, since a file that one of our children holds open cannot be run.
        fs::write(file("script"), format!("{PRELUDE}{script}")).unwrap();
        assert!(
            Command::new("install")
                .arg(file("script"))
                .arg(file("spark-submit"))
                .status()
                .unwrap()
                .success()
        );
        for (name, logs) in recordings {
            fs::write(
                file(&format!("{name}.log")),
                unpacked(format!("{}/driver.log.zst", recording(logs))),
            )
            .unwrap();
            fs::write(file(&format!("{name}.events")), unpacked(event_log(logs))).unwrap();
        }
        stand
    }

    fn command(&self, ours: &[&str], theirs: &[&str]) -> Command {
        let mut command = command([ours, &["--", "./spark-submit"], theirs].concat());
        command.current_dir(self.0.path()).env("SPARK_CONF_DIR", ".");
        command
    }

    fn run(&self, ours: &[&str], theirs: &[&str]) -> Ran {
        finish(&mut self.command(ours, theirs), b"")
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn runs(&self) -> usize {
        self.read("runs").lines().count()
    }
}

fn small_heap() -> Stand {
    let script = r#"case "$*" in *"memory 460m"*) play bad; exit 1;; *) play good;; esac"#;
    Stand::new(script, &[("bad", "small-heap-hash-join"), ("good", "healthy-sql")])
}

const SMALL: &[&str] = &[
    "--executor-memory",
    "460m",
    "--conf",
    "spark.db.password=hunter2",
    "job.py",
    "--token",
    "s3cr3t value",
    "$(touch x); y",
];

#[test]
fn output_input_and_status_pass_through_and_the_logs_are_private() {
    let stand = Stand::new("cat; printf half; echo warned >&2; exit 7", &[]);
    let ran = finish(&mut stand.command(&["run"], &["job.py"]), b"typed\n");
    assert_eq!((ran.status, ran.stderr.as_str()), (7, "warned\n"));
    assert!(
        ran.stdout.starts_with("typed\nhalf") && ran.stdout.contains("exit status 7"),
        "{}",
        ran.stdout
    );
    let kept = fs::read_dir(stand.0.path().join("sparkwhy-runs")).unwrap().next().unwrap().unwrap();
    assert_eq!(kept.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(fs::read_to_string(kept.path().join("1/driver.log")).unwrap().contains("warned\n"));
}

#[test]
fn a_retry_edits_the_users_own_arguments_and_shows_no_secret() {
    let stand = small_heap();
    let ran = stand.run(&["run", "--retry", "3", "--format", "json"], SMALL);
    assert!(!ran.stdout.contains("hunter2") && !ran.stdout.contains("s3cr3t"), "{}", ran.stdout);
    let result = ran.json();
    assert_eq!((stand.runs(), &result["attempts"][0]["cause"]), (2, &"heap-too-small".into()));
    assert_eq!(result["application"]["outcome_basis"], "exit-status");
    let heap = result["attempts"][1]["conf"]["spark.executor.memory"].as_str().unwrap();
    assert!(
        stand.read("arguments").starts_with(&format!(
            "--executor-memory\n{heap}\n--conf\nspark.db.password=hunter2\n"
        ))
    );
    assert!(stand.read("arguments").ends_with("job.py\n--token\ns3cr3t value\n$(touch x); y\n"));
    assert_eq!(
        result["command"],
        format!(
            "./spark-submit --executor-memory {heap} --conf 'spark.db.password=*****' job.py --token '*****' '$(touch x); y'"
        )
    );
}

#[test]
fn nothing_runs_twice_unless_asked_and_curable() {
    let in_code = Stand::new("play bad; exit 1", &[("bad", "small-heap-hash-join")]);
    for (stand, flags, status, reason) in [
        (small_heap(), &["run"][..], 1, "Command"),
        (small_heap(), &["run", "--retry", "2", "--max-memory", "800m"], 1, "within the limits"),
        (
            Stand::new("play bad; exit 1", &[("bad", "ansi-divide")]),
            &["run", "--retry", "2"],
            1,
            "cure user-exception",
        ),
        (
            Stand::new("play slow", &[("slow", "skewed-join")]),
            &["run", "--retry", "2"],
            0,
            "skewed-join",
        ),
    ] {
        let ran = stand.run(flags, SMALL);
        assert_eq!((ran.status, stand.runs()), (status, 1));
        assert!(ran.stdout.contains(reason), "{}", ran.stdout);
    }
    let ran = in_code.run(&["run", "--retry", "2"], &["--executor-memory", "8g", "job.py"]);
    assert!(ran.stdout.contains("over the submitted 8g") && in_code.runs() == 1, "{}", ran.stdout);
}

#[test]
fn the_users_own_event_log_folder_is_kept() {
    let stand = Stand::new("", &[]);
    fs::write(
        stand.0.path().join("spark-defaults.conf"),
        "spark.eventLog.enabled true\nspark.eventLog.dir hdfs:///history\n",
    )
    .unwrap();
    assert!(stand.run(&["run"], &["job.py"]).ok().contains("Fetch it"));
    assert!(!stand.read("arguments").contains("eventLog.dir"));
}

#[test]
fn a_signal_reaches_the_job_and_ends_the_retries() {
    let stand = Stand::new(
        "trap 'play bad; exit 143' TERM; echo ready; while :; do sleep 0.05; done",
        &[("bad", "small-heap-hash-join")],
    );
    let mut child = stand.command(&["run", "--retry", "2"], SMALL).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(output.next().unwrap().unwrap(), "ready");
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!((child.wait_with_output().unwrap().status.code(), stand.runs()), (Some(143), 1));
}

#[test]
fn what_is_not_spark_submit_is_refused() {
    for (words, cause) in [
        (&["ls", "job.py"][..], "must begin with spark-submit"),
        (&["spark-submit", "--conf"], "no application"),
        (&["/absent/spark-submit", "job.py"], "cannot start"),
    ] {
        let logs = tempfile::tempdir().unwrap();
        assert!(
            run(&[&["run", "--logs", logs.path().to_str().unwrap(), "--"], words].concat())
                .refusal()
                .contains(cause)
        );
    }
}

#[test]
fn tune_claims_a_win_only_when_the_repeats_show_one() {
    let recordings =
        [("slow", "skewed-join"), ("fast", "healthy-sql"), ("bad", "small-heap-hash-join")];
    let tune = |script| {
        let stand = Stand::new(script, &recordings);
        let result = stand
            .run(&["tune", "--for", "cost", "--runs", "6", "--format", "json"], &["job.py"])
            .json();
        assert!((2..=6).contains(&stand.runs()));
        result
    };
    let won = tune(r#"case "$*" in *forceOptimize*) play fast;; *) play slow;; esac"#);
    assert_eq!(won["conf"]["spark.sql.adaptive.forceOptimizeSkewedJoin"], "true", "{won}");
    for script in [
        "play slow",
        "if [ $(wc -l < runs) = 2 ]; then play fast; else play slow; fi",
        "if [ $(wc -l < runs) = 1 ]; then play slow; else play fast; fi",
        r#"case "$*" in *forceOptimize*) play bad;; *) play slow;; esac"#,
    ] {
        let result = tune(script);
        assert!(
            result["conclusion"].as_str().unwrap().starts_with("No win")
                && result["command"].is_null(),
            "{result}"
        );
    }
}

#[test]
fn input_that_a_retry_would_lack_is_refused_before_any_run() {
    let stand = small_heap();
    let rows = fs::File::open(stand.0.path().join("script")).unwrap();
    let output = stand.command(&["run", "--retry", "1"], SMALL).stdin(rows).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains("only the first run") && !stand.0.path().join("runs").exists());
}
