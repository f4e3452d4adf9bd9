//! Each query's plan, indexed on first use so that a look-up costs the same in a plan of any size.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use sparkwhy_model::{PlanNode, Run, SqlExecution, Stage};

/// The metrics of an exchange that the stage above it reports, and those that the stage below does.
const READ_METRIC: &str = "records read";
const WRITE_METRIC: &str = "shuffle bytes written";

pub(crate) struct Plans<'a> {
    run: &'a Run,
    indexes: HashMap<u64, OnceLock<PlanIndex<'a>>>,
}

/// Exchanges cut a plan into the pieces that stages run.
type Piece = usize;

pub(super) struct PlanIndex<'a> {
    pub sql: &'a SqlExecution,
    parents: Vec<Option<usize>>,
    /// For each operator, the place after its last descendant.
    ends: Vec<usize>,
    places: HashMap<Piece, Vec<usize>>,
    /// A reused or cached subtree is in the plan once for each use, with the same accumulators.
    by_accumulator: HashMap<i64, Vec<Piece>>,
    by_exchange_accumulator: HashMap<i64, Vec<Piece>>,
    by_name: HashMap<&'a str, HashSet<Piece>>,
    reporters: HashMap<i64, &'a Stage>,
}

impl<'a> Plans<'a> {
    pub fn of(run: &'a Run) -> Self {
        Self { run, indexes: run.sql.keys().map(|id| (*id, OnceLock::new())).collect() }
    }

    pub(super) fn of_stage(&self, stage: &Stage) -> Option<&PlanIndex<'a>> {
        let sql = self.run.sql_of(stage)?;
        Some(self.indexes.get(&sql.id)?.get_or_init(|| PlanIndex::of(self.run, sql)))
    }
}

pub(super) fn is_exchange(node: &PlanNode) -> bool {
    node.name.contains("Exchange")
}

impl<'a> PlanIndex<'a> {
    fn of(run: &'a Run, sql: &'a SqlExecution) -> Self {
        let nodes = &sql.plan.nodes;
        let stages = sql.stage_ids.iter().rev().filter_map(|id| run.attempts_of(*id).next());
        let mut index = Self {
            sql,
            parents: Vec::with_capacity(nodes.len()),
            ends: vec![nodes.len(); nodes.len()],
            places: HashMap::default(),
            by_accumulator: HashMap::default(),
            by_exchange_accumulator: HashMap::default(),
            by_name: HashMap::default(),
            reporters: stages
                .flat_map(|stage| stage.sql_totals.keys().map(move |id| (*id, stage)))
                .collect(),
        };
        // The operators above this one, each with the piece of its children.
        let mut open: Vec<(usize, Piece)> = Vec::new();
        for (place, node) in nodes.iter().enumerate() {
            while let Some((done, _)) = open.pop_if(|(above, _)| nodes[*above].depth >= node.depth)
            {
                index.ends[done] = place;
            }
            index.parents.push(open.last().map(|(parent, _)| *parent));
            let piece = open.last().map_or(0, |(_, piece)| *piece);
            let cuts = is_exchange(node) || node.name.starts_with("Subquery");
            open.push((place, if cuts { place + 1 } else { piece }));
            if !cuts {
                index.places.entry(piece).or_default().push(place);
                index.by_name.entry(&node.name).or_default().insert(piece);
            }
            for metric in &node.metrics {
                let (map, piece) = match metric.name.as_str() {
                    _ if !cuts => (&mut index.by_accumulator, piece),
                    READ_METRIC => (&mut index.by_exchange_accumulator, piece),
                    WRITE_METRIC => (&mut index.by_exchange_accumulator, place + 1),
                    _ => continue,
                };
                map.entry(metric.accumulator).or_default().push(piece);
            }
        }
        index
    }

    pub fn parent(&self, place: usize) -> Option<usize> {
        self.parents[place]
    }

    pub fn children(&self, place: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.ends[place]).then_some(child);
        std::iter::successors(within(place + 1), move |child| within(self.ends[*child]))
    }

    /// The first stage of the query whose tasks reported to the accumulator.
    pub fn reporter(&self, accumulator: i64) -> Option<&'a Stage> {
        self.reporters.get(&accumulator).copied()
    }

    /// The operators that a stage ran, from its output down. It ran a piece if it reported one of
    /// its metrics or, where there are none, if its shuffles or its RDDs point there.
    pub fn places_of(&self, stage: &Stage) -> Vec<usize> {
        let reported = |pieces: &HashMap<i64, Vec<Piece>>| -> HashSet<Piece> {
            stage.sql_totals.keys().filter_map(|id| pieces.get(id)).flatten().copied().collect()
        };
        let named = || {
            let operations = stage.rdds.iter().map(|rdd| rdd.operation.as_str());
            operations.filter_map(|name| Some((name, self.by_name.get(name)?)))
        };
        let only = |pieces: HashSet<Piece>| (pieces.len() == 1).then_some(pieces);
        let mut ran = reported(&self.by_accumulator);
        if stage.sql_totals.is_empty() {
            let generated = named().filter(|(name, _)| name.starts_with("WholeStageCodegen ("));
            ran.extend(generated.flat_map(|(_, pieces)| pieces));
        }
        if ran.is_empty() {
            let with_all_its_operations = || {
                let candidates = named().map(|(_, pieces)| pieces.clone());
                candidates
                    .reduce(|common, pieces| &common & &pieces)
                    .filter(|_| stage.counts.succeeded == 0)
                    .and_then(only)
            };
            ran = only(reported(&self.by_exchange_accumulator))
                .or_else(with_all_its_operations)
                .unwrap_or_default();
        }
        let mut places: Vec<_> =
            ran.iter().filter_map(|piece| self.places.get(piece)).flatten().copied().collect();
        places.sort_unstable();
        places
    }
}
