//! Places a plan's operators, for a page and for a PDF. A plan too large to read is cut into sheets.

use std::collections::VecDeque;

use rust_sugiyama::configure::Config;
use sparkwhy_report::{DrawnOperator, PlanDrawing, human};

use crate::inert;

pub(crate) const BOX_WIDTH: f32 = 316.0;
pub(crate) const LINE_HEIGHT: f32 = 15.0;
pub(crate) const PADDING: f32 = 8.0;
/// Of a monospaced font, so that a line of [`COLUMNS`] characters fits a box.
pub(crate) const FONT_SIZE: f32 = 11.0;
const COLUMNS: usize = 45;
const GAP: f32 = 20.0;

#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// Boxes side by side, two at least.
    pub across: usize,
    pub down: usize,
    pub argument_lines: usize,
}

/// Rows flow from the top to the bottom.
pub(crate) struct Sheet<'a> {
    pub boxes: Vec<Placed<'a>>,
    pub width: f32,
    pub height: f32,
    pub box_height: f32,
}

pub(crate) struct Placed<'a> {
    pub x: f32,
    pub y: f32,
    /// The box that takes its rows.
    pub consumer: Option<usize>,
    /// `None` stands for another sheet.
    pub operator: Option<&'a DrawnOperator>,
    pub title: String,
    pub arguments: Vec<String>,
    pub numbers: String,
    /// Its time beside the plan's costliest operator's.
    pub heat: f32,
    level: usize,
}

struct Cutter<'a> {
    operators: &'a [DrawnOperator],
    inputs: Vec<Vec<usize>>,
    room: Room,
    most_ms: i64,
    /// For each sheet to come: its operator, and how many of its inputs earlier sheets have.
    waiting: VecDeque<(usize, usize)>,
    sheets_named: usize,
    boxes: Vec<Placed<'a>>,
}

pub(crate) fn sheets(plan: &PlanDrawing, room: Room) -> Vec<Sheet<'_>> {
    let operators = &plan.operators;
    let (mut inputs, mut waiting) = (vec![Vec::new(); operators.len()], VecDeque::new());
    for (place, operator) in operators.iter().enumerate() {
        match operator.parent {
            Some(parent) => inputs[parent].push(place),
            None => waiting.push_back((place, 0)),
        }
    }
    let most_ms = operators.iter().filter_map(|operator| operator.ms).max().unwrap_or(0).max(1);
    let mut cutter = Cutter {
        operators,
        inputs,
        room,
        most_ms,
        sheets_named: waiting.len(),
        waiting,
        boxes: Vec::new(),
    };
    let mut sheets = Vec::new();
    while let Some((root, done)) = cutter.waiting.pop_front() {
        cutter.take(root, done, None, room.across);
        sheets.push(arranged(std::mem::take(&mut cutter.boxes), room));
    }
    sheets
}

impl<'a> Cutter<'a> {
    /// Puts an operator on the sheet with as much of its input as fits, and returns the width used.
    fn take(&mut self, place: usize, done: usize, consumer: Option<usize>, across: usize) -> usize {
        let level = consumer.map_or(0, |consumer| self.boxes[consumer].level + 1);
        let left = self.inputs[place].len() - done;
        let has_no_room =
            left > 0 && level + 1 == self.room.down || left > across && across < self.room.across;
        if has_no_room {
            self.postpone(place, 0, consumer, level);
            return 1;
        }
        let own = Some(self.boxes.len());
        self.boxes.push(self.drawn(&self.operators[place], consumer, level));
        let (taken, slots) = if left > across { (across - 1, across) } else { (left, left) };
        let mut used = slots.max(1);
        for input in done..done + taken {
            used += self.take(self.inputs[place][input], 0, own, 1 + across - used) - 1;
        }
        if taken < left {
            self.postpone(place, done + taken, own, level + 1);
        }
        used
    }

    fn postpone(&mut self, place: usize, done: usize, consumer: Option<usize>, level: usize) {
        self.waiting.push_back((place, done));
        self.sheets_named += 1;
        let name = &self.operators[place].name;
        self.boxes.push(Placed {
            x: 0.0,
            y: 0.0,
            consumer,
            operator: None,
            title: format!("See part {}", self.sheets_named),
            arguments: vec![line(&if done > 0 {
                format!("more inputs of {name}")
            } else {
                name.clone()
            })],
            numbers: String::new(),
            heat: 0.0,
            level,
        });
    }

    fn drawn(
        &self,
        operator: &'a DrawnOperator,
        consumer: Option<usize>,
        level: usize,
    ) -> Placed<'a> {
        let timed = |ms| {
            format!("{}{}", human::duration(ms), if operator.is_fused { " fused" } else { "" })
        };
        let numbers = [
            operator.rows.map(|rows| human::counted(rows, "row")),
            operator.ms.filter(|ms| *ms > 0).map(timed),
            (operator.spill > 0).then(|| format!("spill {}", human::bytes(operator.spill))),
        ];
        let note = operator
            .blamed_for
            .map(|cause| cause.to_string())
            .or(operator.stage.map(|id| format!("stage {id}")))
            .unwrap_or_default();
        let name = human::excerpt(&inert(&operator.name), COLUMNS - 1 - note.len());
        let mut arguments: Vec<_> = textwrap::wrap(&inert(&operator.arguments), COLUMNS)
            .into_iter()
            .map(String::from)
            .collect();
        let rest = arguments.split_off(arguments.len().min(self.room.argument_lines - 1));
        arguments.extend(Some(line(&rest.join(" "))).filter(|rest| !rest.is_empty()));
        Placed {
            x: 0.0,
            y: 0.0,
            consumer,
            operator: Some(operator),
            title: format!("{name:0$}{note}", COLUMNS - note.len()),
            arguments,
            numbers: line(&numbers.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
            heat: operator.ms.unwrap_or(0).max(0) as f32 / self.most_ms as f32,
            level,
        }
    }
}

fn line(text: &str) -> String {
    human::excerpt(&inert(text), COLUMNS)
}

fn arranged(mut boxes: Vec<Placed<'_>>, room: Room) -> Sheet<'_> {
    let box_height = (room.argument_lines + 2) as f32 * LINE_HEIGHT + 2.0 * PADDING;
    let vertices: Vec<_> = (0..boxes.len() as u32)
        .map(|place| (place, (BOX_WIDTH.into(), box_height.into())))
        .collect();
    // The layout visits edges last to first, and a join's left input belongs on the left.
    let edges: Vec<_> = boxes
        .iter()
        .zip(0..)
        .filter_map(|(one, place)| Some((one.consumer? as u32, place)))
        .collect();
    let edges: Vec<_> = edges.into_iter().rev().collect();
    let config = Config { vertex_spacing: GAP.into(), transpose: false, ..Config::default() };
    for (places, ..) in rust_sugiyama::from_vertices_and_edges(&vertices, &edges, &config) {
        places.into_iter().for_each(|(place, (x, _))| boxes[place].x = (x as f32).round());
    }
    let top = boxes.iter().map(|one| one.level).max().unwrap_or(0);
    boxes.iter_mut().for_each(|one| one.y = (top - one.level) as f32 * (box_height + GAP));
    Sheet {
        width: boxes.iter().map(|one| one.x).fold(0.0, f32::max) + BOX_WIDTH,
        height: top as f32 * (box_height + GAP) + box_height,
        box_height,
        boxes,
    }
}

impl Sheet<'_> {
    /// Each as a line that goes down, across and down again.
    pub fn edges(&self) -> impl Iterator<Item = [(f32, f32); 4]> {
        self.boxes.iter().filter_map(|from| {
            let to = &self.boxes[from.consumer?];
            let (start, end, bend) =
                (from.x + BOX_WIDTH / 2.0, to.x + BOX_WIDTH / 2.0, to.y - GAP / 2.0);
            Some([(start, from.y + self.box_height), (start, bend), (end, bend), (end, to.y)])
        })
    }
}

pub(crate) fn heading(plan: &PlanDrawing) -> String {
    let took = plan.duration.map(|ms| format!(", {}", human::duration(ms))).unwrap_or_default();
    inert(&format!("Query {}{took}: {}", plan.query, plan.description))
}

pub(crate) const LEGEND: &str = "Rows flow downwards. Times are summed over tasks; a fused time covers the generated code above it too.";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_is_drawn_in_order_and_none_covers_another() {
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut open = Vec::new();
            let operator = |place: usize| {
                open.truncate(if rng.u8(..3) == 0 {
                    rng.usize(1..=open.len().max(1))
                } else {
                    open.len()
                });
                let parent = open.last().copied();
                open.push(place);
                DrawnOperator {
                    parent,
                    name: place.to_string(),
                    arguments: String::new(),
                    rows: None,
                    ms: None,
                    is_fused: false,
                    spill: 0,
                    stage: None,
                    blamed_for: None,
                }
            };
            let operators: Vec<_> = (0..1 + seed as usize * 3).map(operator).collect();
            let plan =
                PlanDrawing { query: 0, description: String::new(), duration: None, operators };
            let mut drawn = std::collections::BTreeSet::new();
            for sheet in sheets(&plan, Room { across: 3, down: 6, argument_lines: 1 }) {
                drawn.extend(sheet.boxes.iter().filter_map(|one| Some(&one.operator?.name)));
                for (place, one) in sheet.boxes.iter().enumerate() {
                    let beside = sheet.boxes[place + 1..].iter().filter(|other| other.y == one.y);
                    beside.for_each(|later| assert!(later.x >= one.x + BOX_WIDTH, "seed {seed}"));
                }
            }
            assert_eq!(drawn.len(), plan.operators.len(), "seed {seed}");
        }
    }
}
