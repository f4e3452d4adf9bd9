//! The questions that the API and the pages take, and their answers.

use std::sync::Arc;

use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparkwhy_fleet::{Order, Ranking};
use sparkwhy_report::{
    Cause, Detailed, Fleet, JobSummary, LiveApplication, Outcome, Paged, RunSummary, SkippedSource,
    Trend,
};
use sparkwhy_store::{Index, Position, Text};

use super::{Answer, Refusal};
use crate::ingest::{self, listener};
use crate::state::Server;

const USUAL_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;
const USUAL_DAYS: u32 = 7;
const RANKED: usize = 15;
const REGRESSIONS_LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichRun {
    /// The application's id.
    #[serde(rename = "jobId")]
    id: String,
    /// By default the last.
    attempt: Option<String>,
    /// By default the latest.
    revision: Option<i64>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichRuns {
    pub job: Option<String>,
    pub outcome: Option<Outcome>,
    pub cause: Option<Cause>,
    /// An application's id, to list every revision of its every attempt.
    application: Option<String>,
    /// Up to 1,000; by default 100.
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichJobs {
    /// Up to the latest run; by default 7.
    days: Option<u32>,
    #[serde(default)]
    sort: Sort,
    /// Up to 1,000; by default 100.
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sort {
    Failures,
    #[default]
    Waste,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichJob {
    pub job: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichPeriod {
    /// Up to the latest run; by default 7.
    days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourceStatus {
    pub watched: Vec<String>,
    /// What cannot be read or written now, and is tried again.
    pub problems: Vec<String>,
    /// How many sources are due to be read.
    pub waiting: usize,
    /// The latest 1,000.
    pub skipped: Vec<SkippedSource>,
}

pub enum Found {
    Stored(Arc<RunSummary>),
    Running(Box<Detailed>),
}

impl WhichRuns {
    pub fn latest_of(job: &str, limit: usize) -> Self {
        Self { job: Some(job.into()), limit: Some(limit), ..Self::default() }
    }
}

pub fn run(server: &Server, WhichRun { id, attempt, revision }: &WhichRun) -> Answer<Found> {
    let id = id.trim();
    let is_it = |run: &&Arc<RunSummary>| {
        attempt.as_ref().is_none_or(|attempt| *attempt == run.attempt)
            && revision.is_none_or(|revision| revision == run.revision)
    };
    let stored = server.store.index().revisions(id).rfind(is_it).cloned();
    let is_final = stored.as_deref().is_some_and(ingest::is_final);
    let may_run = attempt.is_none() && revision.is_none() && !is_final;
    let running = may_run.then(|| listener::diagnose(server, id)).flatten();
    running.map(|run| Found::Running(run.into())).or(stored.map(Found::Stored)).ok_or_else(|| {
        match may_run && ingest::live(server).iter().any(|live| live.application_id == id) {
            true => Refusal::new(
                StatusCode::CONFLICT,
                "its log is still being written, and is read when it ends",
            ),
            false => Refusal::new(StatusCode::NOT_FOUND, "no such run is stored"),
        }
    })
}

pub fn text(server: &Server, run: &RunSummary, text: Text) -> Answer<Option<String>> {
    server.store.text(run, text).map_err(Refusal::fault)
}

pub fn report(server: &Server, run: &RunSummary) -> Answer<String> {
    text(server, run, Text::Report)?
        .ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "it is no longer stored"))
}

pub fn runs(server: &Server, which: WhichRuns) -> Answer<Paged<RunSummary>> {
    let position = |text: &str| {
        let (start, revision) = text.split_once('_')?;
        Some((Timestamp::from_microsecond(start.parse().ok()?).ok()?, revision.parse().ok()?))
    };
    let before: Option<Position> =
        which.cursor.map(|text| position(&text).ok_or_else(bad_cursor)).transpose()?;
    let index = server.store.index();
    let candidates: Box<dyn Iterator<Item = _>> = match &which.application {
        None => Box::new(index.runs(which.job.as_deref(), before)),
        Some(id) => {
            let mut all: Vec<_> = index
                .revisions(id)
                .filter(|run| before.is_none_or(|before| (run.started_at, run.revision) < before))
                .collect();
            all.sort_by_key(|run| (run.started_at, run.revision));
            Box::new(all.into_iter().rev())
        }
    };
    let wanted = candidates.filter(|run| {
        which.outcome.is_none_or(|outcome| run.outcome == Some(outcome))
            && which.cause.is_none_or(|cause| run.cause == Some(cause))
            && which.job.as_ref().is_none_or(|job| run.job == *job)
    });
    let cursor =
        |last: &RunSummary, _| format!("{}_{}", last.started_at.as_microsecond(), last.revision);
    paged(wanted.map(|run| RunSummary::clone(run)), which.limit, cursor)
}

pub fn jobs(server: &Server, which: WhichJobs) -> Answer<Paged<JobSummary>> {
    let skipped =
        which.cursor.map_or(Ok(0), |text| text.parse::<usize>().map_err(|_| bad_cursor()))?;
    let order = match which.sort {
        Sort::Failures => Order::Failures,
        Sort::Waste => Order::Waste,
    };
    let index = server.store.index();
    let (ranking, _) = ranked(&index, which.days.unwrap_or(USUAL_DAYS));
    paged(ranking.jobs(order).skip(skipped), which.limit, |_, count| (skipped + count).to_string())
}

pub fn fleet(server: &Server, which: WhichPeriod) -> Answer<Fleet> {
    let days = which.days.unwrap_or(USUAL_DAYS);
    let (mut regressions, slow_hosts) =
        (server.analysis.regressions(REGRESSIONS_LISTED), server.analysis.slow_hosts());
    let index = server.store.index();
    let (ranking, until) = ranked(&index, days);
    regressions
        .retain(|shift| until.is_some_and(|until| is_within(shift.first.started_at, until, days)));
    Ok(Fleet {
        days,
        until,
        totals: ranking.totals,
        jobs: ranking.job_count(),
        most_failures: ranking
            .jobs(Order::Failures)
            .take(RANKED)
            .filter(|job| job.totals.failures > 0)
            .collect(),
        most_waste: ranking.jobs(Order::Waste).take(RANKED).collect(),
        causes: ranking.causes(),
        regressions,
        slow_hosts,
    })
}

pub fn trend(server: &Server, WhichJob { job }: WhichJob) -> Answer<Trend> {
    crate::analysis::trend(server, &job).ok_or_else(|| {
        Refusal::new(
            StatusCode::NOT_FOUND,
            "no run of that job is stored; /api/jobs lists the jobs",
        )
    })
}

pub fn live(server: &Server, _: Nothing) -> Answer<Vec<LiveApplication>> {
    Ok(ingest::live(server))
}

pub fn sources(server: &Server, _: Nothing) -> Answer<SourceStatus> {
    let (problems, waiting) = (server.problems(), server.schedule.waiting());
    let index = server.store.index();
    let mut skipped: Vec<_> = index.skipped().collect();
    skipped.sort_by_key(|one| std::cmp::Reverse(one.read_at));
    let skipped = skipped.into_iter().take(LARGEST_PAGE).cloned().collect();
    Ok(SourceStatus { watched: server.source_names.clone(), problems, waiting, skipped })
}

/// The period ends with the latest run, so that an archive shows too. A start that lies in the
/// future is a wrong clock's, and does not move it.
fn ranked(index: &Index, days: u32) -> (Ranking<'_>, Option<Timestamp>) {
    let until = index
        .runs(None, Some((Timestamp::now(), 0)))
        .next()
        .or(index.runs(None, None).next())
        .map(|latest| latest.started_at);
    let runs = index
        .runs(None, None)
        .take_while(|run| until.is_some_and(|until| is_within(run.started_at, until, days)));
    (Ranking::of(runs.map(Arc::as_ref)), until)
}

fn is_within(at: Timestamp, until: Timestamp, days: u32) -> bool {
    until.duration_since(at) <= SignedDuration::from_hours(24 * i64::from(days))
}

/// `cursor` is given the page's last item and its length.
fn paged<T>(
    mut all: impl Iterator<Item = T>,
    limit: Option<usize>,
    cursor: impl Fn(&T, usize) -> String,
) -> Answer<Paged<T>> {
    let limit = limit.unwrap_or(USUAL_PAGE);
    if !(1..=LARGEST_PAGE).contains(&limit) {
        return Err(Refusal::new(
            StatusCode::BAD_REQUEST,
            format!("`limit` is from 1 to {LARGEST_PAGE}"),
        ));
    }
    let items: Vec<_> = all.by_ref().take(limit).collect();
    let next = all.next().and(items.last()).map(|last| cursor(last, limit));
    Ok(Paged { items, next })
}

fn bad_cursor() -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "`cursor` is the `next` of the page before")
}
