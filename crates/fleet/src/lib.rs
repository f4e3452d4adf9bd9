//! What many runs show together: rankings, lasting shifts, calendar patterns and slow hosts.
//! Nothing here does I/O. docs/server.md gives the methods and their error rates.

mod calendar;
mod chance;
mod hosts;
mod indicators;
mod ranking;
mod steps;
mod trend;

pub use hosts::{HostPaces, slow_hosts};
pub use ranking::{Order, Ranking};
pub use trend::{RUNS_ANALYSED, explain, is_news, trend};
