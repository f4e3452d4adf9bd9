//! The command line: arguments in, one call to the engine, a view out.

mod args;
mod commands;
mod config;
mod inputs;
mod manual;
mod output;
mod progress;
mod release;
mod submit;
mod watch;

use std::ffi::OsString;

use clap::Parser;

pub use args::moment;
pub use args::watch::{address, length};
use args::{Cli, Command};
pub use config::load as load_config;
pub use watch::{TOKEN, WEBHOOK, variable};

/// An exit status.
type Status = u8;

const DONE: Status = 0;
const TRIPPED: Status = 1;
const NOTHING_READABLE: Status = 2;

/// The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::parse_from(arguments);
    commands::run(cli.command.unwrap_or(Command::Diagnose(cli.diagnose))).unwrap_or_else(|error| {
        output::tell(&format!("error: {error:#}"));
        NOTHING_READABLE
    })
}
