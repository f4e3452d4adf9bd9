//! The server's pages. All lie side by side and link to each other by relative addresses, so they
//! work behind any prefix.

mod job;
mod lists;
mod live;
mod overview;

use jiff::Timestamp;
use maud::{Html, html};
use sparkwhy_report::{Detailed, Point, RunSummary, human};

use crate::document::{Span, Tone, inert};
pub use job::job;
pub use lists::{runs, sources};
pub use live::live;
pub use overview::overview;

/// A stored run with all revisions of its application, or a live one with none.
pub fn run(detailed: &Detailed, shown: Option<&RunSummary>, revisions: &[&RunSummary]) -> String {
    let subtitle = html! {
        p.links {
            @if let Some(shown) = shown {
                span { "Started " (moment(shown.started_at).0) " UTC" }
                a href=(job_address(&shown.job)) { "All runs of " (inert(&shown.job)) }
            } @else {
                span.warning { "It still runs." }
            }
            @for other in revisions.iter().filter(|_| revisions.len() > 1) {
                @let (attempt, revision) = (&other.attempt, other.revision.to_string());
                @let stored = Timestamp::from_microsecond(other.revision).unwrap_or_default();
                @let name = format!("{}stored {} from its {}", if attempt.is_empty() { String::new() } else { format!("attempt {attempt}, ") }, moment(stored).0, other.origin);
                @if shown == Some(other) { strong { (inert(&name)) } } @else {
                    a href=(address("run", &[("jobId", &other.application_id), ("attempt", attempt), ("revision", &revision)])) { (inert(&name)) }
                }
            }
        }
    };
    super::page::framed(detailed, links(), subtitle)
}

pub fn refusal(problem: &str) -> String {
    page("Not shown", "", html! { section.card { p { (inert(problem)) } } })
}

fn links() -> Html {
    html! { a href="./" { "Fleet" } a href="runs" { "Runs" } a href="live" { "Live" } a href="sources" { "Sources" } }
}

fn page(title: &str, subtitle: &str, body: Html) -> String {
    let title_line = super::blocks::title(&[Tone::Strong.of(title), subtitle.into()]);
    super::file(title, links(), html! { main.fleet { (title_line) (body) } })
}

/// Empty values are left out.
fn address(page: &str, query: &[(&str, &str)]) -> String {
    let mut address = form_urlencoded::Serializer::for_suffix(format!("{page}?"), page.len() + 1);
    address.extend_pairs(query.iter().filter(|(_, value)| !value.is_empty())).finish()
}

fn job_address(job: &str) -> String {
    address("job", &[("job", job)])
}

fn run_address(run: &Point) -> String {
    address("run", &[("jobId", &run.application_id), ("attempt", &run.attempt)])
}

fn moment(at: Timestamp) -> Span {
    Span::from(at.strftime("%Y-%m-%d %H:%M").to_string())
}

fn hours(hours: f64) -> Span {
    Span::from(if hours > 0.0 { human::hours(hours) } else { String::new() })
        .worth((hours * 3.6e6) as i64)
}

fn text(value: Option<impl ToString>) -> Span {
    value.map(|value| value.to_string()).unwrap_or_default().into()
}
