//! The report of one run: the verdict, and then the pictures that show it.

mod findings;
mod memory;
mod plans;
mod scatters;
mod tables;
mod time;
mod timeline;
mod traffic;

use maud::{Html, html};
use sparkwhy_report::{Detailed, Severity, StageRef};

use super::blocks;
use crate::document::Line;
use crate::views::diagnosis;

pub fn page(run: &Detailed) -> String {
    framed(run, html! {}, html! {})
}

/// With more links before its own, and more under its title.
pub(super) fn framed(run: &Detailed, first_links: Html, subtitle: Html) -> String {
    let report = &run.report;
    let mut sections = vec![
        ("time", "Time", "Where the time went", time::account(run)),
        ("timeline", "Timeline", "Timeline", timeline::of(run)),
        ("tasks", "Tasks", "Tasks of each stage", scatters::of(run)),
        ("chain", "Chain", "From the cause to its consequences", findings::chain(run)),
        ("memory", "Memory", "Memory and garbage collection", memory::of(run)),
        ("shuffle", "Shuffle", "Shuffle traffic, estimated", traffic::of(run)),
        ("plan", "Plan", "Query plans", plans::of(run)),
        ("what-if", "What if", "With more or fewer executors", time::what_if(run)),
        ("stages", "Stages", "Stages", tables::stages(run)),
        ("executors", "Executors", "Executors", tables::executors(run)),
        ("settings", "Settings", "Settings", tables::settings(run)),
        ("gaps", "Gaps", "What the input could not show", gaps(run)),
    ];
    // How a run failed matters more than how long that took.
    if report.retry.is_some() {
        sections[..=3].rotate_right(1);
    }
    let sections: Vec<_> = sections
        .into_iter()
        .filter_map(|(id, link, heading, body)| Some((id, link, heading, body?)))
        .collect();
    let links = html! {
        (first_links)
        a href="#verdict" { "Verdict" }
        @for (id, link, ..) in &sections { a href={ "#" (id) } { (link) } }
    };
    let body = html! {
        main {
            (blocks::title(&diagnosis::title(&report.application)))
            (subtitle)
            (findings::all(run))
            @for (id, _, heading, body) in &sections { section.card #(id) { h2 { (heading) } (body) } }
        }
    };
    super::file(report.application.name.as_deref().unwrap_or_default(), links, body)
}

fn gaps(Detailed { report, .. }: &Detailed) -> Option<Html> {
    let gaps = [&report.input_problems[..], &report.not_checked].concat();
    (!gaps.is_empty()).then(|| blocks::lines(&Line::list(&gaps), false))
}

/// The anchor of a stage's plot, if it has one.
fn plot_of(run: &Detailed, stage: StageRef) -> Option<String> {
    run.scatters.iter().any(|scatter| scatter.stage == stage).then(|| format!("stage-{stage}"))
}

fn blame(run: &Detailed, stage: StageRef) -> Option<String> {
    let mut findings =
        run.report.findings.iter().filter(|finding| finding.severity > Severity::Info);
    findings.find(|finding| finding.stages.contains(&stage)).map(diagnosis::label)
}

fn duration(run: &Detailed) -> f64 {
    run.report.application.duration_ms.unwrap_or(0) as f64
}
