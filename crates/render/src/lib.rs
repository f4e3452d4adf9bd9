//! Results for people. A view lays a result out as a [`Document`], once; a format prints it.

mod document;
mod markdown;
mod terminal;
pub mod views;

pub use document::{Document, inert};
