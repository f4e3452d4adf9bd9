//! Whose logs are worth fetching.

use sparkwhy_model::{Executor, Run};

use crate::failure::was_lost;

/// Of each kind. The first to go name the cause, and the last failures ended the job.
const MOST: usize = 3;

pub fn suspects(run: &Run) -> Vec<&Executor> {
    let mut lost: Vec<_> = run.executors.iter().filter(|executor| was_lost(executor)).collect();
    lost.sort_by_key(|executor| executor.lifetime().1);
    let failed = run
        .stages
        .values()
        .rev()
        .flat_map(|stage| stage.failures.iter().rev())
        .map(|failure| failure.attempt.task.executor);
    let mut running: Vec<_> =
        run.running_tasks.values().map(|task| (task.launched, task.executor)).collect();
    running.sort_unstable();
    let longest = run.stages.values().max_by_key(|stage| stage.duration());
    let slowest =
        longest.into_iter().flat_map(|stage| &stage.slowest).map(|slow| slow.task.executor);
    let others = failed
        .take(MOST)
        .chain(running.into_iter().map(|(_, executor)| executor).take(MOST))
        .chain(slowest);
    let mut suspects: Vec<&Executor> = Vec::new();
    for executor in lost.into_iter().take(MOST).chain(others.map(|index| run.executor(index))) {
        if !executor.is_driver()
            && suspects.len() < 2 * MOST
            && suspects.iter().all(|known| known.id != executor.id)
        {
            suspects.push(executor);
        }
    }
    suspects
}
