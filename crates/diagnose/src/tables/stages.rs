use sparkwhy_model::{Measure, Metric, Outlier, Run, Stage, StageStatus};
use sparkwhy_report::{Distribution, Distributions, Numbers, SlowTask, StageRow, Unit};

use super::{peaks, rest_time};
use crate::facts::ratios;

/// Each measure with its unit, its name among a stage's totals if it has one, and its path in `taskSummary`.
#[rustfmt::skip]
const REST_NAMES: &[(Measure, Unit, &str, &str)] = {
    use Measure::Metric as M;
    use Metric::*;
    use Unit::{Bytes, Count, Ms, Ns};
    &[
        (Measure::Duration, Ms, "", "duration"),
        (M(RunTime), Ms, "executorRunTime", "executorRunTime"),
        (M(CpuNanos), Ns, "executorCpuTime", "executorCpuTime"),
        (M(GcTime), Ms, "jvmGcTime", "jvmGcTime"),
        (M(DeserializeTime), Ms, "executorDeserializeTime", "executorDeserializeTime"),
        (M(DeserializeCpuNanos), Ns, "executorDeserializeCpuTime", "executorDeserializeCpuTime"),
        (Measure::SchedulerDelay, Ms, "", "schedulerDelay"),
        (M(ResultSerializationTime), Ms, "resultSerializationTime", "resultSerializationTime"),
        (Measure::GettingResultTime, Ms, "", "gettingResultTime"),
        (M(ResultSize), Bytes, "resultSize", "resultSize"),
        (M(PeakExecutionMemory), Bytes, "peakExecutionMemory", "peakExecutionMemory"),
        (M(MemorySpilled), Bytes, "memoryBytesSpilled", "memoryBytesSpilled"),
        (M(DiskSpilled), Bytes, "diskBytesSpilled", "diskBytesSpilled"),
        (M(InputBytes), Bytes, "inputBytes", "inputMetrics.bytesRead"),
        (M(InputRecords), Count, "inputRecords", "inputMetrics.recordsRead"),
        (M(OutputBytes), Bytes, "outputBytes", "outputMetrics.bytesWritten"),
        (M(OutputRecords), Count, "outputRecords", "outputMetrics.recordsWritten"),
        (Measure::ShuffleReadBytes, Bytes, "shuffleReadBytes", "shuffleReadMetrics.readBytes"),
        (M(ShuffleReadRecords), Count, "shuffleReadRecords", "shuffleReadMetrics.readRecords"),
        (M(FetchWaitTime), Ms, "shuffleFetchWaitTime", "shuffleReadMetrics.fetchWaitTime"),
        (M(LocalBytes), Bytes, "shuffleLocalBytesRead", ""),
        (M(RemoteBytes), Bytes, "shuffleRemoteBytesRead", "shuffleReadMetrics.remoteBytesRead"),
        (M(RemoteBytesToDisk), Bytes, "shuffleRemoteBytesReadToDisk", "shuffleReadMetrics.remoteBytesReadToDisk"),
        (M(RemoteBlocks), Count, "shuffleRemoteBlocksFetched", "shuffleReadMetrics.remoteBlocksFetched"),
        (M(LocalBlocks), Count, "shuffleLocalBlocksFetched", "shuffleReadMetrics.localBlocksFetched"),
        (Measure::ShuffleBlocks, Count, "", "shuffleReadMetrics.totalBlocksFetched"),
        (M(RemoteRequestsTime), Ms, "shuffleRemoteReqsDuration", "shuffleReadMetrics.remoteReqsDuration"),
        (M(CorruptMergedChunks), Count, "shuffleCorruptMergedBlockChunks", "shuffleReadMetrics.shufflePushReadMetricsDist.corruptMergedBlockChunks"),
        (M(MergedFallbacks), Count, "shuffleMergedFetchFallbackCount", "shuffleReadMetrics.shufflePushReadMetricsDist.mergedFetchFallbackCount"),
        (M(MergedRemoteBlocks), Count, "shuffleMergedRemoteBlocksFetched", "shuffleReadMetrics.shufflePushReadMetricsDist.remoteMergedBlocksFetched"),
        (M(MergedLocalBlocks), Count, "shuffleMergedLocalBlocksFetched", "shuffleReadMetrics.shufflePushReadMetricsDist.localMergedBlocksFetched"),
        (M(MergedRemoteChunks), Count, "shuffleMergedRemoteChunksFetched", "shuffleReadMetrics.shufflePushReadMetricsDist.remoteMergedChunksFetched"),
        (M(MergedLocalChunks), Count, "shuffleMergedLocalChunksFetched", "shuffleReadMetrics.shufflePushReadMetricsDist.localMergedChunksFetched"),
        (M(MergedRemoteBytes), Bytes, "shuffleMergedRemoteBytesRead", "shuffleReadMetrics.shufflePushReadMetricsDist.remoteMergedBytesRead"),
        (M(MergedLocalBytes), Bytes, "shuffleMergedLocalBytesRead", "shuffleReadMetrics.shufflePushReadMetricsDist.localMergedBytesRead"),
        (M(MergedRemoteRequestsTime), Ms, "shuffleMergedRemoteReqsDuration", "shuffleReadMetrics.shufflePushReadMetricsDist.remoteMergedReqsDuration"),
        (M(ShuffleWriteBytes), Bytes, "shuffleWriteBytes", "shuffleWriteMetrics.writeBytes"),
        (M(ShuffleWriteRecords), Count, "shuffleWriteRecords", "shuffleWriteMetrics.writeRecords"),
        (M(ShuffleWriteNanos), Ns, "shuffleWriteTime", "shuffleWriteMetrics.writeTime"),
    ]
};

/// With `quantiles`, the row also has each metric's distribution.
pub fn stage(run: &Run, stage: &Stage, quantiles: Option<&[f64]>) -> StageRow {
    let total = |(measure, _, name, _): &(Measure, Unit, &'static str, &str)| match measure {
        Measure::Metric(metric) => Some((*name, stage.totals[*metric])),
        Measure::ShuffleReadBytes => Some((*name, stage.totals.shuffle_read_bytes())),
        _ => None,
    };
    StageRow {
        stage_id: stage.key.id,
        attempt_id: stage.key.attempt,
        status: match stage.status {
            StageStatus::Active => "ACTIVE",
            StageStatus::Complete => "COMPLETE",
            StageStatus::Failed => "FAILED",
        },
        name: stage.name.clone(),
        num_tasks: stage.task_count,
        num_active_tasks: stage.counts.active(),
        num_complete_tasks: stage.counts.succeeded,
        num_failed_tasks: stage.counts.failed,
        num_killed_tasks: stage.counts.killed,
        num_completed_indices: stage.completed_indices,
        submission_time: rest_time(stage.submitted),
        first_task_launched_time: rest_time(stage.first_launch),
        completion_time: rest_time(stage.completed),
        duration: stage.duration(),
        failure_reason: stage.failure.clone(),
        job_id: stage.job,
        sql_execution_id: stage.sql_execution,
        totals: Numbers(REST_NAMES.iter().filter_map(total).collect()),
        peak_executor_metrics: peaks(&stage.peaks),
        ratios: ratios(stage),
        slowest_tasks: stage.slowest.iter().map(|slow| slow_task(run, slow)).collect(),
        task_metrics_distributions: quantiles.and_then(|quantiles| distributions(stage, quantiles)),
    }
}

fn distributions(stage: &Stage, quantiles: &[f64]) -> Option<Distributions> {
    let summarised = REST_NAMES.iter().filter(|(.., path)| !path.is_empty());
    let metrics = summarised.map(|(measure, unit, _, path)| {
        Some(Distribution {
            path,
            unit: *unit,
            values: stage.tasks.quantiles(*measure, quantiles)?,
        })
    });
    Some(Distributions { quantiles: quantiles.to_vec(), metrics: metrics.collect::<Option<_>>()? })
}

fn slow_task(run: &Run, Outlier { task, .. }: &Outlier) -> SlowTask {
    let executor = run.executor(task.executor);
    SlowTask {
        task_id: task.id,
        index: task.index,
        attempt: task.attempt,
        executor_id: executor.id.to_string(),
        host: executor.host.to_string(),
        duration: task.duration(),
        executor_run_time: task.metrics[Metric::RunTime],
        jvm_gc_time: task.metrics[Metric::GcTime],
        input_bytes: task.metrics[Metric::InputBytes],
        shuffle_read_bytes: task.metrics.shuffle_read_bytes(),
        disk_bytes_spilled: task.metrics[Metric::DiskSpilled],
    }
}
