//! Where the time went, and what other cluster sizes would make of it.

use maud::{Html, html};
use sparkwhy_report::{Detailed, TimePart, Unit, human};

use super::plot_of;
use crate::html::blocks;
use crate::html::chart::{Axis, Chart, legend};
use crate::inert;
use crate::views::account;

const STAGES_SHOWN: usize = 5;

pub(super) fn account(run: &Detailed) -> Option<Html> {
    let account = run.report.account.as_ref()?;
    let total = Some(sum(&account.time)).filter(|total| *total > 0)?;
    let mut stages: Vec<_> =
        account.critical_path.iter().filter(|step| sum(&step.time) >= total / 50).collect();
    stages.sort_by_key(|step| std::cmp::Reverse(sum(&step.time)));
    stages.truncate(STAGES_SHOWN);
    let name =
        |stage| run.stages.iter().find(|line| line.stage == stage).map(|line| inert(&line.name));
    let entries = account
        .time
        .iter()
        .filter(|part| part.ms >= total / 200)
        .map(|part| (format!("a-{}", part.activity), described(part, total)));
    Some(html! {
        div.bars {
            strong { "Whole run" } (bar(&account.time, total)) span { (human::duration(total)) }
            @for step in stages {
                a href=[plot_of(run, step.stage).map(|id| format!("#{id}"))] title=[name(step.stage)] { "Stage " (step.stage) }
                (bar(&step.time, total))
                span { (human::duration(sum(&step.time))) }
            }
        }
        (legend(entries))
        @if let Some(held) = account::resources(&account.resources) { div.faint.held { "Held: " (blocks::lines(&[held], false)) } }
    })
}

fn sum(parts: &[TimePart]) -> i64 {
    parts.iter().fold(0, |sum, part| part.ms.saturating_add(sum))
}

fn described(part: &TimePart, total: i64) -> String {
    format!(
        "{} {} ({})",
        account::words(part.activity),
        human::duration(part.ms),
        human::percent(part.ms as f64 / total as f64)
    )
}

fn bar(parts: &[TimePart], total: i64) -> Html {
    html! {
        div.bar { @for part in parts {
            @let share = part.ms as f64 / total as f64 * 100.0;
            span.{ "a-" (part.activity) } style=(format!("width:{share:.2}%")) title=(described(part, total)) {
                @if share > account::words(part.activity).len() as f64 { (account::words(part.activity)) }
            }
        } }
    }
}

pub(super) fn what_if(run: &Detailed) -> Option<Html> {
    let curve = Some(&run.report.account.as_ref()?.what_if)
        .filter(|curve| curve.len() > 1 && run.report.retry.is_none())?;
    let points = || curve.iter().map(|point| (point.slots as f64, point.duration_ms as f64));
    let (slots, time) = points().fold((0.0, 0.0), |(x, y), (slots, ms)| (slots.max(x), ms.max(y)));
    let chart = Chart::new((540, 230), Axis::past(slots, Unit::Count), Axis::past(time, Unit::Ms));
    let marks = html! {
        path.line.s0 d=(chart.line(points())) {}
        @for (point, (slots, ms)) in curve.iter().zip(points()) {
            @let (x, y) = chart.at(slots, ms);
            circle.(if point.factor == 1.0 { "s1" } else { "s0" }) cx=(x) cy=(y) r="5" {}
            @if point.factor == 1.0 { text x=(x + 9) y=(y - 8) { "this run" } }
        }
    };
    Some(html! {
        div.halves {
            figure { (chart.showing("Run time against slots", marks)) figcaption { "Run time against slots, by a replay of this run's tasks." } }
            (blocks::table(&account::what_if(curve), None))
        }
    })
}
