//! Stages, slots and executors on one clock.

use std::cmp::Reverse;

use maud::{Html, html};
use sparkwhy_report::{Detailed, ExecutorLine, Progress, StageLine, Unit, human};

use super::{blame, duration, plot_of};
use crate::html::chart::{Axis, Chart, FULL_WIDTH, legend};
use crate::inert;

const STAGES_DRAWN: usize = 500;
const MOST_LANES: usize = 12;
const STAGE_LANE: u32 = 24;
const EXECUTOR_LANE: u32 = 17;
/// What a chart needs beside its lanes.
const FRAME: u32 = 30;
const PIXELS_A_CHARACTER: i32 = 8;
const SHADES: f32 = 4.0;

pub(super) fn of(run: &Detailed) -> Option<Html> {
    let time = (!run.load.is_empty()).then(|| Axis::of(duration(run), Unit::Ms))?;
    Some(html! { (stages(run, time)) (slots(run, time)) (executors(run, time)) })
}

/// The critical path takes the first lanes. Where lanes run out, the shortest stages are left out.
fn in_lanes(run: &Detailed) -> Vec<Vec<&StageLine>> {
    let mut stages: Vec<_> = run.stages.iter().collect();
    stages.sort_by_cached_key(|line| {
        Reverse((line.is_critical, blame(run, line.stage).is_some(), line.duration))
    });
    let mut lanes: Vec<Vec<&StageLine>> = Vec::new();
    for line in stages.into_iter().take(STAGES_DRAWN) {
        let is_apart = |other: &&StageLine| {
            other.start >= line.start.saturating_add(line.duration)
                || line.start >= other.start.saturating_add(other.duration)
        };
        match lanes.iter().position(|lane| lane.iter().all(is_apart)) {
            Some(free) => lanes[free].push(line),
            None if lanes.len() < MOST_LANES => lanes.push(vec![line]),
            None => {}
        }
    }
    lanes
}

fn stages(run: &Detailed, time: Axis) -> Html {
    let lanes = in_lanes(run);
    if lanes.is_empty() {
        return html! { p.faint { "No stage ran." } };
    }
    let chart = Chart::new(
        (FULL_WIDTH, lanes.len() as u32 * STAGE_LANE + FRAME),
        time,
        Axis::lanes(lanes.len()),
    );
    let marks = html! { @for (lane, place) in lanes.iter().zip(0..) { @for line in lane { (stage(run, &chart, line, (lanes.len() - place) as f64)) } } };
    let (drawn, all) =
        (lanes.iter().map(Vec::len).sum::<usize>() as u64, run.report.application.stages);
    html! {
        header.chart-head {
            h3 { "Stages" @if drawn < all { span.faint { " the " (human::count(drawn)) " that matter most, of " (human::count(all)) } } }
            (legend([("critical-path", "critical path"), ("off-path", "off the path"), ("blamed", "in a finding"), ("failed", "failed")]))
        }
        (chart.showing("Stages over time", marks))
    }
}

fn stage(run: &Detailed, chart: &Chart, line: &StageLine, top: f64) -> Html {
    let (x, y) = chart.at(line.start as f64, top);
    let width = (chart.at(line.start.saturating_add(line.duration) as f64, top).0 - x - 1).max(1);
    let blame = blame(run, line.stage);
    let class = match line.progress {
        Progress::Failed => "failed",
        _ if blame.is_some() => "blamed",
        _ if line.is_critical => "critical-path",
        _ => "off-path",
    };
    let name = inert(&format!(
        "{} {}",
        line.stage,
        blame.map_or(line.name.clone(), |cause| format!("{cause}: {}", line.name))
    ));
    let (room, id) = (((width - 4) / PIXELS_A_CHARACTER).max(0) as usize, line.stage.to_string());
    let label = if room >= id.len() + 6 {
        human::excerpt(&name, room)
    } else {
        Some(id).filter(|id| id.len() <= room).unwrap_or_default()
    };
    html! {
        a.stage.(class) href=[plot_of(run, line.stage).map(|id| format!("#{id}"))] {
            title { "Stage " (name) "\n" (human::duration(line.duration)) ", " (human::counted(line.tasks, "task")) }
            rect x=(x) y=(y + 1) width=(width) height=(STAGE_LANE - 4) rx="3" {}
            @if !label.is_empty() { text x=(x + 4) y=(y + 15) { (label) } }
        }
    }
}

fn slots(run: &Detailed, time: Axis) -> Html {
    let most = run.load.iter().map(|load| load.slots).fold(0.0, f32::max);
    let chart = Chart::new((FULL_WIDTH, 120), time, Axis::past(most.into(), Unit::Count));
    let marks = html! {
        path.idle-slots d=(chart.steps(run.load.iter().map(|load| load.slots.into()))) {}
        path.s0 d=(chart.steps(run.load.iter().map(|load| load.busy.into()))) {}
    };
    html! {
        header.chart-head { h3 { "Slots" } (legend([("s0", "busy"), ("idle-slots", "idle")])) }
        (chart.showing("Busy and idle slots over time", marks))
    }
}

fn executors(run: &Detailed, time: Axis) -> Html {
    let mut traced: Vec<_> = run.executors.iter().filter(|line| !line.busy.is_empty()).collect();
    traced.sort_by_key(|line| (line.id.len(), &line.id));
    if traced.is_empty() {
        return html! {};
    }
    let chart = Chart::new(
        (FULL_WIDTH, traced.len() as u32 * EXECUTOR_LANE + FRAME),
        time,
        Axis::lanes(traced.len()),
    );
    let marks = html! { @for (line, place) in traced.iter().zip(0..) { (executor(&chart, line, (traced.len() - place) as f64, duration(run))) } };
    let lost = run.executors.iter().filter(|line| line.is_lost).count();
    html! {
        header.chart-head {
            h3 { "Executors" @if traced.len() < run.executors.len() { span.faint { " " (traced.len()) " of " (human::count(run.executors.len() as u64)) ", the lost and the busiest" } } }
            (legend([("s0", "busy".into()), ("idle-slots", "idle".into())].into_iter().chain((lost > 0).then(|| ("cross", format!("{lost} lost"))))))
        }
        (chart.showing("Each executor's life and load", marks))
    }
}

fn executor(chart: &Chart, line: &ExecutorLine, top: f64, duration: f64) -> Html {
    let ((start, y), (end, _)) = (chart.at(line.start as f64, top), chart.at(line.end as f64, top));
    let shades: Vec<_> = line
        .busy
        .iter()
        .map(|busy| ((busy / line.slots.max(1) as f32).min(1.0) * SHADES - 0.01).ceil())
        .collect();
    let edge = |slice: usize| {
        chart.at(duration * slice as f64 / shades.len() as f64, top).0.clamp(start, end.max(start))
    };
    let spells = shades.chunk_by(|one, next| one == next).scan(0, |from, spell| {
        *from += spell.len();
        Some((edge(*from - spell.len()), edge(*from), spell[0] / SHADES))
    });
    html! {
        g {
            title { "Executor " (inert(&line.id)) " on " (inert(&line.host)) @if let Some(reason) = &line.removal { "\n" (inert(reason)) } }
            text.faint x=(chart.at(0.0, top).0 - 8) y=(y + 12) text-anchor="end" { (human::excerpt(&inert(&line.id), 8)) }
            rect.idle-slots x=(start) y=(y + 2) width=((end - start).max(1)) height=(EXECUTOR_LANE - 4) {}
            @for (from, to, shade) in spells.filter(|(.., shade)| *shade > 0.0) {
                rect.s0 x=(from) y=(y + 2) width=(to - from) height=(EXECUTOR_LANE - 4) opacity=(shade) {}
            }
            @if line.is_lost { path.cross.large d={ "M" (end - 5) " " (y + 3) "l10 10m0-10l-10 10" } {} }
        }
    }
}
