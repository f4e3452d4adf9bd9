//! The lab's recordings, seen a few events at a time.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sparkwhy_diagnose::{Config, baseline, judge_so_far, profile};
use sparkwhy_live::Monitor;
use sparkwhy_model::Run;
use sparkwhy_read::Feed;
use sparkwhy_report::{Change, Changed, Sign};

const LOOKS: usize = 40;

fn lab() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lab")
}

fn watched(log: &Path, mut look: impl FnMut(&Run)) -> Run {
    let log = zstd::decode_all(File::open(log).unwrap()).unwrap();
    let lines: Vec<_> = log.split_inclusive(|byte| *byte == b'\n').collect();
    let mut feed = Feed::new(false);
    feed.start_part("log".into());
    for batch in lines.chunks(lines.len().div_ceil(LOOKS)) {
        feed.add_lines(&batch.concat()).unwrap();
        look(feed.run());
    }
    feed.finish(false).unwrap()
}

#[test]
fn a_healthy_job_raises_no_alert_at_any_moment_except_for_a_failure_that_it_catches() {
    let (config, mut healthy, mut alerts) = (Config::default(), 0, Vec::new());
    for job in fs::read_dir(lab().join("jobs")).unwrap().map(|entry| entry.unwrap()) {
        let Ok(label) = fs::read_to_string(job.path().join("job.toml")) else { continue };
        let label: toml::Table = label.parse().unwrap();
        if label.contains_key("cause") || label["outcome"].as_str() != Some("succeeded") {
            continue;
        }
        let mut monitor = Monitor::default();
        let mut raised = Vec::new();
        let run =
            watched(&lab().join("recordings").join(job.file_name()).join("eventlog.zst"), |run| {
                raised.extend(monitor.look(run, &config).into_iter().filter(|change| change.alert));
            });
        // Until the job has handled a failure, nothing says that it will.
        let job_failed = run.jobs.values().any(|job| !job.succeeded())
            || run.sql.values().any(|sql| !sql.succeeded());
        let is_of_failure = |change: &Change| match &change.what {
            Changed::Finding { finding } => finding.rule == "failed-job",
            Changed::Health(health) => health.penalties.keys().eq([&Sign::Failures]),
            _ => false,
        };
        raised.retain(|change| !(job_failed && is_of_failure(change)));
        alerts.extend(
            raised.iter().map(|change| format!("{}: {}", job.file_name().display(), change.text)),
        );
        healthy += 1;
    }
    assert!(healthy >= 20 && alerts.is_empty(), "{healthy} jobs: {alerts:#?}");
}

#[test]
fn each_fault_costs_points_under_its_own_sign() {
    let config = Config::default();
    for (job, sign) in [
        ("gc-pressure", Sign::Gc),
        ("task-retries", Sign::Failures),
        ("one-host-lacks-fast-library", Sign::Speed),
        ("spill-everywhere", Sign::Spill),
    ] {
        let (mut monitor, mut worst) = (Monitor::default(), 0);
        watched(&lab().join("recordings").join(job).join("eventlog.zst"), |run| {
            for change in monitor.look(run, &config) {
                if let Changed::Health(health) = change.what {
                    worst = worst.max(health.penalties.get(&sign).copied().unwrap_or(0));
                }
            }
        });
        assert!(worst >= 5, "{job} lost {worst} points for {sign}");
    }
}

#[test]
fn the_gate_trips_before_the_end_on_a_regression_and_never_on_a_rerun() {
    let (config, mut tripped) = (Config::default(), Vec::new());
    for job in ["meter-ranking", "store-revenue", "visit-lookup"] {
        let log = |label: &str| lab().join(format!("reruns/{job}/{label}.zst"));
        let usual = ["run-00", "run-01", "run-02"]
            .map(|label| profile(&watched(&log(label), |_| {}), None, &config));
        let usual = baseline(usual.into()).unwrap();
        for label in ["run-00", "run-03", "run-04", "more-data"] {
            let mut has_tripped = false;
            watched(&log(label), |run| {
                has_tripped |= run.application.ended.is_none()
                    && judge_so_far(&usual, run, None, &config).1.is_some()
            });
            tripped.extend(has_tripped.then(|| format!("{job}/{label}")));
        }
    }
    // The third is 23% slower, which is known to be too much only at its end.
    assert_eq!(tripped, ["store-revenue/more-data", "visit-lookup/more-data"]);
}

#[test]
fn a_slow_scheduler_overloads_the_driver_once_it_is_past_its_first_messages() {
    // The samples are constructed.
    let is_raised = |count: u32, p95: f64| {
        let timers = format!(
            r#"{{"app.driver.DAGScheduler.messageProcessingTime":{{"count":{count},"p95":{p95}}}}}"#
        );
        let mut feed = Feed::new(false);
        feed.start_part("listener".into());
        feed.add_lines(
            format!(r#"{{"Event":"SparkwhyDriverLoad","Timestamp":1000,"timers":{timers}}}"#)
                .as_bytes(),
        )
        .unwrap();
        let changes = Monitor::default().look(feed.run(), &Config::default());
        changes.iter().any(|change| change.alert && change.text.contains("driver-overloaded"))
    };
    assert_eq!(
        [is_raised(900, 640.0), is_raised(900, 480.0), is_raised(5, 640.0)],
        [true, false, false]
    );
}
