//! A log that is posted. It is read and stored, and not kept.

use std::hash::Hasher;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures_util::TryStreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparkwhy_engine::Input;
use sparkwhy_read::RemoteFile;
use sparkwhy_report::{Origin, RunSummary, human};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use twox_hash::XxHash64;

use super::{ANSWERING, Answer, Refusal, off_thread};
use crate::ingest::{keeper, reader};
use crate::state::Server;

const LARGEST: u64 = 4 << 30;
const LONGEST: Duration = Duration::from_mins(10);
const LONGEST_NAME: usize = 200;
static AT_ONCE: Semaphore = Semaphore::const_new(4);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// The file's name, which evidence cites.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Uploaded {
    /// The current revision of each run in it, which is an earlier one if that had as much evidence.
    runs: Vec<RunSummary>,
    /// What was unusable in it.
    problem: Option<String>,
}

pub(super) async fn upload(
    server: &'static Server,
    Upload { name }: Upload,
    body: Body,
) -> Answer<Uploaded> {
    let busy = |_| Refusal::new(StatusCode::TOO_MANY_REQUESTS, "too many uploads are under way");
    let turn =
        timeout(ANSWERING, AT_ONCE.acquire()).await.map_err(busy)?.map_err(Refusal::fault)?;
    let slow = |_| {
        Refusal::new(
            StatusCode::REQUEST_TIMEOUT,
            "it took more than the limit of 10 minutes to send",
        )
    };
    let (file, size, stamp) = timeout(LONGEST, save(body)).await.map_err(slow)??;
    let name =
        human::excerpt(&sparkwhy_read::masked(name.as_deref().unwrap_or("upload")), LONGEST_NAME);
    off_thread(LONGEST, move || {
        let (_turn, file) = (turn, Arc::new(file));
        let posted = || {
            let file = Arc::clone(&file);
            Input::Remote(RemoteFile {
                name: name.clone(),
                size,
                open: Box::new(move || Ok(Box::new(file.reopen()?))),
            })
        };
        store(server, posted, &name, &stamp)
    })
    .await
}

async fn save(body: Body) -> Answer<(NamedTempFile, u64, String)> {
    let too_large = || {
        Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("it is larger than the limit of {} GiB", LARGEST >> 30),
        )
    };
    if body.size_hint().lower() > LARGEST {
        return Err(too_large());
    }
    let file = NamedTempFile::new().map_err(Refusal::fault)?;
    let mut writer = tokio::fs::File::from_std(file.reopen().map_err(Refusal::fault)?);
    let (mut pieces, mut stamp) = (body.into_data_stream(), XxHash64::with_seed(0));
    while let Some(piece) =
        pieces.try_next().await.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error))?
    {
        stamp.write(&piece);
        if stamp.total_len() > LARGEST {
            return Err(too_large());
        }
        writer.write_all(&piece).await.map_err(Refusal::fault)?;
    }
    writer.flush().await.map_err(Refusal::fault)?;
    Ok((file, stamp.total_len(), format!("{:016x}", stamp.finish())))
}

fn store(server: &Server, posted: impl Fn() -> Input, name: &str, stamp: &str) -> Answer<Uploaded> {
    let read = |inputs, stamp| {
        reader::read(server, inputs, Origin::Upload, name.into(), stamp).map_err(Refusal::fault)
    };
    let mut lot = read(vec![posted()], stamp.into())?;
    let with_events = format!("{stamp}+events");
    // A driver's or an executor's log is late evidence for the event log of its application.
    if let [only] = &lot.records[..]
        && !only.run.has_events
    {
        let id = &only.run.application_id;
        let (own, stored) = (
            crate::ingest::logs_of(server, id),
            server.store.index().revisions(id).next_back().cloned(),
        );
        let is_lost = stored.is_some_and(|run| {
            run.source_stamp != stamp
                && run.source_stamp != with_events
                && (run.origin == Origin::Upload || run.has_events && own.is_empty())
        });
        if !own.is_empty() {
            lot = read(own.into_iter().chain([posted()]).collect(), with_events)?;
        }
        if is_lost {
            lot.problem = Some("the run's stored revision rests on files that are not here any more, and only the one with more evidence is current; send all its logs in one archive".into());
        }
    }
    let (keys, problem): (Vec<_>, _) = (
        lot.records
            .iter()
            .map(|one| (one.run.application_id.clone(), one.run.attempt.clone()))
            .collect(),
        lot.problem.clone(),
    );
    if keys.is_empty() {
        return Err(Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, problem.unwrap_or_default()));
    }
    let away = || {
        Refusal::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the store cannot be written; send it again later",
        )
    };
    if server.has_problem_with(keeper::STORE) {
        return Err(away());
    }
    server.keeper.deliver_for_a_receipt(lot).recv_timeout(LONGEST).map_err(|_| away())?;
    let index = server.store.index();
    let runs = keys
        .iter()
        .filter_map(|(id, attempt)| Some(RunSummary::clone(index.current(id, attempt)?)));
    Ok(Uploaded { runs: runs.collect(), problem })
}
