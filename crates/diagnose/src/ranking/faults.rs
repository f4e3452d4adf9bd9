//! Merges the drafts that are one fault, as in each turn of a loop.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use sparkwhy_report::{Cause, Severity};

use super::price;
use crate::draft::{Draft, Harm};
use crate::facts::Facts;
use crate::rules::{Depth, Rule};

pub(super) struct Fault {
    pub rule: &'static Rule,
    /// The worst turn, with the stages and the change of all.
    pub draft: Draft,

    pub repeats: u64,
    /// Of the time that all turns cost, and that the worst does.
    pub estimate: i64,
    worst: i64,
}

/// By fingerprint, and by line: like faults at two places in the code are two faults.
#[derive(Default)]
pub(super) struct Faults(BTreeMap<(String, Option<u32>), Fault>);

impl Faults {
    pub fn add(&mut self, facts: &Facts, rule: &'static Rule, draft: Draft) {
        let key = (draft.fingerprint(), draft.location.as_ref().map(|place| place.line));
        let estimate = price::estimate(facts, &draft);
        let fault = Fault { rule, draft, repeats: 0, estimate, worst: estimate };
        match self.0.entry(key) {
            Entry::Vacant(entry) => _ = entry.insert(fault),
            Entry::Occupied(entry) => entry.into_mut().absorb(fault),
        }
    }

    pub fn into_vec(self) -> Vec<Fault> {
        self.0.into_values().collect()
    }
}

impl Fault {
    pub fn depth(&self) -> Depth {
        if self.draft.cause == Cause::Unknown { Depth::Symptom } else { self.rule.depth }
    }

    /// What has no price in time is ranked before or after all that has.
    pub fn gravity(&self) -> (u8, bool) {
        match self.draft.harm {
            Harm::Fatal => (4, true),
            Harm::Stated(Severity::Info) => (0, true),
            Harm::Stated(_) => (3, self.draft.cause != Cause::Unknown),
            Harm::Time | Harm::Retries => (2, true),
            Harm::Cores | Harm::Spare(_) => (1, true),
        }
    }

    fn absorb(&mut self, mut other: Self) {
        // A second rule's account of the same stage, or a remark beside a graver finding, is no repeat.
        let is_repeat = other.rule.id == self.rule.id
            || !other.draft.stages.is_empty()
                && self.draft.stages.iter().all(|stage| !other.draft.stages.contains(stage));
        if (other.gravity(), other.worst) > (self.gravity(), self.worst) {
            std::mem::swap(self, &mut other);
            if is_repeat {
                // The longer lists are kept and added to.
                std::mem::swap(&mut self.draft.stages, &mut other.draft.stages);
                std::mem::swap(&mut self.draft.change, &mut other.draft.change);
            }
        }
        if is_repeat {
            self.repeats += other.repeats + 1;
            self.estimate = self.estimate.saturating_add(other.estimate);
            self.draft.stages.append(&mut other.draft.stages);
            self.draft.change.merge(other.draft.change);
        }
    }
}
