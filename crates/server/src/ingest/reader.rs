//! Diagnoses sources. One that cannot be had is tried again; one that is no good is noted as such.

use std::panic::{AssertUnwindSafe, catch_unwind};

use sparkwhy_engine::{Answer, Error, Input, Progress, Request};
use sparkwhy_report::{Origin, Record, human};
use sparkwhy_store::Lot;

use super::schedule::Source;
use crate::state::Server;

const LONGEST_PROBLEM: usize = 1000;

pub fn read_what_is_due(server: &Server) {
    loop {
        let (scanner, Source { key, name, stamp, origin, open, .. }) = server.schedule.next();
        // Another server may have stored it while it waited.
        if server.store.index().has_read(&stamp) {
            continue;
        }
        let read = open()
            .map_err(Error::Remote)
            .and_then(|inputs| read(server, inputs, origin, name, stamp));
        match server.track(&key, read) {
            Some(lot) => server.keeper.deliver(lot),
            None => server.schedule.retry_later(&scanner, &key),
        }
    }
}

/// Fails only if a transfer did.
pub fn read(
    server: &Server,
    inputs: Vec<Input>,
    origin: Origin,
    source: String,
    stamp: String,
) -> Result<Lot, Error> {
    let progress = Progress::default();
    let request = Request { fetch_logs: server.fetching(), ..Request::of(inputs, &progress) };
    let read = catch_unwind(AssertUnwindSafe(|| {
        sparkwhy_engine::records(request, origin, &server.config)
    }));
    let (mut records, mut problems) = match read {
        Ok(Ok(Answer { value, notices })) => (value, notices),
        Ok(Err(error @ Error::Remote(_))) => return Err(error),
        Ok(Err(Error::NoLog { found, .. })) => (Vec::new(), vec![found]),
        Ok(Err(error)) => (Vec::new(), vec![error.to_string()]),
        Err(_) => (Vec::new(), vec!["sparkwhy failed on it, which is a fault in sparkwhy".into()]),
    };
    records.retain(|record: &Record| !record.run.application_id.is_empty());
    if records.is_empty() && problems.is_empty() {
        problems.push("it names no application".into());
    }
    server.counters.sources_read.inc();
    server.counters.bad_sources.inc_by((!problems.is_empty()).into());
    let problem = (!problems.is_empty())
        .then(|| human::excerpt(&sparkwhy_read::masked(&problems.join(" ")), LONGEST_PROBLEM));
    Ok(Lot { source, stamp, records, problem })
}
