//! The command line, run as a user runs it.

mod account;
mod bad_input;
mod chains;
mod config;
mod docs;
mod fixes;
mod formats;
#[cfg(unix)]
mod launch;
mod lint;
mod output;
mod public;
mod scope;
mod signatures;
mod support;
mod text_logs;
mod verdicts;
