use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio, without_expression_ids};
use crate::rules::{Check, Depth, Rule};

const COSTLY_MICROS: f64 = 2.0;
const COSTLY_TASK_MS: i64 = 200;
const CACHE_MICROS: f64 = 0.3;
const CURABLE: f64 = 0.9;
const CHEAP: &[&str] = &[
    "cast",
    "isnotnull",
    "isnull",
    "substring",
    "round",
    "floor",
    "coalesce",
    "length",
    "concat",
    "abs",
];

pub(crate) const RULE: Rule = Rule {
    id: "recomputation",
    causes: &[Cause::MissingCache],
    explanation: &[
        "Several actions compute the same costly rows from the start: the same RDD, or the same \
         scan and the same expressions above it, with no cache in between.",
        "The cheapest of those stages bounds what they share. It must take 2 µs or more for a \
         row, since a cache is no quicker to read than a plain columnar scan.",
        "The replay takes that time, less the reading of a cache, off all but the first.",
    ],
    depth: Depth::Structure,
    check: Check::Stages(check),
};

fn check(_: &Facts, stages: &[&StageFacts]) -> Vec<Draft> {
    let mut alike = std::collections::BTreeMap::<_, Vec<_>>::new();
    for stage in stages.iter().filter(|stage| {
        stage.stage.key.attempt == 0 && stage.run.streams.is_empty() && !stage.reads_cache()
    }) {
        alike.entry(lineage(stage)).or_default().push(*stage);
    }
    alike.into_iter().filter_map(|(lineage, stages)| repeated(lineage?.1, &stages)).collect()
}

/// What the stage's rows are made from, and how many there are.
fn lineage(stage: &StageFacts) -> Option<(String, i64)> {
    let Some(leaf) = stage
        .operators()
        .nodes()
        .rfind(|node| node.children().next().is_none())
        .filter(|leaf| !leaf.is(&["ExistingRDD"]))
    else {
        let source = stage.stage.rdds.iter().min_by_key(|rdd| rdd.id)?;
        return Some((
            format!("{} {}", source.id, stage.stage.task_count),
            stage.stage.totals.records_read(),
        ));
    };
    // Each query prunes other columns, so only the source and its filters identify a scan.
    let source = ["Location: ", "PartitionFilters: [", "PushedFilters: ["].map(|label| {
        leaf.description
            .split_once(label)
            .map(|(_, rest)| without_expression_ids(rest.split(']').next().unwrap_or(rest)))
    });
    // A plan cuts long paths short, so two tables can differ only in what was read.
    let read = ["number of files read", "size of files read"].map(|name| leaf.metric(name));
    let source = if source[0].is_some() { format!("{source:?} {read:?}") } else { leaf.label() };
    let functions = leaf
        .above()
        .take_while(|node| {
            node.is(&[
                "Project", "Filter", "Python", "Pandas", "Arrow", "Object", "Map", "Generate",
                "Join",
            ]) || node.is(&["Aggregate"]) && !node.says(&["partial_"])
        })
        .flat_map(|node| functions_in(&node.description));
    Some((
        format!("{source} {:?}", functions.collect::<std::collections::BTreeSet<_>>()),
        leaf.rows()?,
    ))
}

/// Those that can be costly.
fn functions_in(expressions: &str) -> Vec<String> {
    let calls = expressions
        .rsplit('(')
        .skip(1)
        .filter_map(|before| before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    calls.filter(|name| !name.is_empty() && !CHEAP.contains(name)).map(str::to_owned).collect()
}

fn repeated(rows: i64, stages: &[&StageFacts]) -> Option<Draft> {
    let (first, later) = stages.split_first()?;
    // One query can run its input twice by itself, as a sort does to sample it.
    let action = |stage: &StageFacts| stage.stage.sql_execution.ok_or(stage.stage.job);
    let again: Vec<_> = later
        .iter()
        .filter(|stage| action(stage) != action(first) && stage.tasks() == first.tasks())
        .collect();
    let own_work = |stage: &StageFacts| {
        stage.stage.successful_run_time.saturating_sub(stage.shuffle_write_cost())
    };
    let shared = again.iter().map(|stage| own_work(stage)).min()?.min(own_work(first));
    let rereading = (rows as f64 * CACHE_MICROS / 1000.0) as i64;
    if ratio(shared, rows.max(1)) * 1000.0 < COSTLY_MICROS
        || shared / first.tasks() < COSTLY_TASK_MS
    {
        return None;
    }
    let summary = format!(
        "The same rows are computed {}, at {} of task time each.",
        human::counted(again.len() as u64 + 1, "time"),
        human::duration(shared)
    );
    let draft = Draft::new(Cause::MissingCache, Symptom::Slow, if again.len() >= 2 { Confidence::High } else { Confidence::Medium }, summary)
        .showing([first.evidence("task time of each computation", shared, Unit::Ms)])
        .at(first.operators().nodes().next_back())
        .advising(["Call persist() on the rows that these actions share, before the first of them, and unpersist() after the last."])
        .in_stage(first);
    let mut draft = again.iter().fold(draft, |draft, stage| {
        draft.cured_as(stage.without((shared as f64 * CURABLE) as i64 - rereading))
    });
    draft.stages.extend(again.iter().map(|stage| stage.reference()));
    Some(draft)
}
