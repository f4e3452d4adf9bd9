//! Results for people. A view lays a result out as a [`Document`], once; a format prints it.

mod document;
mod html;
mod junit;
mod markdown;
mod pdf;
mod plan_layout;
mod screen;
mod terminal;
pub mod views;

pub use document::{Document, inert};
pub use html::{fleet, page};
pub use junit::junit;
pub use pdf::plans_as_pdf;
pub use screen::{draw, line_of};
