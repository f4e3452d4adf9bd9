//! Plans as trees of the operators that do work, with the one at fault marked.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use sparkwhy_model::{PlanNode, SqlExecution, SqlMetricKind, SqlValue};
use sparkwhy_report::{Cause, DrawnOperator, Finding, PlanDrawing, Report, Severity, human};

use crate::facts::{Facts, ROW_COUNTS, is_wrapper, label, without_expression_ids};

const LONGEST_ARGUMENTS: usize = 300;

/// The queries of findings first, then the longest. Of those with the same operators, one. The
/// first is drawn however large it is.
pub(crate) fn of(
    facts: &Facts,
    report: &Report,
    most: usize,
    most_operators: usize,
) -> Vec<PlanDrawing> {
    let findings = || report.findings.iter().filter(|finding| finding.severity > Severity::Info);
    let of = |sql: &SqlExecution| {
        let id = sql.id;
        findings().filter(move |finding| finding.sql_execution == Some(id))
    };
    let ran = |sql: &&SqlExecution| !sql.stage_ids.is_empty() || of(sql).next().is_some();
    let mut queries: Vec<_> = facts.run.sql.values().filter(ran).collect();
    queries.sort_by_cached_key(|sql| {
        let rank = findings().position(|finding| finding.sql_execution == Some(sql.id));
        (rank.unwrap_or(usize::MAX), Reverse(sql.duration().unwrap_or(i64::MAX)))
    });
    let mut seen = HashSet::default();
    let distinct = queries.into_iter().filter(|sql| {
        let operators = sql
            .plan
            .nodes
            .iter()
            .map(|node| (node.depth, label(node).replace(|c: char| c.is_ascii_digit(), "")));
        !sql.plan.nodes.is_empty()
            && (seen.insert(operators.collect::<Vec<_>>()) || of(sql).next().is_some())
    });
    let mut drawn = 0;
    let drawings = distinct.take(most).map(|sql| drawing(facts, sql, of(sql)));
    drawings
        .take_while(|drawing| {
            let is_first = drawn == 0;
            drawn += drawing.operators.len();
            is_first || drawn <= most_operators
        })
        .collect()
}

fn drawing<'f>(
    facts: &Facts,
    sql: &SqlExecution,
    findings: impl Iterator<Item = &'f Finding>,
) -> PlanDrawing {
    let (values, nodes) = (sql.metric_values(facts.run), &sql.plan.nodes);
    let stages =
        sql.stage_ids.iter().rev().filter_map(|id| facts.about(facts.run.attempts_of(*id).next()));
    let stage_at: HashMap<_, _> = stages
        .flat_map(|stage| {
            let own = stage.operators().nodes().chain(stage.operators().output_exchange());
            own.map(|node| (node.place, stage.stage.key.id))
        })
        .collect();
    let mut blamed = HashMap::<usize, Cause>::default();
    for finding in findings {
        let is_in_its_stage = |place: &usize| {
            finding.stages.iter().any(|stage| stage_at.get(place) == Some(&stage.id))
        };
        let named = (0..nodes.len()).filter(|place| {
            finding.operator.as_ref().is_some_and(|own| *own == label(&nodes[*place]))
        });
        if let Some(place) = named.min_by_key(|place| !is_in_its_stage(place)) {
            blamed.entry(place).or_insert(finding.cause);
        }
    }
    let mut operators = Vec::new();
    // The nodes above: depth, the nearest drawn operator, and the time of generated code that begins there.
    let mut open: Vec<(u32, Option<usize>, Option<i64>)> = Vec::new();
    for (place, node) in nodes.iter().enumerate() {
        open.truncate(open.partition_point(|(depth, ..)| *depth < node.depth));
        let (_, parent, fused) = open.last().copied().unwrap_or_default();
        let time = time(node, &values);
        if is_wrapper(node) && !node.description.contains("skewed") && !blamed.contains_key(&place)
        {
            open.push((
                node.depth,
                parent,
                time.filter(|_| node.name.starts_with("WholeStageCodegen")),
            ));
            continue;
        }
        open.push((node.depth, Some(operators.len()), None));
        let sum = |name: &str| {
            let metric = node.metrics.iter().find(|metric| metric.name == name)?;
            Some(values.get(&metric.accumulator)?.total.sum)
        };
        let text = without_expression_ids(&node.description);
        let arguments =
            text.trim_start_matches("File").strip_prefix(node.name.trim()).unwrap_or(&text);
        operators.push(DrawnOperator {
            parent,
            name: human::excerpt(node.name.trim_start_matches("Execute "), 80),
            arguments: human::excerpt(
                arguments.split(", [plan_id=").next().unwrap_or_default(),
                LONGEST_ARGUMENTS,
            ),
            rows: ROW_COUNTS.iter().find_map(|name| sum(name)),
            ms: time.or(fused),
            // An aggregation is timed while it pulls rows through the generated code below it.
            is_fused: time.is_none() || node.name.contains("Aggregate"),
            spill: sum("spill size").unwrap_or(0),
            stage: stage_at.get(&place).copied(),
            blamed_for: blamed.get(&place).copied(),
        });
    }
    PlanDrawing {
        query: sql.id,
        description: human::excerpt(&sql.description, 200),
        duration: sql.duration(),
        operators,
    }
}

/// An operator's timers overlap, so the largest stands for it.
fn time(node: &PlanNode, values: &HashMap<i64, SqlValue>) -> Option<i64> {
    let timers = node.metrics.iter().filter(|metric| !metric.name.contains("reqs duration"));
    let times = timers.filter_map(|metric| {
        let sum = values.get(&metric.accumulator)?.total.sum;
        match metric.kind {
            SqlMetricKind::Millis => Some(sum),
            SqlMetricKind::Nanos => Some(sum / 1_000_000),
            _ => None,
        }
    });
    times.max()
}
