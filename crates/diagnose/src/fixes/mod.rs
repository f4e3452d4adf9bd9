//! Remedies sized from the run. A setting is offered only if this Spark version has it and it is
//! not in force already.

mod executors;
mod partitions;
mod skew;

pub(crate) use executors::executors;
pub(crate) use partitions::{fewer_partitions, more_partitions};
pub(crate) use skew::for_skew;
