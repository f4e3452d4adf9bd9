//! How a run ended, and what its errors mean.

mod ending;
mod reading;

pub(crate) use ending::{Ending, Failure};
pub(crate) use reading::Reading;
