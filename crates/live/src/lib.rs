//! Follows a running application: one source of events, the fold that reads a file, and the same
//! rules, applied again every second.

mod capture;
mod changes;
mod health;
mod metrics;
mod monitor;
mod protocol;
mod replay;
mod server;
mod sources;
mod watch;
mod webhook;

pub use monitor::Monitor;
pub use protocol::{Batch, Numbering, batch_route};
pub use replay::{Replayed, replay};
pub use server::Listening;
pub use sources::Source;
pub use watch::{AFTER_THE_END, Audience, Gate, Options, Watched, watch};
pub use webhook::Webhook;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] sparkwhy_read::ReadError),
    #[error(transparent)]
    Remote(#[from] sparkwhy_remote::RemoteError),
    #[error("cannot watch {name}: {problem}")]
    Source { name: String, problem: String },
    #[error("cannot listen on {address}: {problem}")]
    Listen { address: std::net::SocketAddr, problem: String },
    #[error("cannot send to the {0}: {1}")]
    Send(&'static str, String),
    #[error("{0}")]
    Input(&'static str),
}
