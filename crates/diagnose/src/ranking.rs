//! Runs the rules, and makes one finding of each fault, ranked by what it costs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use sparkwhy_report::{Cause, Finding, Location, Retry, Saving, Severity, human};

use crate::draft::{Draft, Harm};
use crate::facts::Facts;
use crate::rules::{self, Check};

/// Below this, JVM warm-up and run-to-run noise explain a loss as well as any fault does.
const NOISE_MS: i64 = 2000;
const CRITICAL_SHARE: f64 = 0.5;
/// A share of the run, or a time that matters in a run of any length.
const WARNING: (f64, i64) = (0.1, 15 * 60_000);
const INFO: (f64, i64) = (0.02, 60_000);

struct Fault {
    rule: &'static str,
    draft: Draft,
    repeats: u64,
}

/// By fingerprint, and by line: like faults at two places in the code are two faults.
#[derive(Default)]
struct Faults(BTreeMap<(String, Option<u32>), Fault>);

/// The findings, and whether a retry would cure the one that ended the run.
pub(crate) fn findings(facts: &Facts) -> (Vec<Finding>, Option<Retry>) {
    let mut faults = Faults::default();
    let mut failed_stages = foldhash::HashSet::default();
    for rule in rules::ALL {
        let Check::Run(check) = rule.check else { continue };
        for draft in check(facts) {
            failed_stages.extend(
                draft
                    .stages
                    .iter()
                    .filter(|_| matches!(draft.harm, Harm::Fatal))
                    .map(|stage| stage.id),
            );
            faults.add(rule.id, draft);
        }
    }
    for stage in facts.stages.iter().filter(|stage| !failed_stages.contains(&stage.stage.key.id)) {
        let drafts = rules::ALL.iter().filter_map(|rule| {
            if let Check::Stage(check) = rule.check { Some((rule.id, check(stage)?)) } else { None }
        });
        // A stage's spill, GC and tail are signs of one fault. A draft that names a cause beats
        // one that does not, unless it explains far less of the time.
        let merit = |(_, draft): &(_, Draft)| {
            Reverse(weight(draft).1.saturating_mul(if draft.cause == Cause::Unknown {
                1
            } else {
                3
            }))
        };
        drafts.min_by_key(merit).into_iter().for_each(|(rule, draft)| faults.add(rule, draft));
    }
    let mut faults: Vec<_> = faults
        .0
        .into_iter()
        .filter_map(|((fingerprint, _), fault)| {
            Some((severity(&fault.draft, facts)?, fingerprint, fault))
        })
        .collect();
    faults.sort_by_key(|(severity, _, fault)| {
        Reverse((*severity > Severity::Info, weight(&fault.draft)))
    });
    let retry = faults
        .first()
        .map(|(.., fault)| &fault.draft)
        .filter(|draft| matches!(draft.harm, Harm::Fatal))
        .map(|draft| draft.retry);
    let mut findings: Vec<_> = faults
        .into_iter()
        .map(|(severity, fingerprint, fault)| finish(fault, severity, fingerprint))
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
        Harm::Fatal => (2, 0),
        Harm::Stated(Severity::Info) => (0, -1),
        Harm::Stated(_) => (1, i64::from(draft.cause != Cause::Unknown)),
        Harm::Time(saving) | Harm::Retries(saving) => (0, saving.wall_ms),
    }
}

impl Faults {
    /// Of one fault in each turn of a loop, the worst turn speaks for all, with their total cost.
    fn add(&mut self, rule: &'static str, draft: Draft) {
        let fingerprint = format!(
            "{:016x}",
            twox_hash::XxHash64::oneshot(
                0,
                format!("{}\n{}", draft.cause, draft.identity).as_bytes()
            )
        );
        match self
            .0
            .entry((fingerprint, draft.location.as_ref().map(|Location { line, .. }| *line)))
        {
            Entry::Vacant(entry) => _ = entry.insert(Fault { rule, draft, repeats: 0 }),
            Entry::Occupied(entry) => entry.into_mut().absorb(rule, draft),
        }
    }
}

impl Fault {
    fn absorb(&mut self, rule: &'static str, mut other: Draft) {
        // The kept draft's cost is already a total, so its average stands for one turn.
        let (harm, total) = weight(&self.draft);
        // A remark that agrees with a graver finding is no repeat of it.
        if matches!(other.harm, Harm::Stated(Severity::Info)) && harm > 0 {
            return;
        }
        self.repeats += 1;
        if weight(&other) > (harm, total / self.repeats as i64 * 2) {
            std::mem::swap(&mut self.draft, &mut other);
            std::mem::swap(&mut self.draft.stages, &mut other.stages);
            self.rule = rule;
        }
        self.draft.stages.append(&mut other.stages);
        if let (Harm::Time(total) | Harm::Retries(total), Harm::Time(more) | Harm::Retries(more)) =
            (&mut self.draft.harm, other.harm)
        {
            *total = Saving {
                wall_ms: total.wall_ms.saturating_add(more.wall_ms),
                core_ms: total.core_ms.saturating_add(more.core_ms),
            };
        }
    }
}

/// `None` for a loss too small to report.
fn severity(draft: &Draft, facts: &Facts) -> Option<Severity> {
    let (lost, least) = match draft.harm {
        Harm::Fatal => return Some(Severity::Critical),
        Harm::Stated(severity) => return Some(severity),
        Harm::Time(saving) => (saving.wall_ms, None),
        Harm::Retries(saving) => (saving.wall_ms, Some(Severity::Info)),
    };
    let share = lost as f64 / facts.working_time.max(1) as f64;
    let reaches = |(least_share, time): (f64, i64)| share >= least_share || lost >= time;
    match () {
        () if lost >= NOISE_MS && share > CRITICAL_SHARE => Some(Severity::Critical),
        () if lost >= NOISE_MS && reaches(WARNING) => Some(Severity::Warning),
        () if reaches(INFO) => Some(Severity::Info),
        () => least,
    }
}

fn finish(
    Fault { rule, mut draft, repeats }: Fault,
    severity: Severity,
    fingerprint: String,
) -> Finding {
    if repeats > 0 {
        draft.summary += &format!(" The same happened {}.", human::counted(repeats, "more time"));
    }
    draft.stages.sort_unstable();
    draft.stages.dedup();
    Finding {
        cause: draft.cause,
        symptom: draft.symptom,
        layer: draft.cause.layer(),
        severity,
        confidence: draft.confidence,
        alternatives: draft.alternatives,
        rule: rule.to_owned(),
        fingerprint,
        summary: draft.summary,
        error: draft.error,
        stages: draft.stages,
        sql_execution: draft.sql_execution,
        side: draft.side,
        location: draft.location,
        setting: None,
        evidence: draft.evidence,
        chain: draft.chain,
        saving: if let Harm::Time(saving) | Harm::Retries(saving) = draft.harm {
            Some(saving)
        } else {
            None
        },
        fix: draft.fix,
    }
}
