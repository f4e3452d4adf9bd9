//! The pages' routes.

use std::sync::Arc;

use axum::Router;
use axum::response::Html;
use axum::routing::{MethodRouter, get};
use serde::de::DeserializeOwned;
use sparkwhy_render::fleet;
use sparkwhy_report::Detailed;
use sparkwhy_store::Text;

use super::answers::{self, Found, WhichJob, WhichRun, WhichRuns};
use super::{ANSWERING, Answer, Asked, Refusal, off_thread};
use crate::state::Server;

const RUNS_OF_A_JOB: usize = 30;

pub(super) fn routes(server: &'static Server) -> Router {
    Router::new()
        .route(
            "/",
            page(server, |server, which| {
                Ok(fleet::overview(&answers::fleet(server, which)?, server.problems().len()))
            }),
        )
        .route(
            "/live",
            page(server, |server, which| Ok(fleet::live(&answers::live(server, which)?))),
        )
        .route(
            "/sources",
            page(server, |server, which| {
                answers::sources(server, which)
                    .map(|all| fleet::sources(&all.watched, &all.problems, &all.skipped))
            }),
        )
        .route("/runs", page(server, runs))
        .route("/job", page(server, job))
        .route("/run", page(server, run))
}

fn page<Q: DeserializeOwned + Send + 'static>(
    server: &'static Server,
    draw: fn(&Server, Q) -> Answer<String>,
) -> MethodRouter {
    get(async move |asked: Answer<Asked<Q>>| {
        let drawn = off_thread(ANSWERING, move || draw(server, asked?.0)).await;
        drawn.map(Html).map_err(|refusal| (refusal.status, Html(fleet::refusal(&refusal.error))))
    })
}

fn runs(server: &Server, which: WhichRuns) -> Answer<String> {
    let filters = [
        ("job", which.job.clone()),
        ("outcome", which.outcome.map(|outcome| outcome.to_string())),
        ("cause", which.cause.map(|cause| cause.to_string())),
    ];
    let filters =
        filters.each_ref().map(|(name, value)| (*name, value.as_deref().unwrap_or_default()));
    Ok(fleet::runs(&answers::runs(server, which)?, &filters))
}

fn job(server: &Server, which: WhichJob) -> Answer<String> {
    let latest = answers::runs(server, WhichRuns::latest_of(&which.job, RUNS_OF_A_JOB))?;
    Ok(fleet::job(&answers::trend(server, which)?, &latest))
}

fn run(server: &Server, which: WhichRun) -> Answer<String> {
    let run = match answers::run(server, &which)? {
        Found::Running(run) => return Ok(fleet::run(&run, None, &[])),
        Found::Stored(run) => run,
    };
    let detail = answers::text(server, &run, Text::Detail)?.map(|json| serde_json::from_str(&json));
    let detailed = Detailed {
        report: serde_json::from_str(&answers::report(server, &run)?).map_err(Refusal::fault)?,
        ..detail.transpose().map_err(Refusal::fault)?.unwrap_or_default()
    };
    let revisions: Vec<_> = server.store.index().revisions(&run.application_id).cloned().collect();
    Ok(fleet::run(&detailed, Some(&run), &Vec::from_iter(revisions.iter().map(Arc::as_ref))))
}
