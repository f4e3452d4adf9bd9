//! Each query's plan as a graph.

use maud::{Html, html};
use sparkwhy_report::{Cause, Detailed, PlanDrawing};

use crate::inert;
use crate::plan_layout::{self, BOX_WIDTH, FONT_SIZE, LINE_HEIGHT, PADDING, Placed, Room, Sheet};

const ROOM: Room = Room { across: 4, down: 30, argument_lines: 1 };
/// A wide graph shrinks this far to fit, and then scrolls.
const LEAST_SCALE: f32 = 0.8;

pub(super) fn of(run: &Detailed) -> Option<Html> {
    (!run.plans.is_empty()).then(|| html! {
        p.faint { (plan_layout::LEGEND) }
        @for (place, plan) in run.plans.iter().enumerate() {
            @let sheets = plan_layout::sheets(plan, ROOM);
            details.query #{ "query-" (plan.query) } open[place == 0] {
                summary { (plan_layout::heading(plan)) }
                @for (sheet, number) in sheets.iter().zip(1..) {
                    @if sheets.len() == 1 { (graph(plan, sheet)) } @else {
                        @let is_blamed = sheet.boxes.iter().any(|one| one.operator.is_some_and(|operator| operator.blamed_for.is_some()));
                        details open[number == 1 || is_blamed] { summary { "Part " (number) " of " (sheets.len()) } (graph(plan, sheet)) }
                    }
                }
            }
        }
    })
}

/// Of the operator that is blamed for the cause, or else of its query.
pub(super) fn anchor(run: &Detailed, query: u64, cause: Cause) -> Option<String> {
    let plan = run.plans.iter().find(|plan| plan.query == query)?;
    let is_marked = plan.operators.iter().any(|operator| operator.blamed_for == Some(cause));
    Some(if is_marked { format!("query-{query}-{cause}") } else { format!("query-{query}") })
}

fn graph(plan: &PlanDrawing, sheet: &Sheet) -> Html {
    let (width, height) = (sheet.width + 4.0, sheet.height + 4.0);
    let edges: String = sheet
        .edges()
        .map(|[a, b, c, d]| format!("M{} {}V{}H{}V{}", a.0, a.1, b.1, c.0, d.1))
        .collect();
    html! {
        div.scroll.graph tabindex="0" {
            svg viewBox={ "-2 -2 " (width) " " (height) } style={ "max-width:" (width) "px;min-width:" ((width * LEAST_SCALE).round()) "px" }
                font-size=(FONT_SIZE) role="group" aria-label={ "Plan of query " (plan.query) } {
                path.edges d=(edges) {}
                @for one in &sheet.boxes { (operator(plan, one, sheet.box_height)) }
            }
        }
    }
}

fn operator(plan: &PlanDrawing, one: &Placed, height: f32) -> Html {
    let cause = one.operator.and_then(|operator| operator.blamed_for);
    let y = |line: usize| PADDING + FONT_SIZE + line as f32 * LINE_HEIGHT;
    html! {
        g.operator.guilty[cause.is_some()].elsewhere[one.operator.is_none()] id=[cause.map(|cause| format!("query-{}-{cause}", plan.query))]
            transform={ "translate(" (one.x) " " (one.y) ")" } {
            @if let Some(operator) = one.operator { title { (inert(&operator.name)) " " (inert(&operator.arguments)) } }
            rect width=(BOX_WIDTH) height=(height) rx="6" {}
            @if one.heat > 0.01 { rect.heat x="4" y=(height - 5.0) width=(((BOX_WIDTH - 8.0) * one.heat).round()) height="3" {} }
            text.strong x=(PADDING) y=(y(0)) { (one.title) }
            @for (text, line) in one.arguments.iter().zip(1..) { text.faint x=(PADDING) y=(y(line)) { (text) } }
            @if !one.numbers.is_empty() { text x=(PADDING) y=(y(ROOM.argument_lines + 1)) { (one.numbers) } }
        }
    }
}
