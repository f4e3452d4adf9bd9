use sparkwhy_model::{Executor, Metric, Peak, Peaks, Run};
use sparkwhy_report::ExecutorRow;

use super::{peaks, rest_time};

/// The driver first, then by id.
pub fn executors(run: &Run) -> Vec<ExecutorRow> {
    let mut executors: Vec<_> = run.executors.iter().collect();
    executors.sort_by_key(|executor| (!executor.is_driver(), executor.id.len(), &executor.id));
    executors.into_iter().map(|executor| row(run, executor)).collect()
}

fn row(run: &Run, executor: &Executor) -> ExecutorRow {
    let (tasks, totals, removal) = (executor.tasks, &executor.totals, executor.removal.as_ref());

    let mut row = ExecutorRow {
        id: executor.id.to_string(),
        host_port: executor
            .port
            .map_or_else(|| executor.host.to_string(), |port| format!("{}:{port}", executor.host)),
        is_active: removal.is_none(),
        total_cores: executor.cores,
        max_tasks: executor.slots,
        active_tasks: tasks.active(),
        failed_tasks: tasks.failed,
        completed_tasks: tasks.succeeded,
        total_tasks: tasks.started,
        total_duration: executor.task_time,
        total_gc_time: totals[Metric::GcTime],
        total_input_bytes: totals[Metric::InputBytes],
        total_shuffle_read: totals.shuffle_read_bytes(),
        total_shuffle_write: totals[Metric::ShuffleWriteBytes],
        max_memory: executor.max_memory,
        add_time: rest_time(executor.added),
        remove_time: rest_time(removal.map(|removal| removal.at)),
        remove_reason: removal.map(|removal| removal.reason.clone()),
        lifetime: run.time_alive(executor),
        peak_memory_metrics: peaks(&executor.peaks),
    };
    // For the driver, Spark gives the JVM's own figures in place of those of its tasks.
    if executor.is_driver() {
        row.total_duration = run.application.duration().unwrap_or(0);
        if executor.peaks != Peaks::default() || tasks.started > tasks.active() {
            row.total_gc_time = executor.peaks[Peak::TotalGCTime];
        }
    }
    row
}
