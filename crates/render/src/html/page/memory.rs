//! Heaps and garbage collection over time.

use maud::{Html, html};
use sparkwhy_report::{Detailed, Series, Unit, human};

use super::duration;
use crate::html::chart::{Axis, Chart, FULL_WIDTH, legend, series_class};

const MOST_POINTS_MARKED: usize = 60;
const LEAST_GC_SCALE: f64 = 0.2;

pub(super) fn is_known(run: &Detailed) -> bool {
    !run.memory.after_collections.is_empty()
        || !run.memory.stage_peaks.is_empty()
        || run.load.iter().any(|load| load.collecting > 0.0)
}

pub(super) fn of(run: &Detailed) -> Option<Html> {
    let memory = &run.memory;
    is_known(run).then(|| html! {
        (lines(run, "Heap in use after each collection", &memory.after_collections, usize::MAX))
        (lines(run, "The fullest executor's peak during each stage", &memory.stage_peaks, 2))
        (collecting(run))
        @if memory.after_collections.is_empty() { p.faint { "GC logs among the input would add each JVM's heap over time." } }
    })
}

/// Each line joins up to `joined` points.
fn lines(run: &Detailed, heading: &str, all: &[Series], joined: usize) -> Html {
    if all.is_empty() {
        return html! {};
    }
    let points = |series: &Series| {
        series.points.iter().map(|(at, bytes)| (*at as f64, *bytes as f64)).collect::<Vec<_>>()
    };
    let (last, most) = all
        .iter()
        .flat_map(points)
        .fold((0.0, 0.0), |(x, y), (at, bytes)| (at.max(x), bytes.max(y)));
    let (end, limit) =
        (if run.load.is_empty() { last } else { duration(run) }, run.memory.heap_limit);
    let chart = Chart::new(
        (FULL_WIDTH, 190),
        Axis::of(end, Unit::Ms),
        Axis::past(most.max(limit.unwrap_or(0) as f64), Unit::Bytes),
    );
    let marks = html! {
        @if let Some(limit) = limit { path.limit d=(chart.line([(0.0, limit as f64), (end, limit as f64)])) {} }
        @for (place, series) in all.iter().enumerate() {
            path.line.(series_class(place)) d=(points(series).chunks(joined).map(|part| chart.line(part.to_vec())).collect::<String>()) {}
            @if series.points.len() <= MOST_POINTS_MARKED { path.dots.small.(series_class(place)) d=(chart.marks(points(series), "h0")) {} }
        }
    };
    let names =
        all.iter().enumerate().map(|(place, series)| (series_class(place), series.name.clone()));
    let limit =
        limit.map(|limit| ("limit".into(), format!("an executor's heap, {}", human::bytes(limit))));
    html! { header.chart-head { h3 { (heading) } (legend(names.chain(limit))) } (chart.showing(heading, marks)) }
}

fn collecting(run: &Detailed) -> Html {
    let shares = || {
        run.load
            .iter()
            .map(|load| if load.busy > 0.0 { f64::from(load.collecting / load.busy) } else { 0.0 })
    };
    let most = shares().fold(0.0, f64::max);
    if most == 0.0 {
        return html! {};
    }
    let heading = "Share of task time paused for GC";
    let chart = Chart::new(
        (FULL_WIDTH, 120),
        Axis::of(duration(run), Unit::Ms),
        Axis::past(most.max(LEAST_GC_SCALE), Unit::Ratio),
    );
    html! { header.chart-head { h3 { (heading) } } (chart.showing(heading, html! { path.a-gc d=(chart.steps(shares())) {} })) }
}
