//! Applications that run now.

use maud::{Html, html};
use sparkwhy_report::{LiveApplication, Origin, Progress, human};

use super::{address, moment, page, text};
use crate::document::Fit::*;
use crate::document::{Span, Table, Tone, inert};
use crate::html::blocks;
use crate::views::{diagnosis, failures, time};

pub fn live(applications: &[LiveApplication]) -> String {
    let (heard, listed): (Vec<_>, Vec<_>) =
        applications.iter().partition(|one| one.origin == Origin::Listener);
    let rows = listed.iter().map(|one| [Span::from(&one.application_id), moment(one.last_heard)]);
    let body = html! {
        meta http-equiv="refresh" content="10";
        @if applications.is_empty() { section.card { p { "No application is running." } } }
        @for application in heard { (card(application)) }
        @if !listed.is_empty() {
            section.card {
                h2 { "Logs that are still written" }
                p.faint { "Each is read when it ends. With sparkwhy's listener, a job shows its stages, health and findings here." }
                (blocks::table(&Table::new([("Application", Prose), ("Last grew (UTC)", Word)], rows), None))
            }
        }
    };
    page("Live", &human::counted(applications.len() as u64, "application"), body)
}

fn card(application: &LiveApplication) -> Html {
    let LiveApplication { application_id: id, findings, unhealthy_executors, .. } = application;
    let running = application.stages.iter().filter(|stage| stage.status == Progress::Unfinished);
    let rows = running.map(|stage| {
        let tasks = format!("{} of {}", human::count(stage.succeeded), human::count(stage.tasks));
        [
            text(Some(stage.stage)),
            Span::from(&stage.name),
            tasks.into(),
            failures(stage.failed),
            time(Some(stage.elapsed_ms)),
            time(stage.left_ms),
        ]
    });
    let stages = Table::new(
        [
            ("Stage", Word),
            ("Name", Prose),
            ("Tasks", Number),
            ("Failed", Number),
            ("Time", Number),
            ("Left", Number),
        ],
        rows,
    );
    html! {
        section.card {
            h2 { a href=(address("run", &[("jobId", id)])) { (inert(application.name.as_ref().unwrap_or(id))) } }
            p.tags {
                span { (inert(id)) }
                span { "for " (time(application.duration_ms).0) }
                span { (human::counted(application.executors.unwrap_or(0) as u64, "executor")) }
                span { "last heard " (moment(application.last_heard).0) " UTC" }
            }
            (blocks::lines(&findings.iter().flat_map(diagnosis::brief).collect::<Vec<_>>(), true))
            @for health in unhealthy_executors {
                p { (blocks::span(&Tone::Bad.of(format!("Executor {} on {} scores {}", health.executor, health.host, health.score)))) " " (health.reasons()) }
            }
            @if !stages.rows.is_empty() { (blocks::table(&stages, None)) }
        }
    }
}
