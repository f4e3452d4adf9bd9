use sparkwhy_report::{Operator, QueryPlan, Unit, human};

use super::time;
use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

const DEEPEST_INDENT: usize = 16;
const DESCRIPTION_CHARS: usize = 170;
const METRICS_SHOWN: usize = 6;
/// They mark code generation and adaptive stages, and do no work of their own.
const WRAPPERS: &[&str] = &[
    "InputAdapter",
    "WholeStageCodegen",
    "ShuffleQueryStage",
    "BroadcastQueryStage",
    "ResultQueryStage",
];

/// Lists the queries, and draws the plan of the one that failed or took longest.
pub fn plans(queries: &[QueryPlan]) -> Document {
    let mut document = Document::default();
    if queries.len() > 1 {
        let columns = [
            ("Query", Number),
            ("Status", Word),
            ("Time", Number),
            ("Stages", Number),
            ("Description", Prose),
        ];
        let rows = queries.iter().map(|query| {
            [
                query.id.to_string().into(),
                status(query),
                time(query.duration),
                query.stage_ids.len().to_string().into(),
                Span::from(&query.description),
            ]
        });
        document.push(Block::Table(Table::new(columns, rows)));
        document.push(Block::Paragraph(
            Tone::Faint
                .of("Below is the query that failed or took longest. --sql ID picks another."),
        ));
    }
    match queries.iter().max_by_key(|query| {
        (
            query.status == "FAILED",
            query.status == "RUNNING" && !query.stage_ids.is_empty(),
            query.duration,
        )
    }) {
        Some(query) => draw(query, &mut document),
        None => document.push(Block::Paragraph(
            "The application ran no SQL or DataFrame query, so it has no plan.".into(),
        )),
    }
    document
}

fn status(query: &QueryPlan) -> Span {
    if query.status == "FAILED" { Tone::Bad } else { Tone::Plain }.of(query.status.to_lowercase())
}

fn draw(query: &QueryPlan, document: &mut Document) {
    let description = human::excerpt(&query.description, DESCRIPTION_CHARS);
    document.push(Block::Title(vec![
        Tone::Strong.of(format!("Query {}", query.id)),
        status(query),
        time(query.duration),
        description.into(),
    ]));
    document.push(Block::Section(
        "Failure",
        query.error_message.iter().map(|error| Line::Code(human::excerpt(error, 400))).collect(),
    ));
    let child_counts = child_counts(&query.nodes);
    let mut lines = Vec::new();
    // For each open operator: its depth, the indentation below it, and whether a branch starts there.
    let mut open: Vec<(u32, usize, bool)> = Vec::new();
    for (operator, children) in query.nodes.iter().zip(child_counts) {
        open.truncate(open.partition_point(|(depth, ..)| *depth < operator.depth));
        let (_, level, starts_branch) = open.last().copied().unwrap_or_default();
        if WRAPPERS.iter().any(|wrapper| operator.node_name.starts_with(wrapper)) && children == 1 {
            open.push((operator.depth, level, starts_branch));
            continue;
        }
        // A chain of single children stays in one column; only a fork indents.
        open.push((operator.depth, level + usize::from(children > 1), children > 1));
        let indent = "|  ".repeat(level.min(DEEPEST_INDENT));
        let lead = if starts_branch { format!("{}+- ", &indent[3..]) } else { indent.clone() };
        lines.push((lead, Span::from(human::excerpt(&operator.description, DESCRIPTION_CHARS))));
        lines.extend(numbers(operator).map(|numbers| (indent + "    ", Tone::Faint.of(numbers))));
    }
    document.push(Block::Preformatted(lines));
}

fn child_counts(operators: &[Operator]) -> Vec<usize> {
    let (mut counts, mut open) = (vec![0; operators.len()], Vec::<usize>::new());
    for (place, operator) in operators.iter().enumerate() {
        open.truncate(open.partition_point(|above| operators[*above].depth < operator.depth));
        open.last().into_iter().for_each(|parent| counts[*parent] += 1);
        open.push(place);
    }
    counts
}

/// Rows first, then spill, times and sizes; the JSON has the rest.
fn numbers(operator: &Operator) -> Option<String> {
    let is_rows = |name: &str| name.contains("output rows") || name.contains("records written");
    let mut metrics: Vec<_> = operator
        .metrics
        .iter()
        .filter(|metric| is_rows(&metric.name) || metric.value > 0.0 && metric.unit != Unit::Ratio)
        .collect();
    metrics.sort_by_key(|metric| {
        (!is_rows(&metric.name), !metric.name.contains("spill"), metric.unit == Unit::Count)
    });
    let shown = metrics.iter().take(METRICS_SHOWN).map(|metric| {
        format!(
            "{} {}",
            metric.name.trim_start_matches("number of "),
            human::quantity(metric.value, metric.unit)
        )
    });
    let stages = (!operator.stage_ids.is_empty())
        .then(|| format!("stage {}", human::list(&operator.stage_ids, 4)));
    Some(stages.into_iter().chain(shown).collect::<Vec<_>>().join("; "))
        .filter(|text| !text.is_empty())
}
