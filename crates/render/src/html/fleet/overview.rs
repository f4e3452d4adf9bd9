//! The fleet: what changed, and what fails and wastes the most.

use maud::{Html, html};
use sparkwhy_report::{Fleet, JobSummary, Tally, human};

use super::{address, hours, job_address, moment, page, run_address, text};
use crate::document::Fit::*;
use crate::document::{Span, Table, Tone};
use crate::html::blocks::{linked_table, table};
use crate::views::outcome;

const PERIODS: [u32; 4] = [1, 7, 30, 365];

/// `trouble` counts the sources that cannot be read.
pub fn overview(fleet: &Fleet, trouble: usize) -> String {
    let Fleet { days, totals, .. } = fleet;
    let period = fleet
        .until
        .map(|until| format!("{} up to {} UTC", human::counted(*days, "day"), moment(until).0));
    let figures = [
        (human::count(totals.runs), "runs"),
        (human::count(fleet.jobs as u64), "jobs"),
        (human::count(totals.failures), "failed"),
        (human::hours(totals.core_hours), "core-hours held"),
        (human::hours(totals.wasted_core_hours), "core-hours wasted"),
    ];
    let sections = [
        ("Regressions", regressions(fleet)),
        ("Slow hosts", slow_hosts(fleet)),
        ("Most failures", jobs(&fleet.most_failures)),
        ("Most waste", jobs(&fleet.most_waste)),
        ("Top causes", causes(fleet)),
    ];
    let body = html! {
        @if trouble > 0 { section.card.verdict.critical { a href="sources" { "The server has " (human::counted(trouble as u64, "problem")) ", so runs may be missing." } } }
        @if fleet.until.is_none() {
            section.card { p { "No run is stored yet. One shows here within seconds of its end." } }
        } @else {
            section.card {
                div.figures { @for (figure, name) in figures { div { strong { (figure) } span.faint { (name) } } } }
                p.links { @for other in PERIODS {
                    @let name = human::counted(other, "day");
                    @if other == *days { strong { (name) } } @else { a href={ "./?days=" (other) } { (name) } }
                } }
            }
        }
        @for (heading, body) in sections { @if let Some(body) = body { section.card { h2 { (heading) } (body) } } }
    };
    page("Fleet", &period.unwrap_or_default(), body)
}

fn counts(totals: &Tally) -> [Span; 4] {
    let failures = if totals.failures > 0 { human::count(totals.failures) } else { String::new() };
    [
        human::count(totals.runs).into(),
        Tone::Bad.of(failures),
        hours(totals.wasted_core_hours),
        hours(totals.core_hours),
    ]
}

fn regressions(Fleet { regressions, .. }: &Fleet) -> Option<Html> {
    let rows = regressions.iter().map(|shift| {
        [
            Span::from(&shift.job),
            moment(shift.first.started_at),
            Span::from(&shift.summary),
            text(shift.reason.as_ref()),
        ]
    });
    let rows = Table::new([("Job", Prose), ("Since", Word), ("What", Prose), ("Why", Prose)], rows);
    (!regressions.is_empty()).then(|| {
        linked_table(&rows, None, |row, column| {
            (column == 0).then(|| job_address(&regressions[row].job))
        })
    })
}

fn slow_hosts(Fleet { slow_hosts, .. }: &Fleet) -> Option<Html> {
    let rows = slow_hosts.iter().map(|slow| {
        [
            slow.host.clone(),
            human::times(slow.factor),
            format!("{} of {}", slow.slow_runs, slow.runs),
            slow.jobs.to_string(),
        ]
        .map(Span::from)
    });
    let columns = [
        ("Host", Prose),
        ("Time against its peers", Number),
        ("Slow runs", Number),
        ("Jobs", Number),
    ];
    (!slow_hosts.is_empty()).then(|| table(&Table::new(columns, rows), None))
}

fn jobs(jobs: &[JobSummary]) -> Option<Html> {
    let columns = [
        ("Job", Prose),
        ("Runs", Number),
        ("Failed", Number),
        ("Wasted core-hours", Number),
        ("Held", Number),
        ("Usual cause", Word),
        ("Latest run", Word),
        ("", Word),
    ];
    let rows = jobs.iter().map(|job| {
        let [runs, failed, wasted, held] = counts(&job.totals);
        [
            Span::from(&job.job),
            runs,
            failed,
            wasted,
            held,
            text(job.cause),
            moment(job.latest.started_at),
            outcome(job.latest.outcome),
        ]
    });
    let link = |row: usize, column| match column {
        0 => Some(job_address(&jobs[row].job)),
        5 => Some(address("runs", &[("job", &jobs[row].job), ("cause", &text(jobs[row].cause).0)])),
        6 => Some(run_address(&jobs[row].latest)),
        _ => None,
    };
    (!jobs.is_empty()).then(|| linked_table(&Table::new(columns, rows), None, link))
}

fn causes(Fleet { causes, .. }: &Fleet) -> Option<Html> {
    let columns = [
        ("Cause", Word),
        ("Layer", Word),
        ("Jobs", Number),
        ("Runs", Number),
        ("Failed", Number),
        ("Wasted core-hours", Number),
    ];
    let rows = causes.iter().map(|one| {
        let [runs, failed, wasted, _] = counts(&one.totals);
        [
            text(Some(one.cause)),
            text(one.cause.layer()),
            human::count(one.jobs).into(),
            runs,
            failed,
            wasted,
        ]
    });
    let link = |row: usize, column| {
        (column == 0).then(|| address("runs", &[("cause", &causes[row].cause.to_string())]))
    };
    (!causes.is_empty()).then(|| linked_table(&Table::new(columns, rows), None, link))
}
