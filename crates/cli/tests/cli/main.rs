//! The command line, run as a user runs it.

mod bad_input;
mod docs;
mod formats;
mod output;
mod public;
mod support;
mod verdicts;
