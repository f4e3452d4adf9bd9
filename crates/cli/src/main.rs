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

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};

/// Events are allocated on one core and freed on another, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const NOTHING_READABLE: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::parse();
    commands::run(cli.command.unwrap_or(Command::Diagnose(cli.diagnose))).unwrap_or_else(|error| {
        output::tell(&format!("error: {error:#}"));
        ExitCode::from(NOTHING_READABLE)
    })
}
