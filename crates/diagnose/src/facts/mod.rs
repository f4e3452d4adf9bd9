//! What several rules need, computed once.

mod heap;
pub(crate) mod histogram;
mod imbalance;
mod operators;
mod stage;
pub(crate) mod threads;
mod timeline;

use sparkwhy_model::{Run, StageKey};

use crate::failure::{Ending, Incidents};
pub(crate) use heap::Heap;
pub(crate) use imbalance::{Imbalance, skew_kind};
pub(crate) use operators::Operators;
pub(crate) use stage::{StageFacts, ratio, ratios};

/// A session idles between queries; a batch job also works between stages, but not for long.
const WORK_PER_BUSY_TIME: i64 = 2;
const START_UP_MS: i64 = 60_000;

pub(crate) struct Facts<'a> {
    pub run: &'a Run,
    /// In the order of their keys.
    pub stages: Vec<StageFacts<'a>>,
    /// The run's duration without long idle spells: what a finding's cost is measured against.
    pub working_time: i64,
    pub incidents: &'a Incidents<'a>,
    pub ending: Ending<'a>,
}

impl<'a> Facts<'a> {
    pub fn of(run: &'a Run, incidents: &'a Incidents<'a>) -> Self {
        let shares = timeline::wall_shares(run);
        let busy = shares.iter().sum::<f64>() as i64;
        let stages = run
            .stages
            .values()
            .zip(shares)
            .map(|(stage, share)| StageFacts::of(run, stage, share))
            .collect();
        let duration = run.application.duration().unwrap_or(busy);
        // With stages dropped, the time that they took would pass for idleness.
        let most = if run.retired.stages > 0 {
            duration
        } else {
            busy.saturating_mul(WORK_PER_BUSY_TIME).max(START_UP_MS)
        };
        Self {
            run,
            stages,
            working_time: duration.min(most),
            incidents,
            ending: Ending::of(run, incidents),
        }
    }

    pub fn stage(&self, key: StageKey) -> Option<&StageFacts<'a>> {
        self.stages
            .binary_search_by_key(&key, |facts| facts.stage.key)
            .ok()
            .map(|place| &self.stages[place])
    }
}
