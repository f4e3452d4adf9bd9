//! One operator of a query's plan, with its neighbours and its metrics.

use std::ops::Deref;

use sparkwhy_model::{PlanNode, Stage};
use sparkwhy_report::human;

use super::plans::PlanIndex;

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) plan: &'a PlanIndex<'a>,
    /// The stage from which it is seen, whose own figures come first.
    pub(super) stage: &'a Stage,
    pub place: usize,
}

/// Nodes that do no work on rows.
const WRAPPERS: &[&str] = &[
    "WholeStageCodegen",
    "InputAdapter",
    "QueryStage",
    "ShuffleRead",
    "CustomShuffleReader",
    "ColumnarToRow",
    "RowToColumnar",
    "InputIterator",
    "CoalesceBatches",
    "ShuffleCoalesce",
    "ResizeBatches",
    "AdaptiveSparkPlan",
    "PhotonAdapter",
    "PhotonShuffleMapStage",
    "PhotonResultStage",
];
/// Spark's names for a count of rows, then vendors'.
pub(crate) const ROW_COUNTS: &[&str] = &[
    "number of output rows",
    "shuffle records written",
    "output rows",
    "rows output",
    "num output rows",
];

/// On a text as short as a name, `str::contains` compares at every place, which is slower.
pub(super) fn holds_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| memchr::memmem::find(name.as_bytes(), word.as_bytes()).is_some())
}

impl Deref for Node<'_> {
    type Target = PlanNode;

    fn deref(&self) -> &PlanNode {
        &self.plan.sql.plan.nodes[self.place]
    }
}

impl<'a> Node<'a> {
    /// Matching on words covers vendors' names such as `PhotonShuffledHashJoin` and `GpuWindow`.
    pub fn is(&self, words: &[&str]) -> bool {
        holds_any(&self.name, words)
    }

    pub fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.description.contains(word))
    }

    pub fn is_wrapper(&self) -> bool {
        is_wrapper(self)
    }

    pub fn is_shuffle(&self) -> bool {
        self.is(&["Exchange"]) && !self.is(&["Broadcast"])
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.plan
            .children(self.place)
            .map(move |place| Self { place, ..self })
            .filter(|child| !child.name.starts_with("Subquery"))
    }

    /// The operators above it, nearest first, without wrappers.
    pub fn above(self) -> impl Iterator<Item = Self> {
        let parent = |node: &Self| Some(Self { place: node.plan.parent(node.place)?, ..*node });
        std::iter::successors(parent(&self), parent).filter(|node| !node.is_wrapper())
    }

    /// Itself and the chain of first inputs below it, without wrappers.
    pub fn downwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.children().next())
            .filter(|node| !node.is_wrapper())
    }

    pub fn metric(&self, name: &str) -> Option<i64> {
        let id = self.metrics.iter().find(|metric| metric.name == name)?.accumulator;
        let of_stage = |stage: &Stage| Some(stage.sql_totals.get(&id)?.sum);
        let of_driver = || {
            Some(
                self.plan.sql.driver_metrics.get(&id)?.iter().copied().fold(0, i64::saturating_add),
            )
        };
        let elsewhere = || self.reporter(name).and_then(of_stage);
        of_stage(self.stage).or_else(of_driver).or_else(elsewhere)
    }

    /// The first stage of the query whose tasks reported the metric.
    pub fn reporter(&self, name: &str) -> Option<&'a Stage> {
        let id = self.metrics.iter().find(|metric| metric.name == name)?.accumulator;
        self.plan.reporter(id)
    }

    /// The stage that wrote this shuffle.
    pub fn writer(&self) -> Option<&'a Stage> {
        self.reporter("shuffle bytes written")
    }

    /// The shuffle that it reads with nothing but a sort in between.
    pub fn shuffle_below(self) -> Option<Self> {
        self.downwards()
            .find(|node| !node.is(&["Sort"]) || node.is(&["Join", "Aggregate"]))
            .filter(Self::is_shuffle)
    }

    /// The rows that it puts out. An operator that does not count them passes on its input's.
    pub fn rows(self) -> Option<i64> {
        let counter = self.downwards().find_map(|node| {
            let name = ROW_COUNTS
                .iter()
                .find(|name| node.metrics.iter().any(|metric| metric.name == **name))?;
            Some((node, name))
        });
        counter.and_then(|(node, name)| node.metric(name))
    }

    /// The bracketed list after `label`, as in `PushedFilters: [...]`.
    pub fn list_after(&self, label: &str) -> Option<String> {
        let (_, rest) = self.description.split_once(label)?;
        Some(without_expression_ids(&rest[..closing_bracket(rest).unwrap_or(rest.len())]))
    }

    /// The value of a writer's option. Users spell its name in any case, so both are in lower case.
    pub fn option(&self, name: &str) -> Option<String> {
        let text = self.description.to_lowercase();
        let value = text.split_once(name)?.1.trim_start_matches([' ', '=', '-', '>']);
        value.split([',', ']', ')']).next().map(str::to_owned)
    }

    pub fn label(&self) -> String {
        label(self)
    }
}

pub(crate) fn is_wrapper(node: &PlanNode) -> bool {
    holds_any(&node.name, WRAPPERS)
}

pub(crate) fn label(node: &PlanNode) -> String {
    let text = if node.description.is_empty() { &node.name } else { &node.description };
    human::excerpt(&without_expression_ids(text), 160)
}

/// Where the bracket that is open at the start of `text` closes.
pub(super) fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.find(|c| {
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
        depth == 0
    })
}

/// `customer_id#8L` becomes `customer_id`.
pub(crate) fn without_expression_ids(text: &str) -> String {
    let mut pieces = text.split('#');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        plain + rest.strip_prefix('L').unwrap_or(rest)
    })
}
