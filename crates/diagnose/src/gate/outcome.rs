//! Whether a run did its work at all. If not, its times say nothing.

use sparkwhy_report::{Check, Criterion, Outcome, OutcomeBasis, Standing, human};

use super::Tolerances;
use crate::profile::{Gauge, Pair, Pairing, Profile, Profiled};

pub(super) fn check(
    baseline: &Profile,
    run: &Profiled,
    pairing: &Pairing,
    tolerances: &Tolerances,
    is_running: bool,
) -> Check {
    let (is_windowed, application) = (run.profile.windowed, &run.report.application);
    let problem = match application.outcome {
        Some(Outcome::Failed) => Some("The run failed.".into()),
        // What it has not done, it may yet do.
        _ if is_running => None,
        Some(Outcome::Incomplete) | None if !is_windowed => {
            Some("The log records no end of the run. For a stream or a shared cluster, --window names the span to judge.".into())
        }
        _ if is_windowed && pairing.pairs.is_empty() => Some("None of the baseline's stages ran in the window.".into()),
        _ if run.profile.steps.is_empty() => Some("The run ended without running a stage.".into()),
        _ if is_windowed || run.profile.is_stream || application.outcome_basis != Some(OutcomeBasis::EventLog) => None,
        _ => missing_work(baseline, &run.profile, pairing, tolerances.missing_work),
    };
    Check {
        name: Criterion::Outcome,
        status: if problem.is_some() { Standing::Tripped } else { Standing::Passed },
        summary: problem.unwrap_or("No failure is recorded.".into()),
        measured: None,
        stages: Vec::new(),
        cost_ms: 0,
    }
}

/// A driver that throws between two jobs leaves an event log that ends as a good one does.
fn missing_work(
    baseline: &Profile,
    run: &Profile,
    pairing: &Pairing,
    tolerance: f64,
) -> Option<String> {
    let left_undone = |pair: &Pair| {
        let stages = pair.before.level(Gauge::Stages);
        let fewest = (stages.usual - stages.noise()) / stages.usual.max(1.0);
        let done = if pair.is_matched() { pair.repeats } else { 0.0 };
        pair.before[Gauge::WallMs] * (fewest - done).max(0.0)
    };
    let share =
        pairing.pairs.iter().map(left_undone).sum::<f64>() / baseline.whole[Gauge::WallMs].max(1.0);
    let has_other_work =
        pairing.pairs.iter().any(|pair| pair.change.is_some() || pair.before[Gauge::Stages] == 0.0);
    (share > tolerance && !has_other_work).then(|| {
        format!(
            "The run ended after {} of its usual {}, with {} of its work not done. Its driver may have failed, which only the driver's log would show.",
            run.whole[Gauge::Stages].round(),
            human::counted(baseline.whole[Gauge::Stages].round() as i64, "stage"),
            human::percent(share)
        )
    })
}
