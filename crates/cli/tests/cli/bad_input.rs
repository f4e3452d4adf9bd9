use crate::support::*;

const START: &str = "{\"Event\":\"SparkListenerLogStart\",\"Spark Version\":\"4.0.0\"}\n";

#[test]
fn what_is_no_log_is_refused_with_the_way_to_get_one() {
    let noise: Vec<u8> = std::iter::repeat_with({
        let mut rng = fastrand::Rng::with_seed(1);
        move || rng.u8(..)
    })
    .take(5000)
    .collect();
    for input in [
        &b""[..],
        b"id,name\n1,ann\n",
        b"{\"Event\":\"click\"}\n",
        b"Dear diary, nothing happened.\n",
        &noise,
    ] {
        let message = piped(&["-"], input).refusal();
        assert!(
            message.contains("Expected a Spark event log")
                && message.contains("spark.eventLog.enabled=true"),
            "{message}"
        );
    }
    assert!(run(&["no-such-file"]).refusal().contains("cannot read no-such-file"));
    assert!(
        piped(&["-"], b"{\n  \"Event\": \"SparkListenerLogStart\"\n}\n")
            .refusal()
            .contains("jq -c")
    );
}

#[test]
fn a_log_with_nothing_in_it_does_not_read_as_healthy() {
    assert!(piped(&["-"], START.as_bytes()).ok().contains("Could not tell"));
}

#[test]
fn a_broken_line_is_named_and_the_rest_is_read() {
    let log = unpacked(event_log("skewed-join"));
    let mut lines = lines(&log);
    lines.insert(9, b"{\"Event\":\"SparkListenerTaskEnd\",\"Stage\n");
    lines.insert(20, b"{\"Event\":\"com.example.NewEvent\",\"Stage ID\":[]}\n");
    let report = diagnose_bytes(&lines.concat());
    assert_eq!(problems(&report), r#"["Line 10 of stdin is not a valid event and was skipped."]"#);
    assert_eq!(report["findings"][0]["cause"], "skewed-join");
}

fn plan_of_depth(depth: usize) -> Vec<u8> {
    let plan = r#"{"nodeName":"Project","simpleString":"Project","children":["#.repeat(depth)
        + &"]}".repeat(depth);
    format!("{START}{{\"Event\":\"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart\",\"executionId\":0,\"sparkPlanInfo\":{plan}}}\n").into()
}

#[test]
fn a_deep_plan_is_read_up_to_the_limit() {
    let plans = piped(&["plan", "-", "--format", "json"], &plan_of_depth(10_000)).json();
    assert_eq!(plans[0]["nodes"][9999]["depth"], 9999);
    assert!(piped(&["-"], &plan_of_depth(10_001)).refusal().contains("limit of 10000 operators"));
}

/// A zstd file of `frames` mebibytes of `unit`, after a valid first line.
fn bomb(unit: &str, frames: usize) -> Vec<u8> {
    let frame = zstd::encode_all(unit.repeat((1 << 20) / unit.len()).as_bytes(), 1).unwrap();
    [zstd::encode_all(START.as_bytes(), 1).unwrap(), frame.repeat(frames)].concat()
}

#[test]
fn input_past_a_limit_is_refused() {
    assert!(piped(&["-"], &bomb("x", 300)).refusal().contains("a line is longer than the limit"));
    assert!(piped(&["-"], &bomb("x\n", 3)).refusal().contains("not Spark events pass the limit"));
    assert!(
        piped(&["-"], &bomb(&("x".repeat(65_535) + "\n"), 2000))
            .refusal()
            .contains("1000 times its size")
    );
}

#[test]
fn extreme_numbers_never_panic() {
    for (recording, seed) in [
        "skewed-join",
        "spill-everywhere",
        "resubmitted",
        "secrets",
        "broadcast-joins-disabled",
        "memory-only-recomputed",
        "degraded-volume",
        "every-task-writes-every-day",
    ]
    .iter()
    .cycle()
    .zip(0..24)
    {
        let mut rng = fastrand::Rng::with_seed(seed);
        let log = String::from_utf8(unpacked(event_log(recording))).unwrap();
        let mut pieces = log.split("\":");
        let mut bent = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let extreme = ["0", "-1", "4294967295", "9223372036854775807", "-9223372036854775808"]
                [rng.usize(..5)];
            bent.extend(if rest.len() < piece.len() && rng.u32(..25) == 0 {
                ["\":", extreme, rest]
            } else {
                ["\":", "", piece]
            });
        }
        for command in ["diagnose", "stages", "executors", "plan"] {
            piped(&[command, "-"], bent.as_bytes()).ok();
        }
    }
}

#[test]
fn asking_for_what_is_absent_says_where_to_look() {
    let log = event_log("healthy-sql");
    assert!(run(&["stages", &log, "--stage", "99"]).refusal().contains("no stage 99"));
    assert!(run(&["plan", &log, "--sql", "99"]).refusal().contains("no query 99"));
    assert!(run(&["explain", "skewed-joins"]).refusal().contains("`skewed-join`"));
}
