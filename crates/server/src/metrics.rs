//! What Prometheus scrapes. docs/server.md lists it.

use prometheus::{
    Gauge, GaugeVec, Histogram, HistogramOpts, IntCounter, IntCounterVec, Opts, Registry, Result,
    TextEncoder,
};
use sparkwhy_report::{Cause, Origin, Outcome};

use crate::state::Server;

/// Of regressions, the latest; of hosts, the slowest.
const MOST_LABELS: usize = 100;

pub struct Counters {
    pub stored_runs: IntCounterVec,
    pub failed_runs: IntCounterVec,
    pub sources_read: IntCounter,
    pub bad_sources: IntCounter,
    pub lost_events: IntCounter,
    pub requests: IntCounterVec,
    pub commits: Histogram,
}

impl Counters {
    pub fn new() -> Result<Self> {
        let counters = Self {
            stored_runs: IntCounterVec::new(
                Opts::new("stored_revisions_total", "Revisions of runs that this server stored"),
                &["origin", "outcome"],
            )?,
            failed_runs: IntCounterVec::new(
                Opts::new("failed_runs_total", "Runs that failed within six hours of being stored"),
                &["cause"],
            )?,
            sources_read: IntCounter::new(
                "sources_read_total",
                "Logs, or groups of one application's logs, that were read",
            )?,
            bad_sources: IntCounter::new(
                "bad_sources_total",
                "Those of which something was unusable",
            )?,
            lost_events: IntCounter::new(
                "lost_events_total",
                "Events that a listener numbered and that never arrived",
            )?,
            requests: IntCounterVec::new(
                Opts::new("requests_total", "HTTP requests"),
                &["route", "status"],
            )?,
            commits: Histogram::with_opts(HistogramOpts::new(
                "commit_seconds",
                "Time that a batch took to store",
            ))?,
        };
        // A series that first appears at 1 shows no increase.
        Cause::ALL
            .iter()
            .for_each(|cause| _ = counters.failed_runs.with_label_values(&[cause.to_string()]));
        for (origin, outcome) in Origin::ALL
            .iter()
            .flat_map(|origin| Outcome::ALL.iter().map(move |outcome| (origin, outcome)))
        {
            counters.stored_runs.with_label_values(&[origin.to_string(), outcome.to_string()]);
        }
        Ok(counters)
    }
}

pub fn page(server: &Server) -> Result<String> {
    let registry = Registry::new_custom(Some("sparkwhy_server".into()), None)?;
    let Counters {
        stored_runs,
        failed_runs,
        sources_read,
        bad_sources,
        lost_events,
        requests,
        commits,
    } = &server.counters;
    let dropped =
        IntCounter::new("dropped_alerts_total", "Alerts that came too fast for the webhook")?;
    dropped.inc_by(server.alerts.dropped());
    [stored_runs, failed_runs, requests]
        .into_iter()
        .try_for_each(|one| registry.register(Box::new(one.clone())))?;
    [sources_read, bad_sources, lost_events, &dropped]
        .into_iter()
        .try_for_each(|one| registry.register(Box::new(one.clone())))?;
    registry.register(Box::new(commits.clone()))?;

    let (live, runs) = (crate::ingest::live(server), server.store.index().run_count());
    let gauges = [
        ("runs", "Runs in the store", runs),
        ("waiting_sources", "Sources that are due to be read", server.schedule.waiting()),
        (
            "problems",
            "Sources or tables that cannot be read or written now",
            server.problems().len(),
        ),
        ("live_applications", "Applications that run now", live.len()),
        (
            "unhealthy_executors",
            "Executors of those that score under 60",
            live.iter().map(|one| one.unhealthy_executors.len()).sum(),
        ),
    ];
    for (name, help, value) in gauges {
        let gauge = Gauge::new(name, help)?;
        gauge.set(value as f64);
        registry.register(Box::new(gauge))?;
    }
    // Prometheus keeps the label `job` for itself.
    let regressions = GaugeVec::new(
        Opts::new(
            "regression_ratio",
            "A job's level over that before a regression which still holds",
        ),
        &["spark_job", "indicator"],
    )?;
    let since = GaugeVec::new(
        Opts::new("regression_start_time_seconds", "When its first run started"),
        &["spark_job"],
    )?;
    for shift in server.analysis.regressions(MOST_LABELS) {
        let foremost = shift.moves[0];
        regressions
            .with_label_values(&[&shift.job, &foremost.indicator.to_string()])
            .set(foremost.after / foremost.before);
        since.with_label_values(&[&shift.job]).set(shift.first.started_at.as_second() as f64);
    }
    let hosts = GaugeVec::new(
        Opts::new("slow_host_ratio", "A slow host's task time over that of its peers"),
        &["host"],
    )?;
    for slow in server.analysis.slow_hosts().iter().take(MOST_LABELS) {
        hosts.with_label_values(&[&slow.host]).set(slow.factor);
    }
    [regressions, since, hosts].into_iter().try_for_each(|one| registry.register(Box::new(one)))?;
    TextEncoder::new().encode_to_string(&registry.gather())
}
