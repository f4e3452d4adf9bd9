//! The API and the pages. Both ask [`answers`], and each is only a spelling of it.

mod answers;
mod api;
mod guard;
mod openapi;
mod pages;
mod upload;

use std::time::Duration;

use axum::extract::{FromRequestParts, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::{Json, middleware};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sparkwhy_live::{Error, Listening};

use crate::ingest::listener;
use crate::state::Server;

const ANSWERING: Duration = Duration::from_secs(30);
/// Each may fold a plan of any depth.
const BLOCKING_THREADS: usize = 64;

/// Why a request was not met.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

type Answer<T> = Result<T, Refusal>;

/// A query string, whose faults are refused as everything else is.
struct Asked<T>(T);

/// Returns its URL.
pub fn serve(server: &'static Server, listening: Listening) -> Result<String, Error> {
    let routes = api::routes(server)
        .merge(pages::routes(server))
        .merge(sparkwhy_live::batch_route(listening.clone(), move |batch| {
            listener::take(server, batch)
        }))
        .fallback(async || {
            Refusal::new(
                StatusCode::NOT_FOUND,
                "there is no such route; /api/openapi.json lists them",
            )
        })
        .layer(middleware::from_fn_with_state((server, listening.clone()), guard::guard));
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    listening.serve(
        routes,
        runtime
            .thread_stack_size(sparkwhy_read::STACK_BYTES)
            .max_blocking_threads(BLOCKING_THREADS),
    )
}

/// Does work that blocks, within a time limit.
async fn off_thread<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> Answer<T> + Send + 'static,
) -> Answer<T> {
    match tokio::time::timeout(limit, tokio::task::spawn_blocking(work)).await {
        Ok(Ok(answer)) => answer,
        Ok(Err(_)) => Err(Refusal::fault("sparkwhy failed on it, which is a fault in sparkwhy")),
        Err(_) => Err(Refusal::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("it took more than the limit of {} s", limit.as_secs()),
        )),
    }
}

impl Refusal {
    fn new(status: StatusCode, error: impl ToString) -> Self {
        Self { status, error: error.to_string() }
    }

    fn fault(error: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, sparkwhy_read::masked(&error.to_string()))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(&self)).into_response()
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Asked<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let query = Query::try_from_uri(&parts.uri)
            .map_err(|bad| Refusal::new(StatusCode::BAD_REQUEST, bad.body_text()))?;
        Ok(Self(query.0))
    }
}
