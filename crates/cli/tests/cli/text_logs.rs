//! Text input by itself. The GC logs and histograms here are constructed from the JDK's formats.

use std::fmt::Write;

use serde_json::Value;

use crate::support::*;

fn verdict_on(text: &str) -> Value {
    diagnose_bytes(text.as_bytes())["findings"][0].clone()
}

#[test]
fn one_pasted_line_is_enough() {
    for (paste, cause) in [
        (
            "Container killed by YARN for exceeding physical memory limits. 5.6 GB of 5.5 GB physical memory used.",
            "overhead-too-small",
        ),
        ("ModuleNotFoundError: No module named 'pricing'", "missing-dependency"),
        (
            "\tat a.b.C.d(C.java:1)\nCaused by: java.io.IOException: No space left on device",
            "disk-full",
        ),
        ("java.lang.OutOfMemoryError: Java heap space", "unknown"),
        ("Lost executor 3 on node7: Command exited with code 137", "unknown"),
    ] {
        let finding = verdict_on(paste);
        assert!(
            finding["cause"] == cause && finding["severity"] == "critical",
            "{paste}: {finding}"
        );
        assert!(
            cause != "unknown"
                || finding["alternatives"].as_array().unwrap().len() > 1
                    && finding["fix"]["advice"][0].is_string()
        );
    }
}

#[test]
fn an_error_is_found_among_more_different_ones_than_are_kept() {
    let mut log =
        String::from("27/01/02 10:00:00 INFO SparkContext: Running Spark version 4.0.0\n");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let word: String = std::iter::repeat_with(|| rng.lowercase()).take(12).collect();
        _ = writeln!(log, "27/01/02 10:00:01 ERROR Loader: skipped row {word}");
    }
    log += "Exception in thread \"main\" java.lang.IllegalStateException: empty\n\tat com.shop.Load.main(Load.java:7)\n";
    let report = diagnose_bytes(log.as_bytes());
    assert_eq!(report["findings"][0]["location"]["line"], 7);
    assert!(problems(&report).contains("too many different errors"));
}

/// Mebibytes in use after each collection.
type Floor = fn(u32) -> u32;

/// Twenty full collections of a 1,000 MiB heap, in each collector's words.
fn gc_logs(after: Floor) -> [String; 4] {
    let each = |line: fn(u32, u32) -> String| {
        (1..=20).map(|turn| line(turn * 60, after(turn)) + "\n").collect::<String>()
    };
    [
        each(|at, used| {
            format!(
                "[{at},000s][info][gc] GC({at}) Pause Full (G1 Compaction Pause) 999M->{used}M(1000M) 900,5ms"
            )
        }),
        each(|at, used| {
            format!(
                "[{at}.000s][info][gc] GC({at}) Garbage Collection (Allocation Rate) 999M(99%)->{used}M({}%)",
                used / 10
            )
        }),
        each(|at, used| {
            format!(
                "{at}.000: [Full GC (Ergonomics) [PSYoungGen: 9K->0K(9K)] [ParOldGen: 999000K->{used}000K(1000000K)] 999000K->{used}000K(1000009K), [Metaspace: 1K->1K(9K)], 0.9 secs]"
            )
        }),
        each(|at, used| {
            format!(
                "{at}.000: [GC (Allocation Failure) {at}.000: [ParNew (promotion failed): 9K->9K(9K), 0.1 secs]{at}.100: [CMS\n (concurrent mode failure): 999000K->{used}000K(1000000K), 0.8 secs] 999009K->{used}000K(1000009K), 0.9 secs]"
            )
        }),
    ]
}

#[test]
fn a_rising_floor_is_a_leak_and_a_level_one_is_not() {
    let floors: [(Floor, Value); 4] = [
        (|turn| 300 + turn * 33, "user-memory".into()),
        (|turn| 900 + turn % 3, "heap-too-small".into()),
        (|turn| (turn * 300).min(910), "heap-too-small".into()),
        (|turn| 400 + turn % 5 * 20, Value::Null),
    ];
    for (after, cause) in floors {
        for log in gc_logs(after) {
            assert_eq!(verdict_on(&log)["cause"], cause, "{log}");
        }
    }
}

#[test]
fn a_histogram_names_the_class_that_fills_the_heap() {
    let finding = verdict_on(
        " num     #instances         #bytes  class name (module)\n-------------------------------------------------------\n   \
         1:       4100210      412040880  [B (java.base@17.0.9)\n   2:       4000000      160000000  com.shop.PageView\n   \
         3:       4100005       98400120  java.lang.String (java.base@17.0.9)\nTotal      12200215      670441000\n",
    );
    assert_eq!(finding["cause"], "user-memory");
    assert!(
        finding["summary"].as_str().unwrap().contains("byte[] (61%)")
            && finding["summary"]
                .as_str()
                .unwrap()
                .contains("4,000,000 instances of com.shop.PageView")
    );
}

#[test]
fn logs_of_several_applications_are_kept_apart() {
    let reports = run(&[
        &recording("null-pointer"),
        &recording("healthy-rdd"),
        &recording("closure-field/driver.log.zst"),
        "--format",
        "json",
    ])
    .json_lines();
    let mut causes: Vec<_> = reports
        .iter()
        .filter(|report| report["application"]["outcome"] == "failed")
        .map(|report| report["findings"][0]["cause"].to_string())
        .collect();
    causes.sort();
    assert_eq!(
        (reports.len(), causes.join(" ").as_str()),
        (3, r#""not-serializable" "user-exception""#)
    );
}

#[test]
fn mangled_text_never_panics() {
    let sources = [
        "udf-key-error/driver.log.zst",
        "task-deadlock/executor-0.stdout.zst",
        "static-map-leak/executor-0.gc.zst",
        "heavy-closure/driver.log.zst",
        "closure-field/driver.log.zst",
    ];
    for (source, seed) in sources.iter().cycle().zip(0..20) {
        let (mut bytes, mut rng) = (unpacked(recording(source)), fastrand::Rng::with_seed(seed));
        for _ in 0..bytes.len() / 60 {
            let (at, pieces) = (
                rng.usize(..bytes.len() - 8),
                ["é", "日", "\n", "\r", "]", "[", ":", "(", ")", "\"", "->", " ", "99999999"],
            );
            let piece = pieces[rng.usize(..pieces.len())].as_bytes();
            bytes[at..at + piece.len()].copy_from_slice(piece);
        }
        piped(&["-"], &bytes).ok();
    }
}

#[test]
fn a_pods_normal_events_count() {
    // Constructed, in the form that kubectl describe prints.
    let pod = |events: &str| {
        let waited = "  Warning  FailedScheduling  9m  default-scheduler  0/6 nodes are available: 6 Insufficient memory.";
        let text = format!(
            "Name:  etl-exec-1\nNamespace:  data\nStatus:  Running\nEvents:\n{waited}\n{events}"
        );
        let first = diagnose_bytes(text.as_bytes())["findings"][0].clone();
        first["cause"].as_str().filter(|_| first["severity"] != "info").map(str::to_owned)
    };
    let placed = "  Normal  Scheduled  8m  default-scheduler  Successfully assigned data/etl-exec-1 to node-2\n";
    let preempted =
        "  Normal  Preempted  1m  default-scheduler  Preempted by pod 5f0c on node node-2\n";
    assert_eq!(pod("").as_deref(), Some("no-resources"));
    assert_eq!(pod(placed), None);
    assert_eq!(pod(&[placed, preempted].concat()).as_deref(), Some("executor-killed"));
}
