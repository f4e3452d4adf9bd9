//! When task slots came and went.

use sparkwhy_model::{Executor, Millis, Run};

use crate::workload::{Step, Work, between};

/// Executors are asked for as stages need them, so each event is timed from the start of the stage,
/// job or application before it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SlotEvent {
    pub delay: i64,
    pub slots: i64,
    /// Released for being idle, which a busier replay would not have been.
    pub when_idle: bool,
}

/// In recorded order. Gives each step those that are timed from it.
pub(crate) fn events(run: &Run, steps: &mut [Step]) -> Vec<SlotEvent> {
    let job_starts: Vec<_> = steps
        .iter()
        .filter(|step| matches!(step.work, Work::JobStart))
        .map(Step::started)
        .collect();
    let of_executor = |executor: &Executor| {
        let slots = i64::from(executor.slots);
        let was_idle = executor.tasks.failed == 0;
        // Spark records a release late, when jobs that could not use the executor have begun.
        let last_use = executor.last_finish.max(executor.added).unwrap_or(Millis::MIN);
        let next_job = job_starts
            .get(job_starts.partition_point(|start| *start <= last_use))
            .filter(|_| was_idle);
        let removal = executor.removal.as_ref().map(|removal| {
            (next_job.map_or(removal.at, |start| removal.at.min(*start)), -slots, was_idle)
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

    let mut anchors: Vec<_> =
        steps.iter_mut().filter(|step| !matches!(step.work, Work::None)).collect();
    anchors.sort_by_key(|step| step.started());
    let mut events = Vec::with_capacity(changes.len());
    let mut anchors = anchors.into_iter().peekable();
    while let Some(anchor) = anchors.next() {
        let until = anchors.peek().map(|next| next.started());
        let own = changes[events.len()..]
            .iter()
            .take_while(|(at, ..)| until.is_none_or(|until| *at < until));
        let first = events.len();
        events.extend(own.map(|&(at, slots, when_idle)| SlotEvent {
            delay: between(anchor.started(), at),
            slots,
            when_idle,
        }));
        anchor.slot_events = first..events.len();
    }
    events
}

/// The oldest logs state no cores, but there were as many as the busiest stage used.
fn slots_shown_by_stages(run: &Run) -> i64 {
    let used = run.stages.values().filter_map(|stage| {
        Some((stage.task_duration as f64 / stage.duration()?.max(1) as f64).round() as i64)
    });
    used.max().unwrap_or(1).clamp(1, u32::MAX.into())
}
