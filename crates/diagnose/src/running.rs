//! What is worth a closer look in an application that still runs.

use sparkwhy_model::{Metric, Millis, Run, RunningTask};

use crate::facts::{Timeline, is_stream};

const SHORTEST_OVERDUE_MS: i64 = 10_000;
const TIMES_THE_LONGEST: i64 = 3;

pub struct Overdue {
    pub id: i64,
    pub task: RunningTask,
    pub running: i64,
    /// `None` until half of the tasks that its stage has launched have ended.
    pub longest_sibling: Option<i64>,
}

/// Tasks that have run far longer than any sibling did, the oldest first.
pub fn overdue_tasks(run: &Run) -> Vec<Overdue> {
    let overdue = |(id, task): (&i64, &RunningTask)| {
        let running = Some(run.now() - task.launched)
            .filter(|ms| *ms >= SHORTEST_OVERDUE_MS && run.is_current())?;
        let stage = run.stages.get(&task.stage).filter(|stage| stage.completed.is_none())?;
        // The first to end are the empty ones.
        let slowest = stage.slowest.first().filter(|_| stage.is_past_first_wave());
        let longest_sibling = slowest.map(|slow| slow.task.metrics[Metric::RunTime]);
        (running >= longest_sibling.unwrap_or(0).saturating_mul(TIMES_THE_LONGEST))
            .then_some(Overdue { id: *id, task: *task, running, longest_sibling })
    };
    let mut all: Vec<_> = run.running_tasks.iter().filter_map(overdue).collect();
    all.sort_unstable_by_key(|one| (one.task.launched, one.id));
    all
}

/// Since when executors have waited for the driver. A session's wait for its user does not count.
pub fn waiting_since(run: &Run) -> Option<Millis> {
    if !run.is_current() || !run.running_tasks.is_empty() || is_stream(run) {
        return None;
    }
    let (from, to) = Timeline::of(run).waits_for_driver().iter().last()?;
    (to == run.now()).then_some(from)
}
