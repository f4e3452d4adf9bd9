//! What the model holds after real recordings, and after a budget has cut it down.

use std::path::Path;

use sparkwhy_model::{Budget, Metric, Peak, Run, STANDARD_QUANTILES};
use sparkwhy_read::{Input, Progress, ReadOptions, discover};

fn read_within(path: &str, budget: Budget) -> Run {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lab/recordings").join(path);
    let log = discover(vec![Input::Path(path)]).unwrap().event_logs.remove(0);
    log.read(ReadOptions { budget, ..ReadOptions::default() }, &Progress::default())
        .unwrap()
        .0
        .remove(0)
}

fn read(recording: &str) -> Run {
    read_within(&format!("{recording}/eventlog.zst"), Budget::default())
}

#[test]
fn no_planted_secret_enters_the_model() {
    let raw = zstd::decode_all(&include_bytes!("../../../lab/recordings/secrets/eventlog.zst")[..])
        .unwrap();
    assert!(String::from_utf8(raw).unwrap().matches("PLANTED").count() > 20);
    let model = format!("{:?}", read("secrets"));
    let leaks: Vec<_> =
        model.match_indices("PLANTED").map(|(at, _)| &model[at - 60..at + 20]).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn cached_rdds_have_sizes_and_executors_have_peaks() {
    let run = read("cached");
    assert!(
        run.cached_rdds.len() >= 2
            && run.cached_rdds.values().all(|rdd| rdd.peak_memory_bytes > 0 && rdd.uses > 0)
    );
    assert!(run.cached_rdds.values().any(|rdd| rdd.unpersisted && rdd.memory_bytes == 0));
    assert!(run.executors.iter().all(|executor| executor.peaks[Peak::JVMHeapMemory] > 0));
}

#[test]
fn streaming_progress_is_kept_in_order() {
    let run = read("streaming");
    let batches = &run.streams.values().next().unwrap().batches;
    assert!(
        batches.len() >= 5 && batches.iter().is_sorted_by_key(|batch| (batch.id, batch.started))
    );
    assert!(
        batches
            .iter()
            .any(|batch| batch.input_rows > 0 && batch.state_rows > 0 && batch.duration > 0)
    );
}

#[test]
fn the_final_plan_has_the_rows_that_the_job_joined() {
    let run = read("skewed-join");
    let sql = &run.sql[&0];
    let join = sql.plan.nodes.iter().find(|node| node.name == "SortMergeJoin").unwrap();
    let rows = &sql.metric_values(&run)[&join.metrics[0].accumulator];
    let stage = &run.stages[&rows.stages[0]];
    assert_eq!((rows.total.sum, rows.total.count), (3_000_000, 16));
    let of_slowest = stage.slowest[0]
        .sql_updates
        .iter()
        .find(|update| update.accumulator == join.metrics[0].accumulator);
    assert_eq!(of_slowest.unwrap().value, rows.total.max);
}

#[test]
fn past_its_budget_a_run_keeps_its_totals_quantiles_and_latest_stages() {
    let path = std::fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lab/recordings/formats"),
    )
    .unwrap();
    let rolled = path.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
    let whole = read_within(rolled.to_str().unwrap(), Budget::UNLIMITED);
    let cut = read_within(rolled.to_str().unwrap(), Budget { task_bytes: 0, ..Budget::UNLIMITED });
    assert!(cut.stages.values().any(|stage| stage.tasks.is_collapsed()));
    for (whole, cut) in whole.stages.values().zip(cut.stages.values()) {
        assert_eq!((whole.totals, &whole.slowest), (cut.totals, &cut.slowest));
        assert_eq!(
            whole.tasks.quantiles(Metric::RunTime, &STANDARD_QUANTILES),
            cut.tasks.quantiles(Metric::RunTime, &STANDARD_QUANTILES)
        );
    }

    let (whole, cut) = (
        read("streaming"),
        read_within(
            "streaming/eventlog.zst",
            Budget { records: 4, plan_nodes: 10, ..Budget::default() },
        ),
    );
    assert!(
        cut.stages.len() <= 5 && cut.jobs.len() <= 4 && cut.sql.len() <= 5 && cut.retired.plans > 0
    );
    assert_eq!(cut.stages.len() + cut.retired.stages as usize, whole.stages.len());
    assert_eq!(
        (cut.stages.keys().last(), cut.ended_tasks),
        (whole.stages.keys().last(), whole.ended_tasks)
    );
}
