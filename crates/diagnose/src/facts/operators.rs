//! Which SQL operators, or RDD operations, a stage ran.

use sparkwhy_model::{Plan, PlanNode, Run, Stage};

pub(crate) struct Operators<'a> {
    stage: &'a Stage,
    plan: Option<&'a Plan>,
    /// Places in the plan, from the stage's output down to its inputs.
    places: Vec<usize>,
}

impl<'a> Operators<'a> {
    pub(super) fn of(run: &'a Run, stage: &'a Stage) -> Self {
        let plan = run.sql_of(stage).map(|sql| &sql.plan);
        Self { stage, plan, places: plan.map(|plan| places_of(plan, stage)).unwrap_or_default() }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = &'a PlanNode> + '_ {
        self.plan.into_iter().flat_map(|plan| self.places.iter().map(|place| &plan.nodes[*place]))
    }

    /// The lowest operator, nearest the stage's input, whose name holds one of `words`. Matching
    /// on words covers vendors' names such as `PhotonShuffledHashJoin` and `GpuWindow`.
    pub fn find(&self, words: &[&str]) -> Option<&'a PlanNode> {
        self.nodes().rfind(|node| words.iter().any(|word| node.name.contains(word)))
    }

    pub fn shuffle_join(&self) -> Option<&'a PlanNode> {
        self.find(&[
            "SortMergeJoin",
            "ShuffledHashJoin",
            "ShuffledSymmetricHashJoin",
            "ShuffledAsymmetricHashJoin",
        ])
    }

    pub fn has_rdd_operation(&self, names: &[&str]) -> bool {
        self.stage.rdds.iter().any(|rdd| {
            names.iter().any(|name| rdd.operation.starts_with(name) || rdd.name == *name)
        })
    }

    /// By the plan or, where that cannot be tied to the stage, by its RDDs.
    pub fn includes(&self, words: &[&str]) -> bool {
        let names = self.stage.rdds.iter().flat_map(|rdd| [&rdd.operation, &rdd.name]);
        self.find(words).is_some()
            || names.into_iter().any(|name| words.iter().any(|word| name.contains(word)))
    }

    pub fn feeds_broadcast(&self) -> bool {
        let above = self
            .plan
            .zip(self.places.first())
            .and_then(|(plan, top)| Some(&plan.nodes[plan.parent(*top)?]));
        above.is_some_and(|above| above.name.contains("Broadcast"))
            || self.includes(&["BroadcastExchange"])
    }

    pub fn joins(&self) -> bool {
        self.shuffle_join().is_some()
            || self.has_rdd_operation(&["CoGroupedRDD", "SortMergeJoin", "ShuffledHashJoin"])
    }

    /// The exchanges that the stage reads.
    pub fn input_exchanges(&self) -> impl Iterator<Item = &'a PlanNode> + '_ {
        let children = |plan: &'a Plan| {
            self.places.iter().flat_map(move |place| plan.children(*place).map(|(_, child)| child))
        };
        self.plan.into_iter().flat_map(children).filter(|node| is_exchange(node))
    }

    /// The columns by which its input was partitioned, or nothing.
    pub fn keys(&self) -> String {
        let keys = self.input_exchanges().find_map(|exchange| {
            let (_, arguments) = exchange.description.split_once("partitioning(")?;
            Some(without_expression_ids(
                arguments[..closing_bracket(arguments)?].rsplit_once(", ")?.0,
            ))
        });
        keys.unwrap_or_default()
    }

    /// Whether an operator above `node` in this stage relies on the partitioning that it gives.
    pub fn partitioning_is_reused_above(&self, node: &PlanNode) -> bool {
        self.nodes().take_while(|above| !std::ptr::eq(*above, node)).any(|above| {
            let finishes_aggregate = above.name.contains("Aggregate")
                && above.description.contains("functions=[")
                && !above.description.contains("partial_")
                && !above.description.contains("functions=[]");
            finishes_aggregate
                || above.name == "Window"
                || ["SortMergeJoin", "ShuffledHashJoin"]
                    .iter()
                    .any(|join| above.name.contains(join))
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
    (0..plan.nodes.len())
        .filter(|place| piece_of[*place].is_some_and(|piece| ran.contains(&piece)))
        .collect()
}

/// Where the bracket that is open at the start of `text` closes.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    })
}

/// `customer_id#8L` becomes `customer_id`.
fn without_expression_ids(text: &str) -> String {
    let mut pieces = text.split('#');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        plain + rest.strip_prefix('L').unwrap_or(rest)
    })
}
