use sparkwhy_model::Metric;
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};
use sparkwhy_simulate::Edit;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts};
use crate::rules::{Check, Depth, Rule};

const FEWEST_ROWS: i64 = 10_000;
const COSTLY_MICROS: f64 = 10.0;
const WIDE_FRAME: i64 = 100;
const LEFT: f64 = 0.2;

pub(crate) const RULE: Rule = Rule {
    id: "unbounded-window",
    causes: &[Cause::UnboundedWindow],
    explanation: &[
        "A window has no partition key, so one task takes every row; or its frame runs to the end of \
         the group or slides over 100 rows or more, and Spark aggregates it anew for each row, at \
         10 µs or more.",
        "The replay spreads half of the first kind over the slots, since its sort goes, and leaves a fifth of the second.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let operators = stage.operators();
    let rows =
        Some(stage.stage.totals[Metric::ShuffleReadRecords]).filter(|rows| *rows >= FEWEST_ROWS)?;
    let symptom = if stage.stage.spilled_tasks > 0 { Symptom::Spill } else { Symptom::Slow };
    let micros = stage.micros_each(Activity::Compute, rows);
    let draft = if let Some(window) = operators
        .nodes()
        .find(|node| node.is(&["Window"]) && recomputes_its_frame(&node.description))
        .filter(|_| micros >= COSTLY_MICROS)
    {
        let summary = format!(
            "A window aggregates its whole frame anew for each of {}, at {micros:.0} µs a row.",
            human::counted(rows, "row")
        );
        Draft::new(Cause::UnboundedWindow, symptom, Confidence::High, summary)
            .at(window)
            .advising(["Order the window the other way and let the frame run from unboundedPreceding to the current row, which Spark keeps as a running total. A sliding sum is the difference of two such totals."])
            .cured_as(stage.scaled(LEFT))
    } else {
        let window = operators.keyless_window()?;
        let summary = format!(
            "A window has no partition key, so one task sorts and holds all {} while {} wait.",
            human::counted(rows, "row"),
            human::counted(stage.slots() - 1, "slot")
        );
        Draft::new(Cause::UnboundedWindow, symptom, Confidence::High, summary)
            .at(window)
            .advising(["Add partitionBy to the window. For a grand total, aggregate and join back; for row numbers, use zipWithIndex or monotonically_increasing_id. More partitions cannot help."])
            .cured_as(stage.edited(Edit::Even { tasks: stage.slots(), work: stage.stage.task_duration / 2 }))
    };
    Some(draft.showing([stage.evidence("rows in the window", rows, Unit::Count)]).in_stage(stage))
}

/// Only a frame that starts at the group's beginning is updated row by row.
fn recomputes_its_frame(window: &str) -> bool {
    let mut frames = window.split("specifiedwindowframe(").skip(1);
    frames.any(|frame| {
        let mut parts = frame.split(", ").map(|part| part.split([')', '$']).next().unwrap_or(part));
        let offset =
            |bound: &str| if bound == "currentrow" { Some(0) } else { bound.parse::<i64>().ok() };
        match [parts.next(), parts.next(), parts.next()] {
            [_, Some("unboundedpreceding"), _] => false,
            [_, _, Some("unboundedfollowing")] => true,
            [Some("RowFrame"), Some(start), Some(end)] => offset(end)
                .zip(offset(start))
                .is_some_and(|(end, start)| end.saturating_sub(start) >= WIDE_FRAME),
            // A range does not say how many rows it spans.
            [_, start, end] => start != end,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::recomputes_its_frame;

    #[test]
    fn only_wide_frames_that_move_their_start_are_recomputed() {
        for (frame, expected) in [
            ("RowFrame, currentrow$(), unboundedfollowing$()", true),
            ("RowFrame, -500, currentrow$()", true),
            ("RangeFrame, -86400, currentrow$()", true),
            ("RowFrame, unboundedpreceding$(), unboundedfollowing$()", false),
            ("RowFrame, -6, currentrow$()", false),
            ("RowFrame, -365, -365", false),
        ] {
            let window = format!(
                "Window [sum(x#1) windowspecdefinition(k#2, specifiedwindowframe({frame})) AS s#3], [k#2]"
            );
            assert_eq!(recomputes_its_frame(&window), expected, "{frame}");
        }
    }
}
