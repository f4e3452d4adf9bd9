//! Replays a run from its tasks' durations, their dependencies and the executors' lifetimes. It
//! never reads when a task was launched, so the same replay can answer for a changed run.

mod change;
mod replay;
mod slots;
mod workload;

pub use change::{Change, Edit};
pub use replay::Replay;
pub use workload::Workload;
