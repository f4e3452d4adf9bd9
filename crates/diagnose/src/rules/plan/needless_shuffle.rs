use sparkwhy_model::Metric;
use sparkwhy_report::{Activity, Cause, Confidence, Severity, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, Node, StageFacts};
use crate::rules::{Check, Depth, Rule};

const LEFT_OF_A_SORT: f64 = 0.25;

const LEFT_WITH_A_WRITE: f64 = 0.5;

pub(crate) const RULE: Rule = Rule {
    id: "needless-shuffle",
    causes: &[Cause::NeedlessShuffle],
    explanation: &[
        "A repartition or a global sort is undone by the next shuffle, with only filters, \
         projections and partial aggregation in between.",
        "A repartition that spreads few or uneven tasks over the slots has a purpose, and is not \
         reported.",
        "A global sort before a write lets readers skip files, so it is information unless the job itself reads \
         the files back with no filter on the first sort column.",
        "The replay drops the sort's sampling job and the shuffle's cost on both sides.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let operators = stage.operators();
    let (exchange, writer) = match operators.input_exchanges().next() {
        Some(exchange) => (Some(exchange), facts.about(exchange.writer())?),
        None => (None, facts.about(*stage.writers().first()?)?),
    };
    let sorts = exchange.map_or_else(
        || operators.has_rdd_operation(&["sortBy"]),
        |exchange| exchange.says(&["rangepartitioning"]),
    );
    let is_asked_for = exchange.map_or_else(
        || {
            stage
                .stage
                .rdds
                .iter()
                .any(|rdd| rdd.name == "ShuffledRDD" && rdd.operation == "repartition")
        },
        |exchange| exchange.says(&["RoundRobin", "REPARTITION_BY"]),
    );
    let is_undone = match exchange {
        Some(_) => {
            operators.output_exchange().is_some_and(|next| next.is_shuffle())
                && operators.nodes().all(|node| ignores_placement(&node))
        }
        None => {
            stage.stage.totals[Metric::ShuffleWriteBytes] > 0
                && !operators.has_rdd_operation(&["zip", "mapPartitions", "CoGroupedRDD"])
                && !stage.reads_cache()
        }
    };
    let spreads_work = writer.tasks() < stage.slots()
        || writer.ratios.skew_ratio > facts.thresholds.skew_ratio
            && writer.tasks() < 4 * stage.slots();
    let sorted_write = operators.write().filter(|_| {
        sorts
            && operators
                .nodes()
                .all(|node| node.is(&["Write", "Insert"]) || ignores_placement(&node))
    });
    if !(is_undone || sorted_write.is_some()) || !(sorts || is_asked_for && !spreads_work) {
        return None;
    }
    let (what, bytes) = (
        if sorts { "global sort" } else { "repartition" },
        stage.stage.totals.shuffle_read_bytes(),
    );
    let (confidence, ceiling, why) = match sorted_write.zip(exchange) {
        None if exchange.is_some() => {
            (Confidence::High, Severity::Critical, "and the next shuffle undoes it")
        }
        None => (Confidence::Medium, Severity::Critical, "and the next shuffle undoes it"),
        Some((write, sort)) if is_reread_in_any_order(facts, write, sort) => (
            Confidence::Medium,
            Severity::Warning,
            "for files that the job then reads with no use for their order",
        ),
        Some(_) => (
            Confidence::Low,
            Severity::Info,
            "before a write, which pays only if readers filter on its columns",
        ),
    };
    let summary = format!(
        "A {what} shuffles {} ({}), {why}.",
        human::counted(stage.stage.totals[Metric::ShuffleReadRecords], "row"),
        human::bytes(bytes)
    );
    // Reading a shuffle costs about what writing it does.
    let cost = writer.shuffle_write_cost();
    // Round-robin first sorts each task's rows, so that a retry deals them out alike.
    let times = if exchange.is_some_and(|exchange| exchange.says(&["RoundRobin"])) { 3 } else { 1 };
    let cost = cost.saturating_mul(times).min(writer.stage.task_duration / 4 * 3);
    let mut draft = Draft::new(Cause::NeedlessShuffle, Symptom::Slow, confidence, summary)
        .at_most(ceiling)
        .showing([stage.evidence("shuffle bytes read", bytes, Unit::Bytes)])
        .at(exchange)
        .advising([format!("Remove the {what}.")])
        .cured_as(writer.without(cost))
        .cured_as(if sorts {
            stage.scaled(if sorted_write.is_some() { LEFT_WITH_A_WRITE } else { LEFT_OF_A_SORT })
        } else {
            stage.without(
                cost.saturating_add(stage.spending()[Activity::ShuffleRead])
                    .min(stage.stage.task_duration / 4 * 3),
            )
        });
    // A sort first runs its whole input once more, to sample it.
    let sampler = writer
        .stage
        .key
        .id
        .checked_sub(1)
        .and_then(|id| facts.about(facts.run.attempts_of(id).next()));
    if let Some(sampler) = sampler.filter(|sampler| {
        sorts
            && sampler.tasks() == writer.tasks()
            && sampler.stage.totals[Metric::ShuffleWriteBytes] == 0
    }) {
        draft = draft.cured_as(sampler.scaled(0.0));
    }
    Some(draft.in_stage(stage))
}

fn is_reread_in_any_order(facts: &Facts, write: Node, sort: Node) -> bool {
    let path = write.description.split([' ', ',']).find(|word| word.contains(":/"));
    let column = sort
        .description
        .split_once("rangepartitioning(")
        .and_then(|(_, rest)| rest.split('#').next());
    let Some((path, column)) = path.zip(column) else { return false };
    let scans = facts.stages.iter().filter_map(|stage| stage.operators().scan());
    let mut readers = scans.filter(|scan| scan.says(&[&format!("[{path}]")])).peekable();
    readers.peek().is_some()
        && readers.all(|scan| {
            scan.list_after("PushedFilters: [").is_none_or(|filters| !filters.contains(column))
        })
}

fn ignores_placement(node: &Node) -> bool {
    let is_partial = node.is(&["Aggregate"])
        && node.says(&["partial_", "functions=[]"])
        && !node.says(&["collect_list", "first", "last"]);
    is_partial
        || node.is_wrapper()
        || node.is(&["Project", "Filter", "Sort"])
            && !node.is(&["Join", "Aggregate"])
            && !node.says(&["monotonically", "spark_partition_id"])
}
