//! Slow runs and their fixed twins.

use std::path::Path;

use sparkwhy_engine::{Config, Input, Progress, Request, Scope};
use sparkwhy_report::{Cause, Confidence, Report, Severity};

use crate::Checks;
use crate::cases::Case;

/// Each set, and the share of its faults that must be named.
const SETS: &[(&str, f64)] =
    &[("slow", 0.95), ("slow-second", 0.85), ("slow-third", 0.85), ("slow-fourth", 0.85)];
const LARGEST_PREDICTION_ERROR: f64 = 0.2;
const LARGEST_REPLAY_ERROR: f64 = 0.05;

fn report(logs: &Path) -> Report {
    let request = Request {
        inputs: vec![Input::Path(logs.into())],
        application: None,
        attempt: None,
        fetch_logs: false.into(),
        progress: &Progress::default(),
    };
    sparkwhy_engine::diagnose(
        request,
        &Scope::default(),
        sparkwhy_engine::Sharing::AsRecorded,
        &Config::default(),
    )
    .unwrap()
    .value
    .remove(0)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// How far the predicted run time after the fix is from the twin's.
fn prediction_error(faulty: &Report, twin: &Report) -> Option<f64> {
    let predicted = faulty.application.duration_ms? - faulty.verdict()?.saving?.wall_ms;
    Some((predicted as f64 / twin.application.duration_ms? as f64 - 1.0).abs())
}

pub fn score_all(cases: &[Case], checks: &mut Checks, misses: &mut Vec<String>) {
    println!(
        "| set | slow jobs | right | wrong at high confidence | cause gone from the twin | predictions | median error |\n{}|",
        "| --- ".repeat(7)
    );
    let mut all_errors = Vec::new();
    for (set, target) in SETS {
        let (mut jobs, mut right, mut wrong_and_sure, mut gone, mut errors) =
            (0, 0, 0, 0, Vec::new());
        for (case, truth) in cases
            .iter()
            .filter(|case| case.set == *set)
            .filter_map(|case| Some((case, case.cause?)))
        {
            let (faulty, twin) = (report(&case.logs), report(&case.twin()));
            let (cause, confidence) =
                faulty.verdict().map_or((Cause::Unknown, Confidence::Low), |finding| {
                    (finding.cause, finding.confidence)
                });
            let remains = twin
                .findings
                .iter()
                .any(|finding| finding.cause == truth && finding.severity > Severity::Info);
            jobs += 1;
            right += u32::from(cause == truth);
            wrong_and_sure += u32::from(cause != truth && confidence == Confidence::High);
            gone += u32::from(!remains);
            errors.extend(prediction_error(&faulty, &twin).filter(|_| cause == truth));
            misses.extend(
                (cause != truth)
                    .then(|| format!("{}: {cause} ({confidence}) for {truth}", case.name)),
            );
            misses.extend(remains.then(|| format!("{}: {truth} remains in the twin", case.name)));
        }
        all_errors.extend_from_slice(&errors);
        let (share, predictions, error) =
            (f64::from(right) / f64::from(jobs), errors.len(), median(errors));
        println!(
            "| {set} | {jobs} | {right} ({:.0}%) | {wrong_and_sure} | {gone} | {predictions} | {:.0}% |",
            share * 100.0,
            error * 100.0
        );
        checks.extend([
            (format!("{set}: the true cause in {:.0}%", target * 100.0), share >= *target),
            (format!("{set}: nothing wrong at high confidence"), wrong_and_sure == 0),
            (format!("{set}: the cause is gone from each twin"), gone == jobs),
        ]);
    }
    let error = median(all_errors);
    println!("\nThe median prediction over all sets is {:.0}% off.", error * 100.0);
    checks.push(("the median prediction is within 20%".into(), error <= LARGEST_PREDICTION_ERROR));

    let recorded = cases.iter().filter(|case| case.logs.join("eventlog.zst").is_file());
    let errors: Vec<_> = recorded
        .filter_map(|case| Some(report(&case.logs.join("eventlog.zst")).account?.replay?.error))
        .collect();
    let (runs, trusted) =
        (errors.len(), errors.iter().filter(|error| **error <= LARGEST_REPLAY_ERROR).count());
    let error = median(errors);
    println!(
        "\nReplays of {runs} runs: the median is {:.1}% off, and {trusted} are within 5%.\n",
        error * 100.0
    );
    checks.push(("the median replay is within 5%".into(), error <= LARGEST_REPLAY_ERROR));
}
