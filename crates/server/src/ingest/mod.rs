//! From sources to the store. Scanners offer what they list to the schedule, readers diagnose what
//! is due, and the keeper stores it in batches.

mod folders;
mod grouping;
mod history_server;
pub mod keeper;
pub mod listener;
pub mod reader;
pub mod schedule;

use std::num::NonZero;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sparkwhy_engine::{Config, Input, Places};
use sparkwhy_remote::{Archive, HistoryServer};
use sparkwhy_report::{LiveApplication, RunSummary};
use sparkwhy_store::ForeignTable;

use crate::args::Arguments;
use crate::state::{Server, spawn};
use folders::Folder;
use keeper::Delivery;

pub const LAST_WRITES: Duration = Duration::from_secs(20);
const BETWEEN_LOCAL_SCANS: Duration = Duration::from_secs(1);
const BETWEEN_REMOTE_SCANS: Duration = Duration::from_secs(3);
const BETWEEN_TABLE_SCANS: Duration = Duration::from_secs(10);
const MOST_BETWEEN_TIDYINGS: Duration = Duration::from_mins(15);
/// A scan is followed by a pause of this many times its length.
const REST: u32 = 4;

#[derive(Default)]
pub struct Sources {
    folders: Vec<Folder>,
    history_servers: Vec<HistoryServer>,
    tables: Vec<ForeignTable>,
}

impl Sources {
    pub fn named_in(arguments: &Arguments, config: &Config) -> Result<Self> {
        let (mut sources, token) = (Self::default(), sparkwhy_engine::places(config).token);
        for location in &arguments.logs {
            match Archive::at(location, token.clone())? {
                Archive::Local(path) => {
                    ensure!(path.is_dir(), "there is no folder {}", path.display());
                    sources.folders.push(Folder::Local(path));
                }
                Archive::Remote(folder) => sources.folders.push(Folder::Remote(folder)),
                Archive::HistoryServer(server) => sources.history_servers.push(server),
            }
        }
        for table in &arguments.table {
            sources.tables.push(
                ForeignTable::at(table, |name| {
                    sparkwhy_diagnose::job_pattern(&sparkwhy_read::masked(name))
                })
                .context("cannot use a --table")?,
            );
        }
        Ok(sources)
    }

    pub fn names(&self) -> Vec<String> {
        let servers = self.history_servers.iter().map(HistoryServer::name);
        let tables = self.tables.iter().map(|table| format!("the history of {}", table.name()));
        let others = ["listeners and uploads".to_owned()];
        self.folders.iter().map(Folder::name).chain(servers).chain(tables).chain(others).collect()
    }
}

pub fn start(server: &'static Server, sources: Sources, deliveries: Receiver<Delivery>) {
    let Sources { folders, history_servers, tables } = sources;
    spawn("keeper", move || keeper::keep(server, &deliveries));
    // More than there are cores, since a reader may wait for a network or be busy with a huge log.
    for _ in 0..std::thread::available_parallelism().map_or(1, NonZero::get) + 2 {
        spawn("reader", move || reader::read_what_is_due(server));
    }
    repeat("listener", Duration::from_millis(500), move || listener::review(server));
    if !folders.is_empty() {
        let is_local = folders.iter().all(|folder| matches!(folder, Folder::Local(_)));
        let mut scanner = folders::Scanner::of(folders);
        repeat(
            "folders",
            if is_local { BETWEEN_LOCAL_SCANS } else { BETWEEN_REMOTE_SCANS },
            move || scanner.scan(server),
        );
    }
    for mut scanner in history_servers.into_iter().map(history_server::Scanner::of) {
        repeat("history server", BETWEEN_REMOTE_SCANS, move || scanner.scan(server));
    }
    for mut table in tables {
        repeat("table", BETWEEN_TABLE_SCANS, move || {
            let lots = table.new_commits(|stamp| server.store.index().has_read(stamp));
            let lots = lots.map_err(|error| format!("cannot read {}: {error}", table.name()));
            server
                .track(table.name(), lots)
                .into_iter()
                .flatten()
                .for_each(|lot| server.keeper.deliver(lot));
        });
    }
    let between = server.arguments.compact_after.min(MOST_BETWEEN_TIDYINGS) / 3;
    repeat("upkeep", between.max(BETWEEN_LOCAL_SCANS), move || {
        server.track(
            "upkeep",
            server.store.tidy().map_err(|error| format!("cannot tidy the store: {error}")),
        );
    });
}

fn repeat(name: &str, least_pause: Duration, mut work: impl FnMut() + Send + 'static) {
    spawn(name, move || {
        loop {
            let began = Instant::now();
            work();
            std::thread::sleep(
                least_pause.max((began.elapsed() * REST).min(Duration::from_secs(60))),
            );
        }
    });
}

/// Where attempts are numbered, another may follow one that has ended.
pub fn is_final(run: &RunSummary) -> bool {
    run.has_ended() && run.attempt.is_empty()
}

/// Those that a listener tells of, and then those known by their unfinished logs.
pub fn live(server: &Server) -> Vec<LiveApplication> {
    let mut live = server.streams.applications();
    live.extend(server.schedule.running());
    let (index, mut seen) = (server.store.index(), foldhash::HashSet::default());
    live.retain(|one| {
        let has_ended =
            index.revisions(&one.application_id).next_back().is_some_and(|run| is_final(run));
        !has_ended && seen.insert(one.application_id.clone())
    });
    live
}

/// What the watched folders and History Servers hold of one application.
pub fn logs_of(server: &Server, id: &str) -> Vec<Input> {
    let is_web =
        |location: &String| location.starts_with("http://") || location.starts_with("https://");
    let (servers, directories): (Vec<_>, _) =
        server.arguments.logs.iter().cloned().partition(is_web);
    let token = sparkwhy_engine::places(&server.config).token;
    let places = Places {
        directories,
        history_server: servers.into_iter().next(),
        token,
        trusts_inputs: false,
    };
    // The id is the log's own word, and goes into a path.
    sparkwhy_remote::is_an_id(id)
        .then(|| sparkwhy_engine::find_application(id, &places).ok())
        .flatten()
        .unwrap_or_default()
}
