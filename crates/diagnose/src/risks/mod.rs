//! What has not gone wrong yet: how much growth the run's memory can take, and what a loss would cost.

mod growth;
mod resilience;

use sparkwhy_report::Risk;

use crate::facts::Facts;
use crate::fixes;

/// Past this, other things will have changed first.
const FARTHEST_GROWTH: f64 = 1000.0;

pub(crate) fn of(facts: &Facts) -> Vec<Risk> {
    let finders = [
        growth::task_memory,
        growth::broadcast,
        growth::results,
        growth::cache,
        growth::container,
        resilience::skew,
        resilience::lost_executor,
        resilience::run_time,
    ];
    let mut risks: Vec<_> = finders.iter().filter_map(|find| find(facts)).collect();
    risks.retain(|risk| risk.growth.is_none_or(|growth| growth < FARTHEST_GROWTH));
    risks
        .iter_mut()
        .for_each(|risk| fixes::applicable(&facts.run.settings, &mut risk.fix, facts.limits));
    risks.sort_by(|one, other| {
        one.growth.unwrap_or(f64::MAX).total_cmp(&other.growth.unwrap_or(f64::MAX))
    });
    risks
}
