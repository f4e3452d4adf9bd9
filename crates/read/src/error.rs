use std::io;

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {name}: {error}")]
    Io { name: String, error: io::Error },
    #[error("refusing {name}: {excess}")]
    Refused { name: String, excess: Excess },
    #[error("cannot take settings from {name}: {reason}")]
    NotSettings { name: String, reason: String },
}

/// A limit that the input passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Excess {
    #[error("a line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20)]
    Line,
    #[error("a plan is nested deeper than the limit of {} operators", limits::PLAN_DEPTH)]
    PlanDepth,
    #[error("archives or compressions are nested deeper than the limit of {}", limits::WRAPPINGS)]
    Wrappings,
    #[error("it is larger than the limit of {} GiB once decompressed", limits::DECOMPRESSED_BYTES >> 30)]
    Size,
    #[error("it decompresses past the limit of {} times its size", limits::EXPANSION)]
    Expansion,
    #[error("lines that are not Spark events pass the limit of {}", limits::BROKEN_LINES)]
    BrokenLines,
    #[error("it holds more than the limit of {} files", limits::FILES)]
    Files,
    #[error("it is no event log, and larger than the limit of {} KiB for settings", limits::SETTINGS_BYTES >> 10)]
    Settings,
}

impl Excess {
    /// Finds a refusal that travelled through readers as an I/O error.
    pub(crate) fn within(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

impl From<Excess> for io::Error {
    fn from(excess: Excess) -> Self {
        Self::other(excess)
    }
}

impl ReadError {
    pub(crate) fn new(name: &str, error: impl Into<io::Error>) -> Self {
        let (name, error) = (name.to_owned(), error.into());
        match Excess::within(&error) {
            Some(excess) => Self::Refused { name, excess },
            None => Self::Io { name, error },
        }
    }
}
