use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Severity, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, Node, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

const GROWTH: f64 = 20.0;
const FEWEST_ROWS: i64 = 1_000_000;
const GROWTH_IN_VAIN: f64 = 3.0;
const MOST_KEPT: f64 = 0.05;
const LEFT: f64 = 0.2;

pub(crate) const RULE: Rule = Rule {
    id: "row-explosion",
    causes: &[Cause::RowExplosion],
    explanation: &[
        "An explode or a join puts out at least 20 times the rows that it takes in, and a million \
         or more.",
        "For a join, the larger input counts. A nested-loop join counts the pairs that it tries. \
         Three times is enough where that makes ten million rows, of which later operators of the \
         stage keep a twentieth or less. The stages that take the multiplied rows belong to the \
         same finding. An explode whose rows are the job's output is information.",
        "The replay leaves a fifth of the time. Whether the job needs those rows, only its owner \
         knows.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let multipliers =
        stage.operators().nodes().filter(|node| node.is(&["Generate", "Join", "CartesianProduct"]));
    let (node, rows_in, rows_out) =
        multipliers.filter_map(growth).max_by_key(|(.., rows_out)| *rows_out)?;
    let factor = ratio(rows_out, rows_in);
    let tries_pairs = node.is(&["NestedLoop", "Cartesian"]);
    let (what, cure) = match () {
        () if node.is(&["Generate"]) => (
            "explode turns",
            "Filter or aggregate the arrays before exploding them (filter, aggregate and transform work on arrays), or explode after the join rather than before.",
        ),
        () if tries_pairs => (
            "A join with no equal keys pairs",
            "Give the join a condition of equality, such as a bucket of the range that it compares, so that only rows in the same bucket meet.",
        ),
        () => (
            "A many-to-many join turns",
            "Make one side unique on the key first, by aggregating it or dropping duplicates, or add the missing column to the join's key.",
        ),
    };
    let summary = format!(
        "{what} {} into {}, {} as many.",
        human::counted(rows_in, "row"),
        human::count(rows_out),
        human::times(factor)
    );
    let mut draft = Draft::new(
        Cause::RowExplosion,
        if stage.stage.spilled_tasks > 0 { Symptom::Spill } else { Symptom::Slow },
        if factor >= 5.0 * GROWTH { Confidence::High } else { Confidence::Medium },
        summary,
    )
    .showing([
        stage.evidence("rows in", rows_in, Unit::Count),
        stage.evidence("rows out", rows_out, Unit::Count),
    ])
    .at(node)
    .advising([cure])
    .cured_as(stage.scaled(LEFT));
    if node.is(&["Generate"]) && stage.stage.totals[Metric::OutputRecords] >= rows_out / 2 {
        draft = draft.at_most(Severity::Info);
    }
    let next = stage
        .operators()
        .output_exchange()
        .filter(|_| stage.stage.totals[Metric::ShuffleWriteRecords] / 2 > rows_in)
        .and_then(|exchange| exchange.reporter("records read"));
    if let Some(next) = facts.about(next) {
        draft = draft.cured_as(next.scaled(LEFT));
    }
    Some(draft.in_stage(stage))
}

fn growth(node: Node) -> Option<(Node, i64, i64)> {
    let inputs: Vec<_> = node.children().map(Node::rows).collect::<Option<_>>()?;
    let pairs =
        node.is(&["NestedLoop"]).then(|| inputs.iter().copied().fold(1, i64::saturating_mul));
    let (rows_in, rows_out) = (inputs.into_iter().max()?, pairs.or_else(|| node.rows())?);
    let factor = ratio(rows_out, rows_in);
    let is_in_vain = || {
        let dropping = node.above().take_while(|above| above.is(&["Project", "Filter", "Join"]));
        dropping.filter_map(Node::rows).any(|kept| ratio(kept, rows_out) <= MOST_KEPT)
    };
    (rows_out >= FEWEST_ROWS && factor >= GROWTH
        || rows_out >= 10 * FEWEST_ROWS && factor >= GROWTH_IN_VAIN && is_in_vain())
    .then_some((node, rows_in, rows_out))
}
