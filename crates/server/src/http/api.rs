//! The JSON routes. Each is described as it is added, so the description cannot drift.

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sparkwhy_report::Report;

use super::answers::{self, Found, WhichRun};
use super::openapi::Description;
use super::upload::{Upload, Uploaded, upload};
use super::{ANSWERING, Answer, Asked, Refusal, off_thread};
use crate::ingest::keeper::STORE;
use crate::state::Server;

const JSON: [(header::HeaderName, &str); 1] = [(header::CONTENT_TYPE, "application/json")];

struct Api {
    server: &'static Server,
    router: Router,
    description: Description,
}

impl Api {
    fn get<Q, T>(self, path: &str, summary: &str, answer: fn(&Server, Q) -> Answer<T>) -> Self
    where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        T: Serialize + JsonSchema + 'static,
    {
        let encoded = move |server: &Server, query| {
            serde_json::to_string(&answer(server, query)?).map_err(Refusal::fault)
        };
        self.get_encoded::<Q, T>(path, summary, encoded)
    }

    fn get_encoded<Q, T>(
        mut self,
        path: &str,
        summary: &str,
        answer: impl Fn(&Server, Q) -> Answer<String> + Copy + Send + Sync + 'static,
    ) -> Self
    where
        Q: DeserializeOwned + JsonSchema + Send + 'static,
        T: JsonSchema,
    {
        self.description.json::<Q, T>("get", path, summary);
        let server = self.server;
        let handle = async move |Asked(query): Asked<Q>| {
            off_thread(ANSWERING, move || answer(server, query)).await.map(|json| (JSON, json))
        };
        Self { router: self.router.route(path, get(handle)), ..self }
    }
}

pub(super) fn routes(server: &'static Server) -> Router {
    let Api { router, mut description, .. } =
        Api { server, router: Router::new(), description: Description::new() }
            .get_encoded::<_, Report>(
                "/api/diagnostic/rootcause",
                "A run's report, as `sparkwhy diagnose --format json` gives it",
                root_cause,
            )
            .get("/api/runs", "Runs, latest first", answers::runs)
            .get("/api/jobs", "Recurring jobs, worst first", answers::jobs)
            .get("/api/trends", "A job's runs, shifts and calendar patterns", answers::trend)
            .get(
                "/api/fleet",
                "The fleet's worst jobs, top causes, regressions and slow hosts",
                answers::fleet,
            )
            .get("/api/live", "Applications that run now", answers::live)
            .get(
                "/api/sources",
                "What is watched, what cannot be read, and what gave no run",
                answers::sources,
            );
    description.json::<Upload, Uploaded>(
        "post",
        "/api/upload",
        "Stores a log or an archive of logs, which is the request's body",
    );
    description.plain("post", "/api/events", "204", "Takes a listener's batch of events");
    description.plain(
        "get",
        "/healthz",
        "200",
        "Answers 503 while the store cannot be read or written. Needs no token",
    );
    description.plain("get", "/metrics", "200", "Metrics for Prometheus");
    let description = description.finish();
    let health = async move || match server.has_problem_with(STORE) {
        true => (StatusCode::SERVICE_UNAVAILABLE, "the store cannot be read or written\n"),
        false => (StatusCode::OK, "ok\n"),
    };
    let metrics = async move || {
        let page =
            off_thread(ANSWERING, || crate::metrics::page(server).map_err(Refusal::fault)).await;
        page.map(|page| ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], page)).into_response()
    };
    router
        .route(
            "/api/upload",
            post(async move |Asked(query), body| upload(server, query, body).await.map(Json)),
        )
        .route("/api/openapi.json", get((JSON, description)))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
}

fn root_cause(server: &Server, which: WhichRun) -> Answer<String> {
    match answers::run(server, &which)? {
        Found::Stored(run) => answers::report(server, &run),
        Found::Running(run) => serde_json::to_string(&run.report).map_err(Refusal::fault),
    }
}
