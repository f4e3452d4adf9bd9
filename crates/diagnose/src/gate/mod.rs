//! The release gate: a run against the baseline of its job.

mod baseline;
mod checks;
mod tolerances;
mod window;

use sparkwhy_report::{
    Application, Check, Comparison, Criterion, Judgement, Outcome, SCHEMA_VERSION, Standing, human,
};

use crate::comparison;
use crate::profile::{Gauge, Pair, Pairing, Profile, Profiled, likeness};
pub use baseline::{BaselineError, baseline};
pub use tolerances::Tolerances;
pub use window::{Window, parse_length, parse_moment};

/// Under another name, this much of both runs' time must be in stages of the very same shapes.
const LEAST_SHARE_IN_COMMON: f64 = 0.9;
/// Of the words in the shapes of all their stages.
const LEAST_LIKENESS_OF_NAMESAKES: f64 = 0.25;
/// So few stages are the same in many jobs.
const FEWEST_TELLING_STEPS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "this run of `{run}` has too little in common with the baseline of `{baseline}`; if it is that job rewritten, make a new baseline"
    )]
    Unrelated { run: String, baseline: String },
    #[error("the baseline was made with --window, so the gate needs one too")]
    NeedsWindow,
}

pub fn judge(
    baseline: &Profile,
    run: &Profiled,
    tolerances: &Tolerances,
) -> Result<Judgement, Refusal> {
    if baseline.windowed && !run.profile.windowed {
        return Err(Refusal::NeedsWindow);
    }
    let pairing = Pairing::of(baseline, &run.profile);
    if !is_same_job(baseline, &run.profile, &pairing) {
        let [run, baseline] =
            [&run.profile, baseline].map(|profile| human::excerpt(&profile.job, 80));
        return Err(Refusal::Unrelated { run, baseline });
    }
    let usual = Application {
        name: Some(baseline.job.clone()),
        spark_version: baseline.spark_version.clone(),
        duration_ms: Some(baseline.whole[Gauge::DurationMs] as i64),
        ..Application::default()
    };
    let comparison = comparison::against(baseline, usual, run, &pairing);
    let outcome = outcome(run, &pairing);
    let has_ended_well = outcome.status == Standing::Passed;
    let mut checks = vec![outcome];
    if has_ended_well {
        checks.extend(checks::all(&pairing.wholes(baseline, &run.profile), &pairing, tolerances));
    }
    let tripped = checks.iter().find(|check| check.status == Standing::Tripped);
    Ok(Judgement {
        schema: SCHEMA_VERSION,
        passed: tripped.is_none(),
        reason: tripped
            .map_or("Nothing is worse than the baseline at a real cost in time.".into(), |check| {
                check.summary.clone()
            }),
        cause: tripped.and_then(|_| {
            if has_ended_well { cause_of_slowness(&comparison) } else { cause_of_failure(run) }
        }),
        baseline_runs: baseline.runs.len(),
        checks,
        comparison,
        rollback_succeeded: None,
    })
}

/// Names carry dates and ids, and a generic name such as a shell's proves nothing by itself.
pub(crate) fn is_same_job(one: &Profile, other: &Profile, pairing: &Pairing) -> bool {
    let words = |profile: &Profile| {
        let words = profile.job.split(|c: char| !c.is_alphanumeric());
        let is_id = |word: &&str| word.len() >= 4 && word.chars().all(|c| c.is_ascii_hexdigit());
        words
            .filter(|word| !is_id(word))
            .flat_map(str::chars)
            .filter(|c| !c.is_ascii_digit())
            .collect::<String>()
            .to_lowercase()
    };
    if words(one) == words(other) {
        return other.steps.is_empty()
            || other.windowed
            || pairing.pairs.iter().any(Pair::is_matched)
            || likeness(&one.words(), &other.words()) >= LEAST_LIKENESS_OF_NAMESAKES;
    }
    let same = || pairing.pairs.iter().filter(|pair| pair.is_matched() && pair.change.is_none());
    let covers =
        |ms: f64, profile: &Profile| ms >= LEAST_SHARE_IN_COMMON * profile.whole[Gauge::WallMs];
    same().count() >= FEWEST_TELLING_STEPS
        && (other.windowed || covers(same().map(|pair| pair.before[Gauge::WallMs]).sum(), one))
        && covers(same().map(|pair| pair.after[Gauge::WallMs]).sum(), other)
}

fn outcome(run: &Profiled, pairing: &Pairing) -> Check {
    let is_windowed = run.profile.windowed;
    let (status, summary) = match run.report.application.outcome {
        Some(Outcome::Failed) => (Standing::Tripped, "The run failed."),
        Some(Outcome::Incomplete) | None if !is_windowed => (
            Standing::Tripped,
            "The log records no end of the run. For a stream or a shared cluster, --window names the span to judge.",
        ),
        _ if is_windowed && pairing.pairs.is_empty() => {
            (Standing::Tripped, "None of the baseline's stages ran in the window.")
        }
        _ if run.profile.steps.is_empty() => {
            (Standing::Tripped, "The run ended without running a stage.")
        }
        _ => (Standing::Passed, "No failure is recorded."),
    };
    Check {
        name: Criterion::Outcome,
        status,
        summary: summary.into(),
        measured: None,
        stages: Vec::new(),
        cost_ms: 0,
    }
}

fn cause_of_failure(run: &Profiled) -> Option<String> {
    run.report.verdict().map(|verdict| format!("{}: {}", verdict.cause, verdict.summary))
}

fn cause_of_slowness(comparison: &Comparison) -> Option<String> {
    let share = comparison.attribution.iter().find(|share| share.ms > 0)?;
    Some(format!("{}: {}", share.factor, share.reasons.first()?))
}
