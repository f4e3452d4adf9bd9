//! What Prometheus scrapes. docs/watching.md lists it.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::routing::get;
use prometheus::{CounterVec, GaugeVec, Opts, Registry, TextEncoder};
use sparkwhy_model::{Executor, Metric, Metrics, Peak, Run, StageKey, TaskCounts};
use sparkwhy_report::Status;

use crate::{Error, Listening};

/// The unhealthiest, and the latest.
const MOST_EXECUTORS: usize = 100;
const MOST_STAGES: usize = 20;
const MOST_JOBS: usize = 20;

const MS: f64 = 1e-3;
const NS: f64 = 1e-9;

/// A name, its help, and how to get it. Each exists for the application, an executor and a stage.
type Total = (&'static str, &'static str, fn(&Metrics, &TaskCounts) -> f64);

const TOTALS: &[Total] = {
    use Metric::*;
    &[
        ("deserialize_seconds", "Time that tasks took to be deserialized", |all, _| {
            all[DeserializeTime] as f64 * MS
        }),
        ("run_seconds", "Time that tasks ran", |all, _| all[RunTime] as f64 * MS),
        ("cpu_seconds", "CPU time of tasks", |all, _| all[CpuNanos] as f64 * NS),
        ("gc_seconds", "Time that tasks stood still for GC", |all, _| all[GcTime] as f64 * MS),
        ("input_bytes", "Bytes read from sources", |all, _| all[InputBytes] as f64),
        ("shuffle_read_bytes", "Shuffle bytes read", |all, _| all.shuffle_read_bytes() as f64),
        ("shuffle_write_bytes", "Shuffle bytes written", |all, _| all[ShuffleWriteBytes] as f64),
        ("shuffle_fetch_wait_seconds", "Time that tasks waited for shuffle blocks", |all, _| {
            all[FetchWaitTime] as f64 * MS
        }),
        ("shuffle_write_seconds", "Time that tasks took to write shuffle files", |all, _| {
            all[ShuffleWriteNanos] as f64 * NS
        }),
        ("memory_spill_bytes", "Size in memory of what was spilled", |all, _| {
            all[MemorySpilled] as f64
        }),
        ("disk_spill_bytes", "Size on disk of what was spilled", |all, _| all[DiskSpilled] as f64),
        ("tasks_succeeded", "Task attempts that succeeded", |_, tasks| tasks.succeeded.into()),
        ("tasks_failed", "Task attempts that failed", |_, tasks| tasks.failed.into()),
    ]
};

/// Serves the text of the latest look.
pub(crate) struct Exporter(Arc<Mutex<String>>);

impl Exporter {
    pub fn start(address: SocketAddr) -> Result<(Self, String), Error> {
        let page = Arc::new(Mutex::new(String::new()));
        let served = Arc::clone(&page);
        let scrape = move || {
            let text = served.lock().unwrap_or_else(PoisonError::into_inner).clone();
            async { ([("Content-Type", prometheus::TEXT_FORMAT)], text) }
        };
        let (open, routes) = (
            Listening { address, token: None, tls: None },
            Router::new().route("/metrics", get(scrape)),
        );
        Ok((Self(page), open.serve(routes, &mut tokio::runtime::Builder::new_current_thread())?))
    }

    pub fn publish(&self, run: &Run, status: &Status) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) =
            page(run, status).expect("the names are valid and distinct");
    }
}

struct Page(Registry);

impl Page {
    fn gauge(
        &self,
        name: &str,
        help: &str,
        labels: &[&str],
        rows: impl IntoIterator<Item = (Vec<String>, f64)>,
    ) -> prometheus::Result<()> {
        let family = GaugeVec::new(Opts::new(name, help), labels)?;
        rows.into_iter().for_each(|(values, value)| family.with_label_values(&values).add(value));
        self.0.register(Box::new(family))
    }

    fn counter(
        &self,
        name: &str,
        help: &str,
        labels: &[&str],
        rows: impl IntoIterator<Item = (Vec<String>, f64)>,
    ) -> prometheus::Result<()> {
        let family = CounterVec::new(Opts::new(format!("{name}_total"), help), labels)?;
        rows.into_iter()
            .for_each(|(values, value)| family.with_label_values(&values).inc_by(value.max(0.0)));
        self.0.register(Box::new(family))
    }
}

fn page(run: &Run, status: &Status) -> prometheus::Result<String> {
    let Some(id) = run.application.id.clone() else { return Ok(String::new()) };
    let page = Page(Registry::new_custom(
        Some("sparkwhy".into()),
        Some([("application".to_owned(), id)].into()),
    )?);
    let by_id: foldhash::HashMap<_, _> =
        run.executors.iter().map(|one| (one.id.as_str(), one)).collect();
    let healths = status.executors.iter().take(MOST_EXECUTORS);
    let executors: Vec<_> = healths
        .map(|health| {
            (
                vec![health.executor.clone(), health.host.clone()],
                health,
                by_id[health.executor.as_str()],
            )
        })
        .collect();

    let stages: Vec<_> = status
        .foremost_stages(MOST_STAGES)
        .into_iter()
        .map(|line| {
            (
                vec![line.stage.to_string()],
                line,
                &*run.stages[&StageKey { id: line.stage.id, attempt: line.stage.attempt }],
            )
        })
        .collect();
    let (of_executor, of_stage) = (&["executor", "host"], &["stage"]);

    for (name, help, total) in TOTALS {
        let of = |one: &Executor| total(&one.totals, &one.tasks);
        page.counter(
            &format!("application_{name}"),
            help,
            &[],
            run.executors.iter().map(|one| (vec![], of(one))),
        )?;
        page.counter(
            &format!("executor_{name}"),
            help,
            of_executor,
            executors.iter().map(|(labels, _, one)| (labels.clone(), of(one))),
        )?;
        let rows = stages
            .iter()
            .map(|(labels, _, stage)| (labels.clone(), total(&stage.totals, &stage.counts)));
        page.counter(&format!("stage_{name}"), help, of_stage, rows)?;
    }

    let rows = executors.iter().map(|(labels, health, _)| (labels.clone(), health.score.into()));
    page.gauge("executor_health_score", "From 0 to 100", of_executor, rows)?;
    type Level<'a> = &'a dyn Fn(&Executor) -> f64;
    let gauges: [(_, _, Level); _] = [
        ("storage_used_bytes", "Memory that holds cached blocks", &|one| {
            one.latest_sample[Peak::OnHeapStorageMemory] as f64
                + one.latest_sample[Peak::OffHeapStorageMemory] as f64
        }),
        ("storage_pool_bytes", "Memory that storage and execution share", &|one| {
            one.max_memory as f64
        }),
        ("heap_used_bytes", "Heap in use", &|one| one.latest_sample[Peak::JVMHeapMemory] as f64),
        ("silence_seconds", "Time since it was heard", &|one| run.silence_of(one) as f64 * MS),
    ];
    for (name, help, value) in gauges {
        page.gauge(
            &format!("executor_{name}"),
            help,
            of_executor,
            executors.iter().map(|(labels, _, one)| (labels.clone(), value(one))),
        )?;
    }

    let rows = stages
        .iter()
        .map(|(labels, _, stage)| (labels.clone(), sparkwhy_diagnose::ratios(stage).skew_ratio));
    page.gauge("stage_skew_ratio", "The longest task's run time over the mean", of_stage, rows)?;
    let rows = stages.iter().map(|(labels, line, _)| {
        (labels.clone(), sparkwhy_diagnose::ratio(line.succeeded.into(), line.tasks.into()))
    });
    page.gauge("stage_progress_ratio", "The share of its tasks that are done", of_stage, rows)?;
    let rows = stages
        .iter()
        .filter_map(|(labels, line, _)| Some((labels.clone(), line.left_ms? as f64 * MS)));
    page.gauge("stage_remaining_seconds", "An estimate of the time left", of_stage, rows)?;
    let jobs = run.jobs.values().rev().take(MOST_JOBS).filter_map(|job| {
        Some((
            vec![job.id.to_string()],
            job.duration().unwrap_or(run.now() - job.submitted?) as f64 * MS,
        ))
    });
    // Prometheus keeps the label `job` for itself.
    page.gauge("job_duration_seconds", "Of a Spark job, so far if it runs", &["spark_job"], jobs)?;

    let one = |value: Option<f64>| value.map(|value| (vec![], value));
    let driver = run.live.driver.as_ref();
    page.gauge(
        "application_duration_seconds",
        "Time since it started",
        &[],
        one(run.application.duration().map(|ms| ms as f64 * MS)),
    )?;
    page.gauge(
        "application_executors",
        "Executors that are there now",
        &[],
        one(Some(status.executors.len() as f64)),
    )?;
    page.gauge(
        "application_running_tasks",
        "Tasks that run now",
        &[],
        one(Some(run.running_tasks.len() as f64)),
    )?;
    page.gauge(
        "driver_message_seconds",
        "95th percentile of the scheduler's time for a message",
        &[],
        one(driver.and_then(|load| Some(load.message_ms? * MS))),
    )?;
    page.gauge(
        "driver_event_seconds",
        "95th percentile of the status listeners' time for an event",
        &[],
        one(driver.and_then(|load| Some(load.event_ms? * MS))),
    )?;
    page.gauge(
        "driver_queued_events",
        "Events in the fullest listener queue",
        &[],
        one(driver.map(|load| load.queued_events as f64)),
    )?;
    page.counter(
        "driver_dropped_events",
        "Events that a full listener queue dropped",
        &[],
        one(driver.map(|load| load.dropped_events as f64)),
    )?;
    page.counter(
        "lost_events",
        "Events that the listener numbered and that never arrived",
        &[],
        one(Some(run.live.lost_events as f64)),
    )?;
    let findings = status
        .findings
        .iter()
        .map(|finding| (vec![finding.cause.to_string(), finding.severity.to_string()], 1.0));
    page.gauge("findings", "Findings that stand now", &["cause", "severity"], findings)?;
    TextEncoder::new().encode_to_string(&page.0.gather())
}
