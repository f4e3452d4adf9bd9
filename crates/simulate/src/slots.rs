//! When task slots came and went.

use sparkwhy_model::{Executor, Millis, Run};

use crate::change::LONGEST_MS;

/// Executors are asked for as jobs need them, so each event is timed from the job before it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SlotEvent {
    /// The step at which that job, or else the application, starts.
    pub after: u32,
    pub delay: i64,
    pub slots: i64,
    /// Released for being idle, which a busier replay would not have been.
    pub when_idle: bool,
}

/// `starts` are the recorded times and the steps of the application's start and of each job's.
pub(crate) fn events(run: &Run, starts: &[(Millis, u32)]) -> Vec<SlotEvent> {
    let of_executor = |executor: &Executor| {
        let slots = i64::from(executor.slots);
        let was_idle = executor.tasks.failed == 0;
        // Spark records a release late, when jobs that could not use the executor have begun.
        let last_use = executor.last_finish.max(executor.added).unwrap_or(Millis::MIN);
        let next_job = starts
            .get(starts.partition_point(|(start, _)| *start <= last_use))
            .filter(|_| was_idle);
        let removal = executor.removal.as_ref().map(|removal| {
            (next_job.map_or(removal.at, |(start, _)| removal.at.min(*start)), -slots, was_idle)
        });
        [Some((executor.added.unwrap_or(Millis::MIN), slots, false)), removal]
    };
    let mut changes: Vec<_> = run
        .executors
        .iter()
        .filter(|executor| executor.slots > 0)
        .flat_map(of_executor)
        .flatten()
        .collect();
    if changes.is_empty() {
        changes.push((Millis::MIN, slots_shown_by_stages(run), false));
    }
    changes.sort_unstable();
    let timed = |(at, slots, when_idle): (Millis, i64, bool)| {
        let (start, after) =
            starts[starts.partition_point(|(start, _)| *start <= at).saturating_sub(1)];
        SlotEvent { after, delay: at.saturating_sub(start).clamp(0, LONGEST_MS), slots, when_idle }
    };
    changes.into_iter().map(timed).collect()
}

/// The oldest logs state no cores, but there were as many as the busiest stage used.
fn slots_shown_by_stages(run: &Run) -> i64 {
    let used = run.stages.values().filter_map(|stage| {
        Some((stage.task_duration as f64 / stage.duration()?.max(1) as f64).round() as i64)
    });
    used.max().unwrap_or(1).clamp(1, u32::MAX.into())
}
