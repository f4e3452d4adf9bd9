//! Checking settings. The scripts and manifests here are constructed.

use serde_json::Value;

use crate::support::*;

const SOUND: &str = "spark-submit --master yarn --num-executors 20 --executor-cores 4 --executor-memory 16g --driver-memory 4g \
    --conf spark.executor.memoryOverhead=4g --conf spark.shuffle.io.maxRetries=6 --conf spark.databricks.io.cache.enabled=true \
    --conf spark.myapp.table=orders --conf spark.hadoop.fs.s3a.endpoint=store --conf spark.network.timeout=300s";

fn lint(text: &str, flags: &[&str]) -> Value {
    piped(&[&["lint", "-", "--format", "json"], flags].concat(), text.as_bytes()).json()
}

fn problems_in(report: &Value) -> Vec<String> {
    let grave = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] != "info");
    grave
        .map(|finding| {
            format!(
                "{} {}",
                finding["severity"].as_str().unwrap(),
                finding["setting"].as_str().unwrap()
            )
        })
        .collect()
}

fn with_conf(pairs: &str) -> String {
    pairs.split(' ').fold(SOUND.to_owned(), |command, pair| {
        format!("{command} --conf '{}'", pair.replace('~', " "))
    }) + " job.py"
}

#[test]
fn a_sound_command_gets_no_warning_in_any_version() {
    for version in ["2.4", "3.0", "3.3.2", "3.5", "4.0", "4.3", "5.0"] {
        assert_eq!(
            problems_in(&lint(&format!("{SOUND} job.py"), &["--spark-version", version])),
            [""; 0],
            "{version}"
        );
    }
}

#[test]
fn each_fault_is_one_finding_and_its_fix_passes() {
    for (version, pairs, severity) in [
        ("3.5", "spark.sql.shuffle.partition=400", "warning"),
        ("3.5", "spark.shuffle.partitions=400", "warning"),
        ("3.5", "spark.speculation.enabled=true", "warning"),
        ("3.5", "spark.executor.memory.overhead=2g", "warning"),
        ("3.5", "spark.reuse.executor.enabled=true", "warning"),
        ("3.5", "fs.s3a.endpoint=store", "warning"),
        ("3.5", "spark.sql.adaptive.shuffle.targetPostShuffleInputSize=128m", "warning"),
        ("3.5", "spark.sql.retainGroupColumns=maybe", "critical"),
        ("3.5", "spark.sql.fromJsonForceNullableSchema=false", "critical"),
        ("3.5", "spark.shuffle.memoryFraction=0.4", "warning"),
        ("3.1", "spark.sql.adaptive.forceOptimizeSkewedJoin=true", "warning"),
        ("3.5", "spark.sql.hive.caseSensitiveInferenceMode=NEVER", "critical"),
        ("3.5", "spark.driver.memoryOverhead=1.5g", "critical"),
        ("3.5", "spark.driver.memoryOverhead=2Gi", "critical"),
        ("3.5", "spark.driver.memoryOverhead=2", "warning"),
        ("3.5", "spark.memory.fraction=80", "critical"),
        ("3.5", "spark.sql.files.maxPartitionBytes=256", "warning"),
        ("3.5", "spark.executor.heartbeatInterval=60", "warning"),
        ("2.4", "spark.executor.heartbeatInterval=300s", "critical"),
        ("3.5", "spark.rpc.message.maxSize=512m", "critical"),
        ("3.5", "spark.task.cpus=8", "critical"),
        ("3.3", "spark.dynamicAllocation.enabled=true", "warning"),
        ("3.5", "spark.memory.offHeap.size=4g", "warning"),
        ("3.5", "spark.memory.offHeap.enabled=true", "critical"),
        ("3.5", "spark.driver.maxResultSize=8g", "warning"),
        ("3.5", "spark.sql.autoBroadcastJoinThreshold=2g", "warning"),
        ("3.5", "spark.sql.shuffle.partitions=10", "warning"),
        ("3.5", "spark.sql.shuffle.partitions=50000", "warning"),
        ("3.5", "spark.sql.adaptive.enabled=false", "warning"),
        ("4.0", "spark.hadoop.fs.s3a.connection.maximum=200", "warning"),
        ("3.5", "spark.hadoop.fs.s3a.fast.upload=true", "warning"),
        (
            "3.5",
            "spark.hadoop.fs.s3a.fast.upload.buffer=array spark.hadoop.fs.s3a.multipart.size=512M",
            "warning",
        ),
        ("3.5", "spark.hadoop.dfs.client.read.shortcircuit=true", "warning"),
        ("4.0", "spark.executor.extraJavaOptions=-XX:+UseConcMarkSweepGC", "warning"),
        ("3.5", "spark.executor.extraJavaOptions=-XX:+UseG1GC~-XX:+UseParallelGC", "critical"),
        ("3.5", "spark.executor.extraJavaOptions=-Xmx8g", "critical"),
        ("3.5", "spark.task.maxFailures=100", "warning"),
        ("3.5", "spark.serializer=kryo", "critical"),
        ("3.5", "spark.io.compression.codec=gzip", "critical"),
    ] {
        let (flags, (key, _)) = (["--spark-version", version], pairs.split_once('=').unwrap());
        let report = lint(&with_conf(pairs), &flags);
        assert_eq!(problems_in(&report), [format!("{severity} {key}")], "{pairs}");
        let fix = report["conf"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| format!("{key}={}", value.as_str().unwrap()));
        if let Some(fix) = fix.reduce(|all, one| format!("{all} {one}")) {
            assert_eq!(problems_in(&lint(&with_conf(&fix), &flags)), [""; 0], "{fix}");
        }
    }
}

#[test]
fn the_executor_is_drawn_and_held_to_its_node() {
    let command = "spark-submit --master yarn --executor-memory 8g --executor-cores 8 --conf spark.sql.shufle.partitions=64 \\\n  job.py --conf spark.speculation=true";
    insta::assert_snapshot!(
        piped(&["lint", "-", "--spark-version", "3.5", "--max-memory", "8g"], command.as_bytes())
            .ok()
    );
    assert_eq!(piped(&["lint", "-", "--fail-on", "warning"], command.as_bytes()).status, 1);
}

#[test]
fn the_pool_is_the_one_that_spark_reports() {
    let log = event_log("skewed-join");
    let memory = &json(&["lint", &log])["memory"];
    let text = String::from_utf8(unpacked(&log)).unwrap();
    let added = text.lines().rfind(|line| line.contains("BlockManagerAdded")).unwrap();
    let real =
        serde_json::from_str::<Value>(added).unwrap()["Maximum Onheap Memory"].as_i64().unwrap();
    assert!(
        (memory["execution"].as_i64().unwrap() + memory["storage"].as_i64().unwrap() - real).abs()
            < 1 << 20
    );
}

#[test]
fn every_way_of_writing_the_settings_gives_one_result() {
    let script = r#"#!/bin/bash
# It's the nightly load; spark-submit is below.
set -euo pipefail
export HEAP=4g
EXTRA="--conf spark.sql.adaptive.enabled=false"
ARGS=(
  --executor-cores "${CORES:-4}"   # per executor
)
echo "running spark-submit"
"$SPARK_HOME/bin/spark-submit" \
  --name "load $(date +%F)" --executor-memory=${HEAP} "${ARGS[@]}" \
  $EXTRA \
  --class Load load.jar --date $(date +%F) 2>&1 | tee load.log
"#;
    let manifest = "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication\nspec:\n  sparkConf:\n    spark.sql.adaptive.enabled: false\n  executor: {cores: 4, memory: 4g}\n";
    let properties = "# defaults\nspark.executor.memory   4g \nspark.executor.cores=4\nspark.sql.adaptive.enabled : false\n";
    let fragment =
        "--executor-memory 4g\n--executor-cores 4\n--conf spark.sql.adaptive.enabled=false";
    let fenced = "```sh\n$ spark-submit --executor-memory 4g --executor-cores 4 -c spark.sql.adaptive.enabled=false load.jar\n```\n";
    for text in [script, manifest, properties, fragment, fenced] {
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let report = lint(&saved, &[]);
            assert_eq!(
                problems_in(&report),
                ["warning spark.executor.memory", "warning spark.sql.adaptive.enabled"],
                "{saved}"
            );
            assert_eq!(problems(&report), "[]", "{saved}");
        }
    }
    assert_eq!(lint(script, &[])["findings"][0]["location"]["line"], 11);
}

#[test]
fn what_a_shell_would_misread_is_refused_with_its_line() {
    for (text, cause) in [
        ("spark-submit --master yarn \\ \n  --executor-memory 4g job.py", "ends before line 2"),
        (
            "spark-submit --master yarn \\\n# note\n  --executor-memory 4g job.py",
            "ends before line 3",
        ),
        ("spark-submit –conf spark.task.cpus=1 job.py", "typographic"),
        ("spark-submit --name 'load job.py", "never closed"),
        ("kind: SparkApplication\nspec: [", "not valid YAML"),
        ("Dear team, the job failed.", "no spark-submit command"),
        (&format!("A=xx\n{}spark-submit $A", "A=$A$A\n".repeat(60)), "expand past"),
        (&"spark.a.b=c\n".repeat(100_000), "limit of 256 KiB"),
    ] {
        assert!(piped(&["lint", "-"], text.as_bytes()).refusal().contains(cause), "{cause}");
    }
}

#[test]
fn secrets_stay_out_and_protection_stays_on() {
    let pairs = "spark.authenticate.secrett=hunter2hunter2 spark.authenticat=false spark.executor.extraJavaOptions=-Xmx1g~-Ddb.password=hunter2hunter2";
    let report = lint(&with_conf(pairs), &[]);
    assert_eq!(problems_in(&report).len(), 3);
    assert!(!report.to_string().contains("hunter2"));
    assert_eq!(report["conf"], serde_json::json!({}));
}

#[test]
fn damaged_scripts_never_panic() {
    let whole = with_conf(
        "spark.sql.shuffle.partitions=9223372036854775807 spark.memory.offHeap.size=8191p spark.memory.offHeap.enabled=true spark.task.cpus=0",
    );
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..100 {
        let mut words: Vec<_> = whole.split(' ').collect();
        for _ in 0..3 {
            let place = rng.usize(1..words.len());
            words[place] = rng
                .choice([
                    "\\\n",
                    "\n",
                    "'",
                    "$",
                    "A=(",
                    "é",
                    "-1",
                    "9223372036854775807",
                    "8191p",
                    "--conf",
                    "0",
                ])
                .unwrap();
        }
        let ran = piped(&["lint", "-", "--max-memory", "1g"], words.join(" ").as_bytes());
        assert!([0, 2].contains(&ran.status), "{}", ran.stderr);
    }
}

#[test]
fn an_option_that_spark_submit_refuses_is_an_error() {
    for (command, expected) in [
        (
            "spark-submit --exector-memory 4g --num-executors 3 a.jar",
            &["critical --exector-memory"][..],
        ),
        ("spark-submit --conf spark.task.cpus = 1 --num-executors 3 a.jar", &["critical --conf"]),
        ("spark-sql --num-executors 4; echo 'a;b' # it's; done", &[]),
    ] {
        assert_eq!(problems_in(&lint(command, &[])), expected, "{command}");
    }
}
