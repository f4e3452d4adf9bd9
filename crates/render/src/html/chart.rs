//! Axes and scales come from plotters. The marks on them are ours, since they carry links, tips and
//! the page's colours.

use std::fmt::Write;

use maud::{Html, html};
use plotters::coord::CoordTranslate;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::{Cartesian2d, ChartBuilder, IntoDrawingArea, SVGBackend, TRANSPARENT};
use sparkwhy_report::{Unit, human};

use crate::inert;

pub(super) const FULL_WIDTH: u32 = 1100;
const LEFT: u32 = 66;
const BOTTOM: u32 = 22;

/// From zero.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    most: f64,
    /// Ticks fall on round numbers of this.
    step: f64,
    suffix: &'static str,
    has_ticks: bool,
    is_whole: bool,
}

pub(super) struct Chart {
    size: (u32, u32),
    frame: Html,
    scales: Cartesian2d<RangedCoordf64, RangedCoordf64>,
    axes: (Axis, Axis),
}

impl Axis {
    pub fn of(most: f64, unit: Unit) -> Self {
        let steps: &[(f64, &str)] = match unit {
            Unit::Ms => &[(1.0, " ms"), (1e3, "s"), (6e4, "m"), (3.6e6, "h")],
            Unit::Bytes => &[
                (1.0, " B"),
                (1024.0, " KiB"),
                (1_048_576.0, " MiB"),
                (1_073_741_824.0, " GiB"),
                (1_099_511_627_776.0, " TiB"),
            ],
            Unit::Ratio => &[(0.01, "%")],
            _ => &[(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "G")],
        };
        let most = if most > 0.0 { most } else { steps[0].0 };
        let (step, suffix) =
            *steps.iter().rfind(|(step, _)| most >= 2.0 * step).unwrap_or(&steps[0]);
        Self { most, step, suffix, has_ticks: true, is_whole: step == 1.0 }
    }

    /// With room past the largest mark.
    pub fn past(most: f64, unit: Unit) -> Self {
        Self::of(most * 1.08, unit)
    }

    pub fn lanes(count: usize) -> Self {
        Self::unlabelled(count as f64)
    }

    /// For an axis that is labelled by its marks.
    pub fn unlabelled(most: f64) -> Self {
        Self { has_ticks: false, ..Self::of(most, Unit::Count) }
    }

    fn label(&self, tick: f64) -> String {
        match tick {
            0.0 => "0".into(),
            _ if self.is_whole && tick.fract().abs() > 1e-6 => String::new(),
            _ => format!("{}{}", (tick * 100.0).round() / 100.0, self.suffix),
        }
    }
}

impl Chart {
    pub fn new(size: (u32, u32), x: Axis, y: Axis) -> Self {
        let mut svg = String::new();
        let scales = {
            let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            let mut chart = ChartBuilder::on(&area)
                .margin_top(8)
                .margin_right(22)
                .x_label_area_size(BOTTOM)
                .y_label_area_size(LEFT)
                .build_cartesian_2d(0.0..x.most / x.step, 0.0..y.most / y.step)
                .expect("it is drawn in memory");
            chart
                .configure_mesh()
                .x_labels(if x.has_ticks { (size.0 / 70) as usize } else { 0 })
                .y_labels(if y.has_ticks { (size.1 / 30).max(4) as usize } else { 0 })
                .x_label_formatter(&|tick| x.label(*tick))
                .y_label_formatter(&|tick| y.label(*tick))
                .max_light_lines(0)
                .light_line_style(TRANSPARENT)
                .draw()
                .expect("it is drawn in memory");
            chart.as_coord_spec().clone()
        };
        let frame = svg
            .split_once('>')
            .map_or("", |(_, inner)| inner)
            .trim_end()
            .trim_end_matches("</svg>")
            .to_owned();
        Self { size, frame: Html::from_already_escaped(frame), scales, axes: (x, y) }
    }

    pub fn at(&self, x: f64, y: f64) -> (i32, i32) {
        let scaled = |value: f64, axis: &Axis| value.clamp(0.0, axis.most) / axis.step;
        self.scales.translate(&(scaled(x, &self.axes.0), scaled(y, &self.axes.1)))
    }

    /// The data of a path through the points.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        self.path(points, |is_first| if is_first { "M" } else { "L" }, "")
    }

    /// The data of a path that repeats a mark, given relative to its centre.
    pub fn marks(&self, points: impl IntoIterator<Item = (f64, f64)>, mark: &str) -> String {
        self.path(points, |_| "M", mark)
    }

    fn path(
        &self,
        points: impl IntoIterator<Item = (f64, f64)>,
        command: fn(bool) -> &'static str,
        mark: &str,
    ) -> String {
        let mut data = String::new();
        for (x, y) in points.into_iter().map(|(x, y)| self.at(x, y)) {
            let command = command(data.is_empty());
            _ = write!(data, "{command}{x} {y}{mark}");
        }
        data
    }

    /// The area under levels that each last for an equal slice of the axis.
    pub fn steps(&self, levels: impl ExactSizeIterator<Item = f64>) -> String {
        let width = self.axes.0.most / levels.len().max(1) as f64;
        let corners = levels
            .enumerate()
            .flat_map(|(slice, level)| [slice, slice + 1].map(|edge| (edge as f64 * width, level)));
        self.line([(0.0, 0.0)].into_iter().chain(corners).chain([(self.axes.0.most, 0.0)]))
    }

    pub fn showing(&self, description: &str, marks: Html) -> Html {
        html! {
            svg.chart viewBox={ "0 0 " (self.size.0) " " (self.size.1) } role="group" aria-label=(inert(description)) {
                g.frame aria-hidden="true" { (self.frame) }
                (marks)
            }
        }
    }
}

/// Each entry's class gives its colour.
pub(super) fn legend<C: AsRef<str>, T: AsRef<str>>(
    entries: impl IntoIterator<Item = (C, T)>,
) -> Html {
    html! { ul.legend { @for (class, text) in entries { li { i.(class.as_ref()) {} (human::excerpt(&inert(text.as_ref()), 90)) } } } }
}

pub(super) fn series_class(place: usize) -> String {
    format!("s{}", place % 6)
}
