//! The line inside a stuck Python function. The event log is real, without the stuck task's end;
//! the executor's output is constructed, in the form that Spark 4.3 prints.

use serde_json::{Value, json};

use crate::support::*;

const STARTED: &str = "27/01/02 17:30:22 INFO Executor: Running task 7.0 in stage 0.0 (TID 7)\n";
const IN_QUEUE: &str = r#""/usr/lib/python3.11/queue.py", line 171 in get"#;
const IN_SPARK: &str = r#""/opt/pyspark.zip/pyspark/serializers.py", line 602 in read_int"#;
const DELIVERING: &str = r#""/jobs/notifications.py", line 10 in deliver"#;
const SIGNING: &str = r#""/jobs/notifications.py", line 30 in sign"#;
const WAITING_JVM: &str = "Full thread dump\n\n\
    \"Executor task launch worker for task 7.0 in stage 0.0 (TID 7)\" Id=9\n   \
    java.lang.Thread.State: RUNNABLE\n\
    \tat org.apache.spark.api.python.BasePythonRunner$ReaderInputStream.read(PythonRunner.scala:9)\n\n";

fn traceback(frames: &[&str]) -> String {
    let frames: String = frames.iter().map(|frame| format!("  File {frame}\n")).collect();
    format!("Timeout (0:00:05)!\nThread 0x00007fe3dbcb5b80 (most recent call first):\n{frames}")
}

fn verdict(output: &[&str]) -> Value {
    let (scratch, log) = (Scratch::new(), unpacked(event_log("python-call-never-returns")));
    let lines = lines(&log);
    let (application_end, before) = lines.split_last().unwrap();
    // The task's end, its stage's and its job's.
    let unended = [&before[..before.len() - 3].concat(), *application_end].concat();
    let log = scratch.write("eventlog", unended);
    json(&[&log, &scratch.write("executor-1.stderr", output.concat())])["findings"][0].clone()
}

#[test]
fn the_line_is_named_where_the_tracebacks_of_busy_workers_agree() {
    let (stuck, idle) = (traceback(&[IN_QUEUE, DELIVERING]), traceback(&[IN_SPARK]));
    let finding = verdict(&[STARTED, &stuck, &idle, &stuck, &idle]);
    assert_eq!(finding["cause"], "stuck-task");
    assert_eq!(finding["location"], json!({"file": "notifications.py", "line": 10}));
}

#[test]
fn tracebacks_that_may_be_of_other_work_name_no_line() {
    let (stuck, other) = (traceback(&[DELIVERING]), traceback(&[SIGNING]));
    let fed_slowly = traceback(&[IN_SPARK, DELIVERING]);
    let without_any = verdict(&[STARTED]);
    assert_eq!(without_any["cause"], "stuck-task");
    for output in [
        &[&stuck, &stuck, STARTED][..],
        &[STARTED, &stuck],
        &[STARTED, &stuck, &other],
        &[STARTED, &stuck, &other, &other],
        &[STARTED, &fed_slowly, &fed_slowly],
    ] {
        assert_eq!(verdict(output), without_any, "{output:?}");
    }
}

#[test]
fn without_tracebacks_the_advice_is_to_turn_them_on() {
    let advice = verdict(&[STARTED, WAITING_JVM, WAITING_JVM])["fix"]["advice"].to_string();
    assert!(
        advice.contains("--conf spark.python.worker.tracebackDumpIntervalSeconds=5"),
        "{advice}"
    );
}
