//! The fleet server: ingests runs from where they are, stores them, and serves what they show.

mod alerts;
mod analysis;
mod args;
mod http;
mod ingest;
mod metrics;
mod state;

use std::process::ExitCode;
use std::sync::mpsc::channel;

use anyhow::{Context, Result};
use clap::Parser;
use sparkwhy_live::Listening;
use sparkwhy_store::{Store, Upkeep};

use args::Arguments;
use state::{Server, tell};

/// Events are allocated on one core and freed on another, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(&format!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let listening = Listening {
        address: arguments.listen,
        token: sparkwhy::variable(sparkwhy::TOKEN),
        tls: arguments.tls_cert.clone().zip(arguments.tls_key.clone()),
    };
    listening.require_token_beyond_loopback()?;
    sparkwhy_remote::prepare_tls();
    let config = sparkwhy::load_config(arguments.config.as_deref(), &[])?;
    let sources = ingest::Sources::named_in(&arguments, &config)?;
    let Arguments { compact_after, keep, vacuum_after, .. } = arguments;
    let store = Store::open(&arguments.store, Upkeep { compact_after, keep, vacuum_after })
        .context("cannot open the store")?;
    let (server, deliveries) = Server::new(arguments, config, store, sources.names())?;
    // It serves until the process ends.
    let server: &Server = Box::leak(Box::new(server));

    let (stop, stopped) = channel();
    ctrlc::set_handler(move || _ = stop.send(()))?;
    let url = http::serve(server, listening)?;
    ingest::start(server, sources, deliveries);
    state::spawn("analysis", move || analysis::keep_current(server));
    tell(&format!("Listening on {url}, with {} runs stored", server.store.index().run_count()));

    _ = stopped.recv();
    std::thread::spawn(move || {
        // A second signal, or a store that is away, does not wait for what only memory holds.
        _ = stopped.recv_timeout(ingest::LAST_WRITES);
        std::process::exit(1);
    });
    ingest::listener::store_all(server);
    Ok(())
}
