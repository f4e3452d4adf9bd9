//! What has not gone wrong yet: how much growth the run's memory can take, and what a loss would cost.

mod growth;
mod resilience;

use sparkwhy_report::{Report, Risk};

use crate::facts::Facts;
use crate::fixes;

/// Past this, other things will have changed first.
const FARTHEST_GROWTH: f64 = 1000.0;

/// A failed run has measured only what came before its failure, so it shows no limit of growth.
pub(crate) fn of(facts: &Facts, report: &Report) -> Vec<Risk> {
    let finders = [
        growth::task_memory,
        growth::broadcast,
        growth::results,
        growth::cache,
        growth::container,
        resilience::skew,
        resilience::lost_executor,
    ];
    let mut risks: Vec<_> = finders.iter().filter_map(|find| find(facts)).collect();
    risks.extend(resilience::run_time(facts).filter(|_| report.retry.is_none()));
    risks.retain(|risk| {
        risk.growth.is_none_or(|growth| growth < FARTHEST_GROWTH && report.retry.is_none())
    });
    risks
        .iter_mut()
        .for_each(|risk| fixes::applicable(&facts.run.settings, &mut risk.fix, facts.limits));
    risks.sort_by(|one, other| {
        one.growth.unwrap_or(f64::MAX).total_cmp(&other.growth.unwrap_or(f64::MAX))
    });
    risks
}
