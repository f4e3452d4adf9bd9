//! The command line, run as a user runs it.

mod account;
mod anonymize;
mod bad_input;
mod bundle;
mod chains;
mod compare;
mod config;
mod docs;
mod fixes;
mod formats;
mod gate;
mod html;
#[cfg(unix)]
mod launch;
mod lint;
mod output;
mod public;
mod python_line;
mod scope;
mod signatures;
mod support;
mod text_logs;
mod verdicts;
#[cfg(unix)]
mod watch;
mod zones;
