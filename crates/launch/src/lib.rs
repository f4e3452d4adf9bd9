//! Runs the user's `spark-submit`: once, again with a fix, or as trials. What to change is decided
//! by the engine, never here.

mod job;
mod noise;
mod process;
mod recording;
mod retry;
mod signals;
mod tune;

pub use job::Job;
pub use process::Echo;
pub use retry::run;
pub use tune::{FEWEST_RUNS, tune};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Refused(&'static str),
    #[error("cannot start {0}")]
    Start(String, #[source] std::io::Error),
    #[error("cannot keep logs in {}; --logs picks another folder", .0.display())]
    Logs(std::path::PathBuf, #[source] std::io::Error),
}
