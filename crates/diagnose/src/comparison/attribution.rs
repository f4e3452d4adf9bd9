//! Puts the difference in run time down to its causes, in parts that add up.

use std::collections::BTreeMap;

use sparkwhy_report::{Cause, Factor, KnownFinding, SettingChange, Share, Side, human};

use super::clues::Clues;
use super::stage::{Part, split};
use crate::profile::{Gauge, Pair, Pairing, Profile};

const REASONS_GIVEN: usize = 3;
/// A smaller part of a factor is not worth a reason, nor a smaller change of a stage a factor.
const LEAST_SHARE: f64 = 0.1;
const BETWEEN_STAGES: &str =
    "Time between stages: start-up, planning, listing, commits and the job's own code.";

pub(super) struct Attribution {
    pub shares: Vec<Share>,
    /// For each pair.
    pub foremost: Vec<Option<Factor>>,
}

impl Attribution {
    pub fn of(
        before: &Profile,
        after: &Profile,
        pairing: &Pairing,
        settings: &[SettingChange],
        findings: [&[KnownFinding]; 2],
    ) -> Self {
        let clues = Clues::of(before, after, pairing, settings, findings);
        let (mut parts, mut foremost) = (Vec::new(), Vec::new());
        for pair in &pairing.pairs {
            let own = split(pair, &clues);
            foremost.push(largest(pair, &own));
            parts.extend(own);
        }
        let [old, new] = pairing.wholes(before, after);
        for (factor, gauge, what) in [
            (Factor::Executors, Gauge::ExecutorWaitMs, "Work waited for executors"),
            (Factor::Idle, Gauge::IdleMs, "It sat idle"),
        ] {
            let [was, is] = [&old, &new].map(|side| human::duration(side[gauge] as i64));
            parts.push(Part {
                factor,
                ms: new[gauge] - old[gauge],
                reason: format!("{what} for {is}, from {was}."),
            });
        }
        let difference = new[Gauge::DurationMs].round() - old[Gauge::DurationMs].round();
        let ms = difference - parts.iter().map(|part| part.ms).sum::<f64>();
        // The driver builds a broadcast between stages.
        let is_a_broadcast = |finding: &KnownFinding| finding.cause == Cause::BroadcastTooLarge;
        let finding = clues
            .findings(ms)
            .iter()
            .find(|finding| finding.side == Some(Side::Driver) || is_a_broadcast(finding));
        let factor =
            if finding.is_some_and(is_a_broadcast) { Factor::Plan } else { Factor::Driver };
        parts.push(Part {
            factor,
            ms,
            reason: finding.map_or(BETWEEN_STAGES, |finding| &finding.summary).into(),
        });
        Self { shares: shares(parts, difference as i64), foremost }
    }
}

fn largest(pair: &Pair, parts: &[Part]) -> Option<Factor> {
    let is_telling = pair.growth(Gauge::WallMs).abs() > LEAST_SHARE * pair.before[Gauge::WallMs];
    let largest = parts.iter().max_by(|one, other| one.ms.abs().total_cmp(&other.ms.abs()));
    largest.filter(|_| is_telling).map(|part| part.factor)
}

fn shares(mut parts: Vec<Part>, difference: i64) -> Vec<Share> {
    parts.sort_by(|one, other| other.ms.abs().total_cmp(&one.ms.abs()));
    let mut sums = BTreeMap::<Factor, f64>::new();
    parts.iter().for_each(|part| *sums.entry(part.factor).or_default() += part.ms);
    let share = |(factor, ms): (Factor, f64)| {
        let mut reasons = Vec::new();
        for part in parts.iter().filter(|part| part.factor == factor && part.ms / ms > 0.0) {
            let is_worth_it =
                reasons.is_empty() || reasons.len() < REASONS_GIVEN && part.ms / ms >= LEAST_SHARE;
            if is_worth_it && !reasons.contains(&part.reason) {
                reasons.push(part.reason.clone());
            }
        }
        Share { factor, ms: ms.round() as i64, reasons }
    };
    let mut shares: Vec<_> = sums.into_iter().map(share).filter(|share| share.ms != 0).collect();
    shares.sort_by_key(|share| std::cmp::Reverse(share.ms.unsigned_abs()));
    let rounding = shares.iter().fold(difference, |left, share| left.saturating_sub(share.ms));
    shares.iter_mut().take(1).for_each(|largest| largest.ms = largest.ms.saturating_add(rounding));
    shares
}
