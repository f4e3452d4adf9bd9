//! Each executor's pace in the latest stages.

use sparkwhy_diagnose::{Pace, paces};
use sparkwhy_model::Run;

use super::recent::WINDOW_MS;

const STAGES_COMPARED: usize = 20;

/// In the order of the run's executors.
pub(super) fn slowness(run: &Run) -> Vec<f64> {
    let recent =
        run.stages.values().rev().filter(|stage| stage.last_finish > Some(run.now() - WINDOW_MS));
    paces(run, recent.take(STAGES_COMPARED).map(|stage| &**stage))
        .iter()
        .map(Pace::slowness)
        .collect()
}
