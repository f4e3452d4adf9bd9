//! What the history keeps of a run.

mod job;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use sparkwhy_model::{Executor, Metric, Metrics, Peak, Run, Stage};
use sparkwhy_report::{
    Cause, ExecutorRecord, Finding, FindingRecord, Origin, Outcome, Record, Report, RunSummary,
    RunTexts, Severity, StageRecord, WorkRecord, human,
};

use crate::facts::{Facts, ratio, ratios};
use crate::pace::{Pace, paces};
use crate::{Profile, detail, progress_of};

pub use job::pattern as job_pattern;

const HOUR_MS: f64 = 3.6e6;
const LONGEST_SUMMARY: usize = 300;
const MOST_HOSTS: usize = 2000;

pub(crate) fn record(facts: &Facts, report: Report, origin: Origin, now: Timestamp) -> Record {
    let run = facts.run;
    let (summary, json) = (summary(run, &report, origin, now), to_json(&report));
    let findings = report.findings.iter().zip(1..).map(finding).collect();
    let profile = run.has_event_log().then(|| Profile::of(facts, &report, None).to_stored());
    let mut detail = detail::of(facts, report);
    detail.report = Report::default();
    Record {
        run: summary,
        texts: RunTexts {
            report: json,
            detail: Some(to_json(&detail)),
            profile,
            hosts: hosts(run),
        },
        stages: run.stages.values().map(|own| stage(own)).collect(),
        executors: run.executors.iter().map(|own| executor(run, own)).collect(),
        findings,
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every key is text")
}

fn summary(run: &Run, report: &Report, origin: Origin, now: Timestamp) -> RunSummary {
    let (application, verdict) = (&report.application, report.verdict());
    let held = report.account.as_ref().map(|account| account.resources.clone()).unwrap_or_default();

    let total =
        |metric| run.stages.values().fold(0, |sum, stage| stage.totals[metric].saturating_add(sum));
    let logged = run.logs.iter().filter_map(|log| Some(log.milestones.started?.at?.millis)).min();
    let started =
        run.application.interval().map(|(start, _)| start).or(logged).filter(|at| *at > 0);
    let started_at = started.and_then(|at| Timestamp::from_millisecond(at).ok()).unwrap_or(now);
    let ((job, is_comparable), longest) = (job::of(run), report.longest_stages.first());
    let texts = run.logs.iter().map(|log| 1 + log.records.len() + log.dumps.len());
    RunSummary {
        attempt: application.attempt.clone().unwrap_or_default(),
        job,
        is_comparable: is_comparable && report.input_problems.is_empty(),
        name: application.name.as_deref().map(|name| human::excerpt(name, LONGEST_SUMMARY)),
        user: run.application.user.clone(),
        spark_version: application.spark_version.clone(),
        duration_ms: application.duration_ms,
        outcome: application.outcome,
        cause: verdict.map(|verdict| verdict.cause),
        severity: verdict.map(|verdict| verdict.severity),
        summary: verdict.map(|verdict| human::excerpt(&verdict.summary, LONGEST_SUMMARY)),
        core_hours: held.core_hours_held,
        wasted_core_hours: waste(report, held.core_hours_held),
        memory_hours: held.memory_hours_held.unwrap_or(0.0),
        cost: held.cost,
        tasks: application.tasks as i64,
        task_ms: total(Metric::RunTime),
        gc_ms: total(Metric::GcTime),
        input_rows: total(Metric::InputRecords),
        shuffle_bytes: total(Metric::ShuffleWriteBytes),
        spill_bytes: total(Metric::DiskSpilled),
        longest_stage_ms: longest.map_or(0, |stage| stage.duration_ms),
        skew_ratio: longest.map_or(0.0, |stage| stage.ratios.skew_ratio),
        has_events: run.has_event_log(),
        text_evidence: texts.sum::<usize>() as i64,
        ..RunSummary::bare(application.id.clone().unwrap_or_default(), started_at, origin)
    }
}

/// Savings overlap, so only the largest counts.
fn waste(report: &Report, core_hours: f64) -> f64 {
    if report.application.outcome == Some(Outcome::Failed) {
        return core_hours;
    }
    let saved = |finding: &Finding| {
        let saving = finding.saving.filter(|_| finding.severity > Severity::Info)?;
        // A shorter run holds its cores for less long, unless more cores are what shortens it.
        let needs_cores = matches!(
            finding.cause,
            Cause::TooFewExecutors
                | Cause::NoResources
                | Cause::ExecutorsReleasedEarly
                | Cause::StreamingBacklog
        );
        let sooner =
            if needs_cores { 0.0 } else { ratio(saving.wall_ms, report.application.duration_ms?) };
        Some((saving.core_ms as f64 / HOUR_MS).max(sooner * core_hours))
    };
    report.findings.iter().filter_map(saved).fold(0.0, f64::max).min(core_hours)
}

/// Only of hosts that had peers, and enough work that warming up does not decide.
fn hosts(run: &Run) -> Option<String> {
    let mut hosts = BTreeMap::<&str, Pace>::new();
    let paces = paces(run, run.stages.values().map(|stage| &**stage));
    for (executor, pace) in run.executors.iter().zip(paces).filter(|(_, pace)| pace.expected > 0.0)
    {
        hosts.entry(&executor.host).or_default().add(pace);
    }
    let telling = hosts.iter().filter(|(_, pace)| pace.actual >= pace.warm_up).take(MOST_HOSTS);
    let rounded = |pace: &Pace| (pace.slowness() * 100.0).round() / 100.0;
    let factors: BTreeMap<_, _> = telling.map(|(host, pace)| (host, rounded(pace))).collect();
    (hosts.len() > 1 && !factors.is_empty()).then(|| to_json(&factors))
}

fn work(totals: &Metrics) -> WorkRecord {
    WorkRecord {
        run_ms: totals[Metric::RunTime],
        cpu_ms: totals[Metric::CpuNanos] / 1_000_000,
        gc_ms: totals[Metric::GcTime],
        fetch_wait_ms: totals[Metric::FetchWaitTime],
        input_bytes: totals[Metric::InputBytes],
        output_bytes: totals[Metric::OutputBytes],
        shuffle_read_bytes: totals.shuffle_read_bytes(),
        shuffle_write_bytes: totals[Metric::ShuffleWriteBytes],
        disk_spill_bytes: totals[Metric::DiskSpilled],
    }
}

fn stage(stage: &Stage) -> StageRecord {
    StageRecord {
        stage_id: stage.key.id.into(),
        stage_attempt: stage.key.attempt.into(),
        name: human::excerpt(&stage.name, LONGEST_SUMMARY),
        status: progress_of(stage),
        sql_execution: stage.sql_execution.map(u64::cast_signed),
        duration_ms: stage.duration(),
        tasks: stage.task_count.into(),
        failed_tasks: stage.counts.failed.into(),
        work: work(&stage.totals),
        skew_ratio: ratios(stage).skew_ratio,
    }
}

fn executor(run: &Run, executor: &Executor) -> ExecutorRecord {
    ExecutorRecord {
        executor_id: executor.id.to_string(),
        host: executor.host.to_string(),
        cores: executor.cores.into(),
        lifetime_ms: run.time_alive(executor),
        remove_reason: executor.removal.as_ref().map(|removal| removal.reason.clone()),
        tasks: executor.tasks.started.into(),
        failed_tasks: executor.tasks.failed.into(),
        work: work(&executor.totals),
        peak_heap_bytes: Some(executor.peaks[Peak::JVMHeapMemory]).filter(|bytes| *bytes > 0),
    }
}

fn finding((finding, rank): (&Finding, i64)) -> FindingRecord {
    FindingRecord {
        rank,
        cause: finding.cause,
        symptom: finding.symptom,
        layer: finding.layer,
        severity: finding.severity,
        confidence: finding.confidence,
        fingerprint: finding.fingerprint.clone(),
        summary: finding.summary.clone(),
        location: finding.location.as_ref().map(|at| format!("{}:{}", at.file, at.line)),
        saving_wall_ms: finding.saving.map(|saving| saving.wall_ms),
        saving_core_ms: finding.saving.map(|saving| saving.core_ms),
        conf: to_json(&finding.fix.conf),
    }
}
