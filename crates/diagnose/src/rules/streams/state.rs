use sparkwhy_report::{Cause, Confidence, Severity, Symptom, Unit, human};

use crate::draft::{Draft, Harm};
use crate::facts::{Facts, Trend, ratio};
use crate::rules::{Check, Depth, Rule};

const GROWTH: f64 = 1.5;
const NEARLY_ALL: f64 = 0.8;
const FEWEST_ROWS: i64 = 100_000;

pub(crate) const RULE: Rule = Rule {
    id: "state-growth",
    causes: &[Cause::StateGrowth],
    explanation: &[
        "A stream's state grows in nearly every batch, to half as much again and 100,000 rows or \
         more, and no row is ever removed from it.",
        "State that a watermark bounds also grows until its first window closes, so a stream with \
         a watermark is reported only as information.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    facts.run.streams.values().filter_map(|stream| growth(facts, &Trend::of(stream)?)).collect()
}

fn growth(facts: &Facts, trend: &Trend) -> Option<Draft> {
    let (early, late) = trend.change(|batch| batch.state_rows);
    let rises =
        trend.batches.windows(2).filter(|pair| pair[1].state_rows > pair[0].state_rows).count();
    let (first, last) = (trend.batches.first()?, trend.batches.last()?);
    // Keys that recur fill the state quickly at first, and then ever more slowly.
    let (early_step, late_step) = trend.steps(|batch| batch.state_rows);
    let is_steady = ratio(rises as i64, trend.batches.len() as i64 - 1) >= NEARLY_ALL
        && late_step * 2 >= early_step;
    if !is_steady
        || last.state_rows < FEWEST_ROWS
        || ratio(late, early.max(1)) < GROWTH
        || trend.batches.iter().any(|batch| batch.state_rows_removed > 0)
    {
        return None;
    }
    let summary = format!(
        "{} keeps ever more state: from {} to {} ({}) in {} batches, with none removed.",
        trend.subject(),
        human::counted(first.state_rows, "row"),
        human::count(last.state_rows),
        human::bytes(last.state_bytes),
        trend.batches.len()
    );
    let cure = match last.has_watermark {
        true => {
            "See that the watermark's column is part of the key, and that its delay is no longer than needed."
        }
        false => {
            "Add withWatermark, and make its column part of the key, so that old state can be dropped. For duplicates, use dropDuplicatesWithinWatermark."
        }
    };
    let draft = Draft::new(
        Cause::StateGrowth,
        Symptom::Slow,
        if last.has_watermark { Confidence::Low } else { Confidence::High },
        summary,
    )
    .showing([
        trend.evidence(facts, "state rows", last.state_rows, Unit::Count),
        trend.evidence(facts, "state size", last.state_bytes, Unit::Bytes),
    ])
    .advising([cure]);
    Some(
        Draft { identity: trend.subject(), ..draft }.costing(Harm::Stated(if last.has_watermark {
            Severity::Info
        } else {
            Severity::Warning
        })),
    )
}
