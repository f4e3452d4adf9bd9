//! Remedies sized from the run, and their merger into one set of settings.

mod executors;
mod failures;
mod limits;
pub(crate) mod memory;
mod merge;
mod overrides;
mod partitions;
mod skew;

pub(crate) use executors::{executors, fewer_cores, share_of_slots};
pub(crate) use failures::for_failure;
pub(crate) use limits::for_limit;
pub(crate) use merge::{applicable, merge};
pub(crate) use overrides::overridden;
pub(crate) use partitions::{fewer_partitions, more_partitions};
pub(crate) use skew::for_skew;
