//! What changed between two runs, and why.

mod attribution;
mod clues;
mod stage;

use std::cmp::Reverse;

use sparkwhy_report::{
    Application, Comparison, Finding, KnownFinding, Outcome, SCHEMA_VERSION, Severity, StageChange,
    Total, Unit,
};

use crate::gate::{Kinship, kinship};
use crate::profile::{Gauge, Pairing, Profile, Profiled, settings};
use attribution::Attribution;

const STAGES_LISTED: usize = 200;
const TOTALS: [(&str, Gauge, Unit); 11] = [
    ("run time", Gauge::DurationMs, Unit::Ms),
    ("core time", Gauge::CoreMs, Unit::Ms),
    ("GC time", Gauge::GcMs, Unit::Ms),
    ("slots", Gauge::Slots, Unit::Count),
    ("stages", Gauge::Stages, Unit::Count),
    ("tasks", Gauge::Tasks, Unit::Count),
    ("failed tasks", Gauge::FailedTasks, Unit::Count),
    ("input rows", Gauge::SourceRows, Unit::Count),
    ("bytes read", Gauge::Bytes, Unit::Bytes),
    ("shuffle written", Gauge::ShuffleBytes, Unit::Bytes),
    ("spill", Gauge::SpillBytes, Unit::Bytes),
];

pub fn compare(before: &Profiled, after: &Profiled) -> Comparison {
    let pairing = Pairing::of(&before.profile, &after.profile);
    let mut comparison =
        against(&before.profile, before.report.application.clone(), after, &pairing);
    let unrelated = kinship(&before.profile, &after.profile, &pairing) == Kinship::Unrelated;
    let mut notes: Vec<_> =
        unrelated.then(|| "These look like runs of different jobs.".into()).into_iter().collect();
    notes.extend(caveats("earlier", before));
    comparison.notes.splice(0..0, notes);
    comparison
}

pub(crate) fn against(
    before: &Profile,
    application: Application,
    after: &Profiled,
    pairing: &Pairing,
) -> Comparison {
    let [old, new] = pairing.wholes(before, &after.profile);
    let setting_changes = settings::changes(before, &after.profile);
    let (appeared, went_away) = findings(&before.findings, &after.report.findings);
    let Attribution { shares, foremost } = Attribution::of(
        before,
        &after.profile,
        pairing,
        &setting_changes,
        [&went_away, &appeared.iter().map(KnownFinding::from).collect::<Vec<_>>()],
    );
    let mut stages: Vec<_> = pairing
        .pairs
        .iter()
        .zip(foremost)
        .map(|(pair, factor)| StageChange {
            shape: pair.shape.clone(),
            before_stages: pair.before_stages.clone(),
            after_stages: pair.after_stages.clone(),
            before_ms: pair.before[Gauge::WallMs].round() as i64,
            after_ms: pair.after[Gauge::WallMs].round() as i64,
            factor,
        })
        .collect();
    stages.sort_by_key(|change| Reverse(change.after_ms.abs_diff(change.before_ms)));
    stages.truncate(STAGES_LISTED);
    let totals = TOTALS.into_iter().map(|(metric, gauge, unit)| Total {
        metric: metric.into(),
        unit,
        before: old[gauge].round(),
        after: new[gauge].round(),
    });
    Comparison {
        schema: SCHEMA_VERSION,
        before: application,
        after: after.report.application.clone(),
        difference_ms: shares.iter().fold(0, |sum, share| share.ms.saturating_add(sum)),
        attribution: shares,
        totals: totals.filter(|total| total.before > 0.0 || total.after > 0.0).collect(),
        stages,
        plan_changes: pairing.plan_changes.clone(),
        setting_changes,
        appeared,
        went_away,
        notes: caveats(if before.runs.len() > 1 { "judged" } else { "later" }, after)
            .into_iter()
            .chain(pairing.left_out.clone())
            .collect(),
    }
}

fn caveats(which: &str, run: &Profiled) -> Vec<String> {
    let ending = match run.report.application.outcome {
        Some(Outcome::Failed) => {
            Some(format!("The {which} run failed, so it did only a part of its work."))
        }
        Some(Outcome::Incomplete) if !run.profile.windowed => Some(format!(
            "The {which} run's log records no end, so its figures are those of a part."
        )),
        _ => None,
    };
    let problems =
        run.report.input_problems.iter().map(|problem| format!("In the {which} run: {problem}"));
    ending.into_iter().chain(problems).collect()
}

/// A fault whose stage changed shape has a new fingerprint, so what is left over is matched by cause.
fn findings(before: &[KnownFinding], after: &[Finding]) -> (Vec<Finding>, Vec<KnownFinding>) {
    let mut gone: Vec<_> = before
        .iter()
        .filter(|old| {
            !after
                .iter()
                .any(|new| new.severity > Severity::Info && new.fingerprint == old.fingerprint)
        })
        .cloned()
        .collect();
    let is_new = |new: &&Finding| {
        new.severity > Severity::Info
            && !before.iter().any(|old| old.fingerprint == new.fingerprint)
            && gone
                .iter()
                .position(|old| old.cause == new.cause)
                .map(|place| gone.remove(place))
                .is_none()
    };
    (after.iter().filter(is_new).cloned().collect(), gone)
}
