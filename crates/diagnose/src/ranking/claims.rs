//! One fault shows as spill, GC and a tail at once. Each stretch of time goes to the best account of it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use sparkwhy_model::StageKey;
use sparkwhy_report::Severity;
use sparkwhy_simulate::Change;

use super::faults::Fault;
use crate::draft::Harm;
use crate::facts::{Facts, length};

/// Each costs a replay, and nobody reads more.
const MOST_PRICED: usize = 24;

pub(super) fn settle(facts: &Facts, faults: Vec<Fault>) -> Vec<Fault> {
    let (mut contenders, mut kept): (Vec<_>, Vec<_>) =
        faults.into_iter().partition(|fault| fault.draft.harm == Harm::Time);
    let failed: BTreeSet<_> = kept
        .iter()
        .filter(|fault| fault.draft.harm == Harm::Fatal)
        .flat_map(|fault| &fault.draft.stages)
        .map(|stage| stage.id)
        .collect();
    contenders.sort_by_key(|fault| Reverse((fault.draft.ceiling > Severity::Info, merit(fault))));
    let (mut claimed, mut in_driver) = (BTreeSet::new(), Change::default());
    let most = kept.len() + MOST_PRICED;
    for fault in contenders.into_iter().filter(|fault| fault.estimate > 0) {
        let (stages, driver) = (stages_of(&fault), &fault.draft.change.driver);
        let wall = |key: &StageKey| facts.stage(*key).map_or(0.0, |stage| stage.wall_share);
        let whole = stages.iter().map(wall).sum::<f64>()
            + length(driver.iter().map(|(from, to)| (*from, *to))) as f64;
        let is_taken = |key: &&StageKey| claimed.contains(*key) || failed.contains(&key.id);
        let taken = stages.iter().filter(is_taken).map(wall).sum::<f64>()
            + driver
                .iter()
                .map(|(from, to)| in_driver.driver_saving(*from, *to) as f64)
                .sum::<f64>();
        if taken * 2.0 <= whole && kept.len() < most {
            claimed.extend(stages);
            in_driver.driver.extend(driver);
            kept.push(fault);
        }
    }
    kept
}

/// A deeper account wins, unless it explains far less of the time.
fn merit(fault: &Fault) -> i64 {
    fault.estimate.saturating_mul(fault.depth() as i64)
}

fn stages_of(fault: &Fault) -> BTreeSet<StageKey> {
    let named =
        fault.draft.stages.iter().map(|stage| StageKey { id: stage.id, attempt: stage.attempt });
    named.chain(fault.draft.change.stages.keys().copied()).collect()
}
