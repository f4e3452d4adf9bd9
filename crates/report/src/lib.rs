//! The public result types. They are the JSON that users parse, so fields are added, never changed.

mod account;
mod diagnosis;
mod explanation;
pub mod human;
mod ids;
mod launches;
mod tables;

pub use account::*;
pub use diagnosis::*;
pub use explanation::Explanation;
pub use ids::*;
pub use launches::*;
pub use tables::*;
