//! Which SQL operators, or RDD operations, a stage ran.

use sparkwhy_model::{Plan, PlanNode, Run, Stage};

use super::Node;

const PYTHON: &[&str] = &["Python", "Pandas", "InArrow"];

pub(crate) struct Operators<'a> {
    stage: &'a Stage,
    /// From the stage's output down to its inputs.
    nodes: Vec<Node<'a>>,
}

impl<'a> Operators<'a> {
    pub(super) fn of(run: &'a Run, stage: &'a Stage) -> Self {
        let nodes = run.sql_of(stage).into_iter().flat_map(|sql| {
            places_of(&sql.plan, stage).into_iter().map(move |place| Node {
                run,
                sql,
                stage,
                place,
            })
        });
        Self { stage, nodes: nodes.collect() }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + '_ {
        self.nodes.iter().copied()
    }

    /// The lowest operator, nearest the stage's input, whose name holds one of `words`.
    pub fn find(&self, words: &[&str]) -> Option<Node<'a>> {
        self.nodes().rfind(|node| node.is(words))
    }

    pub fn shuffle_join(&self) -> Option<Node<'a>> {
        self.find(&[
            "SortMergeJoin",
            "ShuffledHashJoin",
            "ShuffledSymmetricHashJoin",
            "ShuffledAsymmetricHashJoin",
        ])
    }

    /// Of files or of an outside store, not of a cache or of local rows.
    pub fn scan(&self) -> Option<Node<'a>> {
        self.nodes().rfind(|node| {
            node.is(&["Scan"])
                && !node.is(&["InMemory", "LocalTable", "ExistingRDD", "OneRow"])
                && node.name.trim() != "Scan"
        })
    }

    /// The command that writes files, whose metrics the driver reports.
    pub fn write(&self) -> Option<Node<'a>> {
        let writes = |node: &Node| {
            node.metrics.iter().any(|metric| metric.name == "number of written files")
        };
        self.nodes().find(writes)
    }

    pub fn runs_python(&self) -> bool {
        self.includes(PYTHON)
    }

    pub fn reads_jdbc(&self) -> bool {
        self.includes(&["JDBC", "Jdbc"])
    }

    pub fn has_rdd_operation(&self, names: &[&str]) -> bool {
        self.stage.rdds.iter().any(|rdd| {
            names.iter().any(|name| rdd.operation.starts_with(name) || rdd.name == *name)
        })
    }

    /// By the plan or, where that cannot be tied to the stage, by its RDDs.
    pub fn includes(&self, words: &[&str]) -> bool {
        let names = self.stage.rdds.iter().flat_map(|rdd| [&rdd.operation, &rdd.name]);
        // A cached RDD's name is the text of its whole plan.
        let mut names = names.filter(|name| !name.contains('\n'));
        self.find(words).is_some() || names.any(|name| words.iter().any(|word| name.contains(word)))
    }

    /// The exchange that takes the stage's output.
    pub fn output_exchange(&self) -> Option<Node<'a>> {
        self.nodes.first()?.above().next().filter(|above| is_exchange(above))
    }

    pub fn feeds_broadcast(&self) -> bool {
        self.output_exchange().is_some_and(|above| above.is(&["Broadcast"]))
            || self.includes(&["BroadcastExchange"])
    }

    pub fn joins(&self) -> bool {
        self.shuffle_join().is_some()
            || self.has_rdd_operation(&["CoGroupedRDD", "SortMergeJoin", "ShuffledHashJoin"])
    }

    /// The exchanges that the stage reads.
    pub fn input_exchanges(&self) -> impl Iterator<Item = Node<'a>> + '_ {
        self.nodes().flat_map(Node::children).filter(|node| is_exchange(node))
    }

    /// The columns by which its input was partitioned, or nothing.
    pub fn keys(&self) -> String {
        let keys = self.input_exchanges().find_map(|exchange| {
            Some(exchange.list_after("partitioning(")?.rsplit_once(", ")?.0.to_owned())
        });
        keys.unwrap_or_default()
    }

    /// A window that sends every row to one task.
    pub fn keyless_window(&self) -> Option<Node<'a>> {
        self.find(&["Window"]).filter(|_| {
            self.input_exchanges()
                .any(|exchange| exchange.says(&["SinglePartition", "singlepartition"]))
        })
    }

    /// Whether an operator above `node` in this stage relies on the partitioning that it gives.
    pub fn partitioning_is_reused_above(&self, node: Node) -> bool {
        self.nodes().take_while(|above| above.place != node.place).any(|above| {
            let finishes_aggregate = above.is(&["Aggregate"])
                && above.says(&["functions=["])
                && !above.says(&["partial_", "functions=[]"]);
            finishes_aggregate
                || above.name == "Window"
                || above.is(&["SortMergeJoin", "ShuffledHashJoin"])
        })
    }
}

fn is_exchange(node: &PlanNode) -> bool {
    node.name.contains("Exchange")
}

/// Exchanges cut a plan into the pieces that stages run. A stage ran a piece if it reported one
/// of its metrics, or, when all its tasks died, if its RDDs name the piece's generated code.
fn places_of(plan: &Plan, stage: &Stage) -> Vec<usize> {
    let mut piece_of = Vec::with_capacity(plan.nodes.len());
    let mut open: Vec<(u32, usize)> = Vec::new();
    let mut ran = foldhash::HashSet::default();
    for (place, node) in plan.nodes.iter().enumerate() {
        open.truncate(open.partition_point(|(depth, _)| *depth < node.depth));
        // An exchange has metrics from the stages on both its sides, so it belongs to neither.
        if is_exchange(node) || node.name.starts_with("Subquery") {
            open.push((node.depth, place + 1));
            piece_of.push(None);
            continue;
        }
        let piece = open.last().map_or(0, |(_, piece)| *piece);
        piece_of.push(Some(piece));
        let reported =
            node.metrics.iter().any(|metric| stage.sql_totals.contains_key(&metric.accumulator));
        let named = || {
            node.name.starts_with("WholeStageCodegen (")
                && stage.rdds.iter().any(|rdd| rdd.operation == node.name)
        };
        if reported || stage.sql_totals.is_empty() && named() {
            ran.insert(piece);
        }
    }
    if ran.is_empty() && stage.counts.succeeded == 0 {
        ran.extend(piece_with_its_operations(plan, stage, &piece_of));
    }
    (0..plan.nodes.len())
        .filter(|place| piece_of[*place].is_some_and(|piece| ran.contains(&piece)))
        .collect()
}

/// Without generated code, the only piece that has every operator that the stage's RDDs name.
fn piece_with_its_operations(
    plan: &Plan,
    stage: &Stage,
    piece_of: &[Option<usize>],
) -> Option<usize> {
    let pieces_with = |name: &str| -> foldhash::HashSet<usize> {
        plan.nodes
            .iter()
            .zip(piece_of)
            .filter(|(node, _)| node.name == name)
            .filter_map(|(_, piece)| *piece)
            .collect()
    };
    let candidates = stage
        .rdds
        .iter()
        .map(|rdd| pieces_with(&rdd.operation))
        .filter(|pieces| !pieces.is_empty());
    let common = candidates.reduce(|common, pieces| &common & &pieces)?;
    common.iter().next().copied().filter(|_| common.len() == 1)
}
