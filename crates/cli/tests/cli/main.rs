//! The command line, run as a user runs it.

mod bad_input;
mod chains;
mod docs;
mod formats;
mod output;
mod public;
mod signatures;
mod support;
mod text_logs;
mod verdicts;
