//! The public result types. They are the JSON that users parse, so fields are added, never changed.

mod account;
mod comparison;
mod detail;
mod diagnosis;
mod explanation;
mod fleet;
mod history;
pub mod human;
mod ids;
mod launches;
mod live;
mod release;
mod tables;

pub use account::*;
pub use comparison::*;
pub use detail::*;
pub use diagnosis::*;
pub use explanation::Explanation;
pub use fleet::*;
pub use history::*;
pub use ids::*;
pub use launches::*;
pub use live::*;
pub use release::*;
pub use tables::*;
