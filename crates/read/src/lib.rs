//! Bytes to events: recognise by content, decompress, decode in parallel, mask, and fold.
//!
//! [`discover`] finds the logs in files, folders, archives and streams. [`EventLog::read`] turns
//! one into runs, and [`TextFile::read`] takes from any other log what a diagnosis needs.

mod chunks;
mod codec;
mod error;
mod eventlog;
mod input;
pub mod limits;
mod mask;
mod progress;
mod submission;
mod text;

pub use error::ReadError;
pub use eventlog::{EventLog, Feed, Growth, ReadOptions, STACK_BYTES, decoding_thread, follow};
pub use input::{Discovery, Input, Opener, RemoteFile, Skipped, discover};
pub use mask::{KnownSecrets, masked};
pub use progress::Progress;
pub use submission::{CommandLine, Written};
pub use text::{PYTHON_STACK_HEADING, TextFile, TextRead, Watchlist};
