//! Where the time and the resources went, and what other cluster sizes would change.

mod path;
mod resources;

use sparkwhy_report::{Account, WhatIf};
use sparkwhy_simulate::Change;

use crate::config::Prices;
use crate::facts::{Facts, ratio};

const FACTORS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];

pub(crate) fn of(facts: &Facts, prices: Option<&Prices>) -> Option<Account> {
    facts.run.application.interval().filter(|_| facts.run.has_event_log())?;
    let (time, critical_path) = path::walk(facts);
    let resources = resources::of(facts, prices);
    let what_if = what_if(facts, resources.core_hours_held, resources.cost);
    Some(Account { time, critical_path, resources, replay: facts.replay_check(), what_if })
}

fn what_if(facts: &Facts, core_hours: f64, cost: Option<f64>) -> Vec<WhatIf> {
    // A stream runs until it is stopped, however many executors it has.
    let can_tell = facts.can_predict() && facts.run.streams.is_empty();
    let point = |factor: f64| {
        let slots = (facts.timeline.most_slots() as f64 * factor).round() as i64;
        let is_possible = can_tell && facts.timeline.most_slots() as f64 * factor >= 1.0;
        let replay = is_possible.then(|| {
            if factor == 1.0 { facts.baseline } else { facts.replay(&Change::of_slots(factor)) }
        })?;
        let share = ratio(replay.held_ms, facts.baseline.held_ms);
        Some(WhatIf {
            factor,
            slots,
            duration_ms: replay.wall_ms,
            core_hours: core_hours * share,
            cost: cost.map(|cost| cost * share),
            knee: false,
        })
    };
    let mut curve: Vec<_> = FACTORS.into_iter().filter_map(point).collect();
    let burden = |place: &usize| curve[*place].duration_ms as f64 * curve[*place].core_hours;
    let best = (0..curve.len()).min_by(|one, other| burden(one).total_cmp(&burden(other)));
    // At the last point, the knee lies further on.
    if let Some(knee) = best.filter(|best| best + 1 < curve.len()) {
        curve[knee].knee = true;
    }
    curve
}
