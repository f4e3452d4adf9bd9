//! One job: its runs over time, where they shifted, and why.

use jiff::{SignedDuration, Timestamp};
use maud::{Html, html};
use sparkwhy_report::{Outcome, Paged, Point, RunSummary, Shift, Trend, Unit, human};

use super::lists::run_table;
use super::{moment, page, run_address};
use crate::document::{Document, inert};
use crate::html::blocks;
use crate::html::chart::{Axis, Chart, FULL_WIDTH, legend};
use crate::views::{comparison, time};

const DATES_SHOWN: u32 = 6;
const SHIFTS_SHOWN: usize = 20;

pub fn job(trend: &Trend, latest: &Paged<RunSummary>) -> String {
    let has_cores = trend.runs.iter().any(|run| run.core_hours > 0.0);
    let body = html! {
        section.card {
            (chart(trend, "Duration", 240, |run| run.duration_ms.unwrap_or(0) as f64))
            @if has_cores { (chart(trend, "Core time held", 140, |run| run.core_hours * 3.6e6)) }
            @if let Some(reason) = &trend.not_checked { p.faint { (reason) } }
            @else if trend.shifts.is_empty() { p { "No lasting shift in its duration, cost or stage metrics." } }
            @for pattern in &trend.patterns {
                p { "Runs that start " strong { (pattern.when) } " take " (format!("{:.1}", pattern.factor)) " times as long as those around them, as seen on " (pattern.days) " days." }
            }
        }
        @for shift in trend.shifts.iter().rev().take(SHIFTS_SHOWN) { (card(shift)) }
        section.card { h2 { "Latest runs" } (run_table(latest, &[("job", &trend.job)])) }
    };
    page(&trend.job, "", body)
}

fn card(shift: &Shift) -> Html {
    let mut changes = Document::default();
    shift.comparison.iter().for_each(|compared| comparison::add_changes(compared, &mut changes));
    let link = |run: &Point| html! { a href=(run_address(run)) { (inert(&run.application_id)) } };
    html! {
        section.card.shift.verdict.warning[shift.is_regression && shift.holds] {
            h2 { @if shift.is_regression { "Regression" } @else { "Shift" } @if !shift.holds { ", since undone" } }
            p.lead { strong { (shift.summary) } }
            p.faint {
                "From " (link(&shift.first)) " on, which started " (moment(shift.first.started_at).0) " UTC. Typical runs: "
                (link(&shift.before)) " before, and " (link(&shift.after)) " after."
            }
            @for block in &changes.blocks { (blocks::block(block)) }
        }
    }
}

fn chart(trend: &Trend, heading: &str, height: u32, ms: fn(&Point) -> f64) -> Html {
    let (Some(first), Some(last)) = (trend.runs.first(), trend.runs.last()) else {
        return html! {};
    };
    let span = last.started_at.duration_since(first.started_at).as_secs_f64().max(60.0);
    // With room for the marks at both ends.
    let x = |at: Timestamp| 2.0 + 96.0 * at.duration_since(first.started_at).as_secs_f64() / span;
    let most = trend.runs.iter().map(ms).fold(0.0, f64::max);
    let chart =
        Chart::new((FULL_WIDTH, height), Axis::unlabelled(100.0), Axis::past(most, Unit::Ms));
    let class = |run: &Point| match run.outcome {
        Some(Outcome::Failed) => "failed",
        Some(Outcome::Succeeded) => "s0",
        _ => "off-path",
    };
    let shifts = trend.shifts.iter().filter(|shift| shift.first.started_at >= first.started_at);
    let marks = html! {
        @for place in 0..DATES_SHOWN {
            @let at = first.started_at + SignedDuration::from_secs_f64(span * f64::from(place) / f64::from(DATES_SHOWN));
            text.faint x=(chart.at(x(at), 0.0).0) y=(height - 5) text-anchor="middle" { (moment(at).0) }
        }
        @for shift in shifts { path.limit d=(chart.line([0.0, f64::MAX].map(|y| (x(shift.first.started_at), y)))) {} }
        @for run in &trend.runs {
            @let (cx, cy) = chart.at(x(run.started_at), ms(run));
            a href=(run_address(run)) tabindex="-1" { circle.(class(run)) cx=(cx) cy=(cy) r=(if trend.runs.len() > 200 { 2.5 } else { 4.0 }) {
                title { (moment(run.started_at).0) ": " (time(Some(ms(run) as i64)).0) }
            } }
        }
    };
    let key =
        [("s0", "ended"), ("failed", "failed"), ("off-path", "incomplete"), ("limit", "shift")];
    let heading = format!("{heading}, {}", human::counted(trend.runs.len() as u64, "run"));
    html! { header.chart-head { h3 { (heading) } (legend(key)) } (chart.showing(&heading, marks)) }
}
