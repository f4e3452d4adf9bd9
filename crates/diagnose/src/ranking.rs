//! One finding for each fault, ranked by what it costs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sparkwhy_report::{Cause, Finding, Retry, Saving, Severity, StageRef, human};

use crate::draft::{Draft, Harm};
use crate::facts::Facts;

/// Below this, JVM warm-up and run-to-run noise explain a loss as well as any fault does.
const WARNING_MS: i64 = 2000;
const WARNING_SHARE: f64 = 0.1;
const CRITICAL_SHARE: f64 = 0.5;
/// A smaller loss is not reported at all.
const INFO_SHARE: f64 = 0.02;

type Named = (&'static str, Draft);

/// The findings, and whether a retry would cure the one that ended the run.
pub(crate) fn rank(drafts: Vec<Named>, facts: &Facts) -> (Vec<Finding>, Option<Retry>) {
    let mut faults = BTreeMap::<String, Vec<Named>>::new();
    for (rule, draft) in one_for_each_stage(drafts) {
        faults.entry(fingerprint(&draft)).or_default().push((rule, draft));
    }
    let mut faults: Vec<_> = faults
        .into_iter()
        .filter_map(|(fingerprint, same)| Some((fingerprint, merge(same)?)))
        .collect();
    faults.sort_by_key(|(_, (_, draft))| Reverse(weight(draft)));
    let retry = faults.iter().find_map(|(_, (_, draft))| {
        if let Harm::Fatal(retry) = draft.harm { Some(retry) } else { None }
    });
    let mut findings: Vec<_> = faults
        .into_iter()
        .filter_map(|(fingerprint, (rule, draft))| finish(rule, fingerprint, draft, facts))
        .collect();
    if retry.is_some() {
        // What ended the run is the verdict, however much time something else wasted first.
        findings
            .iter_mut()
            .skip(1)
            .for_each(|other| other.severity = other.severity.min(Severity::Warning));
    }
    (findings, retry)
}

fn weight(draft: &Draft) -> (u8, i64) {
    match draft.harm {
        Harm::Fatal(_) => (2, 0),
        Harm::FailedJob => (1, 0),
        Harm::Time(saving) => (0, saving.wall_ms),
    }
}

/// A stage's spill, GC and tail are signs of one fault. A draft that names a cause beats one that
/// does not, unless it explains far less of the time.
fn one_for_each_stage(drafts: Vec<Named>) -> Vec<Named> {
    let merit = |draft: &Draft| {
        let (harm, wall) = weight(draft);
        (harm, wall.saturating_mul(if draft.cause == Cause::Unknown { 1 } else { 3 }))
    };
    let mut best = BTreeMap::<StageRef, (u8, i64)>::new();
    for (_, draft) in &drafts {
        for stage in &draft.stages {
            best.entry(*stage)
                .and_modify(|best| *best = merit(draft).max(*best))
                .or_insert(merit(draft));
        }
    }
    let stands = |draft: &Draft| {
        weight(draft).0 > 0 || draft.stages.iter().all(|stage| best[stage] == merit(draft))
    };
    drafts.into_iter().filter(|(_, draft)| stands(draft)).collect()
}

fn fingerprint(draft: &Draft) -> String {
    format!(
        "{:016x}",
        twox_hash::XxHash64::oneshot(0, format!("{}\n{}", draft.cause, draft.identity).as_bytes())
    )
}

/// The same fault in each turn of a loop: the worst turn speaks for all, with their total cost.
fn merge(mut same: Vec<Named>) -> Option<Named> {
    same.sort_by_key(|(_, draft)| Reverse(weight(draft)));
    let mut same = same.into_iter();
    let (rule, mut worst) = same.next()?;
    let repeats = same.len() as u64;
    for (_, other) in same {
        worst.stages.extend(other.stages);
        if let (Harm::Time(total), Harm::Time(more)) = (&mut worst.harm, other.harm) {
            *total = Saving {
                wall_ms: total.wall_ms.saturating_add(more.wall_ms),
                core_ms: total.core_ms.saturating_add(more.core_ms),
            };
        }
    }
    if repeats > 0 {
        worst.summary += &format!(" The same happened {}.", human::counted(repeats, "more time"));
    }
    Some((rule, worst))
}

fn finish(rule: &str, fingerprint: String, draft: Draft, facts: &Facts) -> Option<Finding> {
    let (severity, saving) = match draft.harm {
        Harm::Fatal(_) => (Severity::Critical, None),
        Harm::FailedJob => (Severity::Warning, None),
        Harm::Time(saving) => (severity_of(saving.wall_ms, facts)?, Some(saving)),
    };
    let Draft {
        cause,
        symptom,
        confidence,
        alternatives,
        summary,
        error,
        stages,
        sql_execution,
        side,
        location,
        evidence,
        chain,
        fix,
        ..
    } = draft;
    Some(Finding {
        layer: cause.layer(),
        rule: rule.to_owned(),
        setting: None,
        cause,
        symptom,
        severity,
        confidence,
        alternatives,
        fingerprint,
        summary,
        error,
        stages,
        sql_execution,
        side,
        location,
        evidence,
        chain,
        saving,
        fix,
    })
}

fn severity_of(lost: i64, facts: &Facts) -> Option<Severity> {
    match lost as f64 / facts.working_time.max(1) as f64 {
        share if share > CRITICAL_SHARE && lost >= WARNING_MS => Some(Severity::Critical),
        share if share >= WARNING_SHARE && lost >= WARNING_MS => Some(Severity::Warning),
        share if share >= INFO_SHARE => Some(Severity::Info),
        _ => None,
    }
}
