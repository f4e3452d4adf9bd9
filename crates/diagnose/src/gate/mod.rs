//! The release gate: a run against the baseline of its job.

mod baseline;
mod checks;
mod kinship;
mod outcome;
mod running;
mod tolerances;
mod window;

use sparkwhy_report::{Application, Comparison, Judgement, SCHEMA_VERSION, Standing, human};

use crate::comparison;
use crate::profile::{Gauge, Pairing, Profile, Profiled};
pub use baseline::{BaselineError, baseline};
pub(crate) use kinship::{Kinship, is_generic_name, kinship};
pub use running::judge_so_far;
pub use tolerances::Tolerances;
pub use window::{Window, parse_length, parse_moment};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "this run of `{run}` has too little in common with the baseline of `{baseline}`; if it is that job rewritten, make a new baseline"
    )]
    Unrelated { run: String, baseline: String },
    #[error("the baseline was made with --window, so the gate needs one too")]
    NeedsWindow,
}

impl Refusal {
    fn unrelated(baseline: &Profile, run: &Profile) -> Self {
        let [run, baseline] = [run, baseline].map(|profile| human::excerpt(&profile.job, 80));
        Self::Unrelated { run, baseline }
    }
}

pub(crate) fn require_same_job(baseline: &Profile, run: &Profile) -> Result<(), Refusal> {
    let is_same = kinship(baseline, run, &Pairing::of(baseline, run)) == Kinship::SameJob;
    is_same.then_some(()).ok_or_else(|| Refusal::unrelated(baseline, run))
}

pub fn judge(
    baseline: &Profile,
    run: &Profiled,
    tolerances: &Tolerances,
) -> Result<Judgement, Refusal> {
    weigh(baseline, run, tolerances, false)
}

fn weigh(
    baseline: &Profile,
    run: &Profiled,
    tolerances: &Tolerances,
    is_running: bool,
) -> Result<Judgement, Refusal> {
    if baseline.windowed && !run.profile.windowed {
        return Err(Refusal::NeedsWindow);
    }
    let pairing = Pairing::of(baseline, &run.profile);
    let kinship = kinship(baseline, &run.profile, &pairing);
    if kinship == Kinship::Unrelated {
        return Err(Refusal::unrelated(baseline, &run.profile));
    }
    let usual = Application {
        name: Some(baseline.job.clone()),
        spark_version: baseline.spark_version.clone(),
        duration_ms: Some(baseline.whole[Gauge::DurationMs] as i64),
        ..Application::default()
    };
    let comparison = comparison::against(baseline, usual, run, &pairing);
    let outcome = outcome::check(baseline, run, &pairing, tolerances, is_running);
    let has_ended_well = outcome.status == Standing::Passed;
    let mut checks = vec![outcome];
    if has_ended_well {
        checks.extend(checks::all(
            &pairing.wholes(baseline, &run.profile),
            &pairing,
            tolerances,
            comparison.setting_changes.is_empty(),
        ));
    }
    let tripped = checks.iter().find(|check| check.status == Standing::Tripped);
    // A rewrite that is slower is a regression, but nothing vouches for one that is faster.
    if kinship == Kinship::Namesake && tripped.is_none() {
        return Err(Refusal::unrelated(baseline, &run.profile));
    }
    Ok(Judgement {
        schema: SCHEMA_VERSION,
        passed: tripped.is_none(),
        reason: tripped
            .map_or("Nothing is worse than the baseline at a real cost in time.".into(), |check| {
                check.summary.clone()
            }),
        cause: tripped.and_then(|_| {
            if has_ended_well { cause_of_slowness(&comparison) } else { verdict_of(run) }
        }),
        baseline_runs: baseline.runs.len(),
        checks,
        comparison,
        rollback_succeeded: None,
    })
}

fn verdict_of(run: &Profiled) -> Option<String> {
    run.report.verdict().map(|verdict| format!("{}: {}", verdict.cause, verdict.summary))
}

fn cause_of_slowness(comparison: &Comparison) -> Option<String> {
    let share = comparison.attribution.iter().find(|share| share.ms > 0)?;
    Some(format!("{}: {}", share.factor, share.reasons.first()?))
}
