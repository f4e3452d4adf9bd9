//! Runs, and the sources that gave none.

use maud::{Html, html};
use sparkwhy_report::{Paged, RunSummary, SkippedSource, human};

use super::{address, hours, job_address, moment, page, run_address, text};
use crate::document::Fit::*;
use crate::document::{Line, Span, Table, Tone};
use crate::html::blocks::{self, linked_table};
use crate::views::{outcome, time};

/// `filters` are those of the page's own address.
pub fn runs(runs: &Paged<RunSummary>, filters: &[(&str, &str)]) -> String {
    let chosen: Vec<_> =
        filters.iter().map(|(_, value)| *value).filter(|value| !value.is_empty()).collect();
    let body = html! {
        p.links { a href="runs" { "All" } a href="runs?outcome=failed" { "Failed" } a href="runs?outcome=incomplete" { "Incomplete" } }
        section.card { (run_table(runs, filters)) }
    };
    page("Runs", &chosen.join(", "), body)
}

pub(super) fn run_table(
    Paged { items: runs, next }: &Paged<RunSummary>,
    filters: &[(&str, &str)],
) -> Html {
    let columns = [
        ("Started (UTC)", Word),
        ("Application", Prose),
        ("Name", Prose),
        ("Outcome", Word),
        ("Time", Number),
        ("Core-hours", Number),
        ("Verdict", Word),
    ];
    let rows = runs.iter().map(|run| {
        let attempt = if run.attempt.is_empty() {
            String::new()
        } else {
            format!(", attempt {}", run.attempt)
        };
        [
            moment(run.started_at),
            Span::from(run.application_id.clone() + &attempt),
            human::excerpt(run.name.as_ref().unwrap_or(&run.job), 80).into(),
            outcome(run.outcome),
            time(run.duration_ms),
            hours(run.core_hours),
            run.severity.map_or(Tone::Plain, Tone::from).of(text(run.cause).0),
        ]
    });
    let link = |row: usize, column| match column {
        1 => Some(run_address(&(&runs[row]).into())),
        2 => Some(job_address(&runs[row].job)),
        _ => None,
    };
    html! {
        @if runs.is_empty() { p { "No run matches." } } @else { (linked_table(&Table::new(columns, rows), None, link)) }
        @if let Some(next) = next { p { a href=(address("runs", &[filters, &[("cursor", next)]].concat())) { "Earlier runs" } } }
    }
}

pub fn sources(watched: &[String], problems: &[String], skipped: &[SkippedSource]) -> String {
    let rows = skipped
        .iter()
        .map(|one| [moment(one.read_at), Span::from(&one.source), Span::from(&one.reason)]);
    let rows = Table::new([("Read (UTC)", Word), ("Source", Prose), ("Why", Prose)], rows);
    let body = html! {
        @if !problems.is_empty() { section.card.verdict.critical { h2 { "Problems" } (blocks::lines(&Line::list(problems), false)) } }
        section.card { h2 { "Watched" } (blocks::lines(&Line::list(watched), false)) }
        @if !skipped.is_empty() { section.card { h2 { "Read, with nothing new to store" } (blocks::table(&rows, Some("sources"))) } }
    };
    page("Sources", "", body)
}
