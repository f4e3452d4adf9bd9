//! Each stage's tasks, time against what they read.

use maud::{Html, html};
use sparkwhy_report::{Detailed, Dot, Progress, Scatter, Unit, human};

use super::blame;
use crate::html::chart::{Axis, Chart, legend, series_class};
use crate::inert;

const SHOWN_AT_ONCE: usize = 6;
const DOT: &str = "h0";
const CROSS: &str = "m-3-3l6 6m0-6l-6 6";
const TRIANGLE: &str = "m0-4l4 7h-8z";

pub(super) fn of(run: &Detailed) -> Option<Html> {
    let (first, others) = run.scatters.split_at(run.scatters.len().min(SHOWN_AT_ONCE));
    (!first.is_empty()).then(|| html! {
        p.faint { "A dot is a task. Skewed data puts a few far up and to the right; a slow host lifts one colour above the rest." }
        div.plots { @for scatter in first { (figure(run, scatter)) } }
        @if !others.is_empty() {
            details { summary { (human::counted(others.len() as u64, "more stage")) } div.plots { @for scatter in others { (figure(run, scatter)) } } }
        }
    })
}

fn figure(run: &Detailed, scatter: &Scatter) -> Html {
    let place = |dot: &Dot| (dot.amount as f64, dot.ms as f64);
    let (widest, highest) = scatter
        .dots
        .iter()
        .map(place)
        .fold((0.0, 0.0), |(x, y), (amount, ms)| (amount.max(x), ms.max(y)));
    let chart =
        Chart::new((356, 200), Axis::past(widest, scatter.unit), Axis::past(highest, Unit::Ms));
    let with = |progress| scatter.dots.iter().filter(move |dot| dot.progress == progress);
    let is_crowded = scatter.dots.len() > 150;
    let marks = html! {
        @for group in (0..scatter.hosts.len()).rev() {
            path.dots.small[is_crowded].(host_class(scatter, group)) d=(chart.marks(with(Progress::Succeeded).filter(|dot| dot.group == group).map(place), DOT)) {}
        }
        path.unfinished d=(chart.marks(with(Progress::Unfinished).map(place), TRIANGLE)) {}
        path.cross d=(chart.marks(with(Progress::Failed).map(place), CROSS)) {}
    };
    let hosts = scatter
        .hosts
        .iter()
        .enumerate()
        .map(|(group, host)| (host_class(scatter, group), host.as_str()));
    let endings = [
        (Progress::Failed, "cross", "failed"),
        (Progress::Unfinished, "unfinished", "killed or still running"),
    ];
    let endings = endings
        .into_iter()
        .filter(|(progress, ..)| with(*progress).next().is_some())
        .map(|(_, class, text)| (class.into(), text));
    let (line, blame) =
        (run.stages.iter().find(|line| line.stage == scatter.stage), blame(run, scatter.stage));
    html! {
        figure.plot.guilty[blame.is_some()] #{ "stage-" (scatter.stage) } {
            h3 {
                "Stage " (scatter.stage) " "
                @if let Some(cause) = &blame { span.warning { (cause) } " " }
                @if let Some(line) = line { span.faint { (human::duration(line.duration)) ", " (human::counted(line.tasks, "task")) } }
            }
            @if let Some(line) = line { p.gist title=(inert(&line.name)) { (inert(&line.name)) } }
            (chart.showing(&scatter.caption, marks))
            p.axis { "time against " (scatter.measure) }
            (legend(hosts.chain(endings)))
            figcaption { (inert(&scatter.caption)) }
        }
    }
}

fn host_class(scatter: &Scatter, group: usize) -> String {
    match scatter.has_other_hosts {
        true => series_class(1 - group.min(1)),
        false => series_class(group),
    }
}
