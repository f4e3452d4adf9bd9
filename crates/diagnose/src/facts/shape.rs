//! What a stage or a query does, in words that hold no id, path or literal and so stay the same
//! between runs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use sparkwhy_model::{PlanNode, SqlExecution};
use sparkwhy_report::human;

use super::StageFacts;
use super::node::{closing_bracket, is_wrapper};

/// The optimizer adds and drops these freely.
const MINOR: &[&str] = &["Project", "Filter", "Sort", "WriteFiles"];
const MINOR_FUNCTIONS: &[&str] = &[
    "Some",
    "invoke",
    "cast",
    "isnotnull",
    "knownnotnull",
    "might_contain",
    "dynamicpruningexpression",
];
const COLUMNS_NAMED: usize = 4;
const LONGEST_SHAPE: usize = 240;
const CALL: &str = "call of ";

static COLUMN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([^\s,(\[#)]+)#[0-9]").expect("tests compile it"));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[(\[ ]([a-zA-Z_][a-zA-Z0-9_]*)\([^)]").expect("tests compile it")
});

impl StageFacts<'_> {
    /// From its input to its output.
    pub fn shape(&self) -> String {
        let operators = self.operators();
        let inputs = operators.input_exchanges().filter(|exchange| exchange.is_shuffle()).take(1);
        let own = operators.nodes().rev().filter(|node| is_notable(node));
        let nodes = inputs.chain(own).chain(operators.output_exchange());
        let mut steps: Vec<_> = nodes
            .map(|node| if node.is(&["Exchange"]) { described(&node) } else { plain(&node.name) })
            .collect();
        if steps.is_empty() {
            let mut rdds: Vec<_> = self.stage.rdds.iter().collect();
            rdds.sort_by_key(|rdd| rdd.id);
            // A cached RDD's name is the user's, or the text of a plan.
            steps.extend(
                rdds.iter()
                    .map(|rdd| plain(&rdd.operation))
                    .filter(|name| !name.is_empty() && name != "WholeStageCodegen"),
            );
            let action =
                self.stage.name.split(" at ").next().filter(|_| self.stage.name.contains(" at "));
            steps.extend(action.filter(|_| self.stage.sql_execution.is_none()).map(plain));
        }
        steps.dedup();
        human::excerpt(&steps.join(" > "), LONGEST_SHAPE)
    }
}

/// What it reads and what it does with the result, which a change of plan leaves as they are.
pub(crate) fn query_shape(sql: &SqlExecution) -> String {
    let nodes = &sql.plan.nodes;
    let is_leaf =
        |place: &usize| nodes.get(place + 1).is_none_or(|next| next.depth <= nodes[*place].depth);
    let mut leaves: Vec<_> =
        (0..nodes.len()).filter(is_leaf).map(|place| with_columns(&nodes[place])).collect();
    leaves.sort_unstable();
    leaves.dedup();
    let is_command = |node: &&PlanNode| {
        ["Execute", "Overwrite", "Append", "WriteTo"].iter().any(|word| node.name.starts_with(word))
    };
    let command =
        nodes.iter().take(3).find(is_command).map_or("result".into(), |node| plain(&node.name));
    human::excerpt(&format!("{command} of {}", leaves.join(", ")), LONGEST_SHAPE)
}

/// How often the plan has each operator and each function that bears on its speed.
pub(crate) fn query_operators(sql: &SqlExecution) -> BTreeMap<String, f64> {
    let mut counts = BTreeMap::new();
    let mut count = |label| *counts.entry(label).or_default() += 1.0;
    for node in &sql.plan.nodes {
        if is_notable(node) {
            count(described(node));
        }
        if ["Project", "Filter", "Aggregate", "Generate", "EvalPython"]
            .iter()
            .any(|word| node.name.contains(word))
        {
            let called = FUNCTION
                .find_iter(&node.description)
                .filter_map(|call| call.as_str()[1..].split('(').next());
            let called = called
                .filter(|name| !MINOR_FUNCTIONS.contains(name) && !name.starts_with("partial_"));
            called.for_each(|name| count(format!("{CALL}{name}")));
        }
    }
    counts
}

pub(crate) fn is_call(operator: &str) -> bool {
    operator.starts_with(CALL)
}

fn is_notable(node: &PlanNode) -> bool {
    !is_wrapper(node) && !MINOR.contains(&node.name.as_str())
}

fn described(node: &PlanNode) -> String {
    // Spark pushes a test for nulls down even where the filter itself stays behind.
    let has = |label: &str| {
        let list = node.description.split_once(label).and_then(|(_, rest)| rest.split(']').next());
        list.is_some_and(|list| {
            list.split(", ").any(|filter| {
                filter.contains('(') && !filter.to_lowercase().starts_with("isnotnull")
            })
        })
    };
    match () {
        () if node.name.contains("BroadcastHash") && node.description.contains("BuildLeft") => {
            format!("{} of its left side", with_columns(node))
        }
        () if node.name.contains("skew=true") => format!("{} splitting skew", with_columns(node)),
        () if node.name.contains("Join")
            || node.name.contains("Exchange") && !node.name.contains("Broadcast") =>
        {
            with_columns(node)
        }
        () if has("PartitionFilters: [") => format!("{} with partition filters", plain(&node.name)),
        () if has("PushedFilters: [") => format!("{} with pushed filters", plain(&node.name)),
        () => plain(&node.name),
    }
}

/// With the columns in its first brackets: a join's or a shuffle's keys, or what a scan reads.
fn with_columns(node: &PlanNode) -> String {
    let arguments = node.description.strip_prefix(&node.name).unwrap_or(&node.description);
    let list = arguments
        .split_once(['[', '('])
        .map_or("", |(_, rest)| &rest[..closing_bracket(rest).unwrap_or(rest.len())]);
    let columns = COLUMN.captures_iter(list).filter_map(|found| Some(found.get(1)?.as_str()));
    match columns.take(COLUMNS_NAMED).collect::<Vec<_>>().join(", ") {
        columns if columns.is_empty() => plain(&node.name),
        columns => format!("{}({columns})", plain(&node.name)),
    }
}

/// A scan's name goes on to its table, which may carry a date, or to a path or a query.
fn plain(name: &str) -> String {
    let name =
        name.trim_start_matches("Execute ").split(['(', '[', '@', '\n']).next().unwrap_or_default();
    let words = name.split_whitespace().filter(|word| !word.contains('/')).take(3);
    words.collect::<Vec<_>>().join(" ").replace(|c: char| c.is_ascii_digit(), "")
}
