//! The gate on a job that has not ended. A rollback cannot be taken back, so it trips only on what
//! the rest of the run is not expected to make up for.

use sparkwhy_model::Run;
use sparkwhy_report::{Criterion, Judgement, Report, Standing};

use super::checks::MOST_DRIFT;
use super::{Tolerances, Window, verdict_of, weigh};
use crate::facts::{is_session, is_stream};
use crate::profile::{Gauge, Profile, Profiled};
use crate::{Config, diagnose, profile};

/// The run's diagnosis, and the gate's judgement if it trips.
pub fn judge_so_far(
    baseline: &Profile,
    run: &Run,
    window: Option<Window>,
    config: &Config,
) -> (Report, Option<Judgement>) {
    let Some((window, tolerances)) = terms(baseline, run, window, config.tolerances) else {
        return (diagnose(run, config), None);
    };
    let profiled = profile(run, window, config);
    let judgement = tripped(baseline, &profiled, &tolerances, run.live.is_polled);
    (profiled.report, judgement)
}

/// What can be judged by now, and how strictly.
fn terms(
    baseline: &Profile,
    run: &Run,
    window: Option<Window>,
    allowed: Tolerances,
) -> Option<(Option<Window>, Tolerances)> {
    let usual = baseline.whole.level(Gauge::DurationMs);
    let allowance = (usual.usual * allowed.run_time * (1.0 + MOST_DRIFT.0)).max(usual.noise());
    let elapsed = run.application.duration().filter(|_| !run.live.has_gaps())?;
    let has_no_end = baseline.windowed || is_stream(run) || is_session(run);
    match window {
        // Until a window is full, it holds the cold start.
        Some(window) if window.within((0, elapsed)).0 < 0 => None,
        Some(window) => Some((Some(window), allowed)),
        None => {
            let is_late = !has_no_end && elapsed as f64 > usual.usual + allowance;
            let least_seconds = allowed.least_seconds.max(allowance / 1000.0);
            Some(((!is_late).then_some(Window::WHOLE), Tolerances { least_seconds, ..allowed }))
        }
    }
}

fn tripped(
    baseline: &Profile,
    profiled: &Profiled,
    tolerances: &Tolerances,
    is_polled: bool,
) -> Option<Judgement> {
    let mut judgement = weigh(baseline, profiled, tolerances, true).ok()?;
    if is_polled {
        // Without plans, no stage can be matched with the baseline's.
        judgement.checks.retain(|check| {
            check.name == Criterion::Failures
                || check.name == Criterion::RunTime && !profiled.profile.windowed
        });
        judgement.cause = None;
        let comparison = &mut judgement.comparison;
        (comparison.attribution, comparison.plan_changes, comparison.stages) = Default::default();
    }
    judgement.reason =
        judgement.checks.iter().find(|check| check.status == Standing::Tripped)?.summary.clone();
    // Work that has not ended has no figures to compare.
    let is_held_up = profiled.report.verdict().is_some_and(|verdict| verdict.saving.is_none());
    judgement.cause = judgement.cause.filter(|_| !is_held_up).or_else(|| verdict_of(profiled));
    Some(judgement)
}
