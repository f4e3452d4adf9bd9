use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::MIB;

use crate::draft::Draft;
use crate::facts::{Facts, Imbalance, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

const FEWEST_BYTES: i64 = MIB;
const MOST_PUT_OUT: f64 = 0.1;

pub(crate) const RULE: Rule = Rule {
    id: "group-by-key",
    causes: &[Cause::NoMapSideCombine],
    explanation: &[
        "groupByKey, groupBy on an RDD, mapGroups or collect_list shuffles every row, and the stage that \
         gathers them puts out a tenth as much or less.",
        "Whether the function can be computed from parts, as a sum can and a median cannot, only \
         its owner knows.",
        "The replay takes the shuffle's cost off the stage before, and leaves a tenth of the \
         gathering stage.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (operators, totals) = (stage.operators(), &stage.stage.totals);
    let read = Some(totals.shuffle_read_bytes()).filter(|bytes| *bytes >= FEWEST_BYTES)?;
    let writers: Vec<_> =
        stage.writers().into_iter().filter_map(|writer| facts.about(writer)).collect();
    // PySpark's own operators show only in the name of the stage before.
    let of_python = writers
        .iter()
        .any(|writer| writer.operators().runs_python() && writer.stage.name.starts_with("groupBy"));
    let lists = operators
        .nodes()
        .find(|node| node.is(&["Aggregate"]) && node.says(&["[collect_list(", " collect_list("]));
    let node = operators.find(&["MapGroups"]).or(lists);
    let gathers = of_python
        || node.is_some()
        || stage
            .stage
            .rdds
            .iter()
            .any(|rdd| rdd.name == "ShuffledRDD" && rdd.operation.starts_with("groupBy"));
    let put_out = [Metric::ShuffleWriteBytes, Metric::OutputBytes, Metric::ResultSize]
        .iter()
        .fold(0, |sum, metric| totals[*metric].saturating_add(sum));
    // A pandas function needs its group whole, so a hot key is the likelier fault.
    let has_hot_key =
        || stage.stage.slowest.first().and_then(|slowest| Imbalance::of(stage, slowest)).is_some();
    if node.is_some_and(|node| node.is(&["InPandas", "InArrow"])) && has_hot_key() {
        return None;
    }
    if !gathers || ratio(put_out, read) > MOST_PUT_OUT || stage.reads_cache() {
        return None;
    }
    let summary = format!(
        "Rows are grouped by key before they are combined: {} cross the shuffle, and {} come out.",
        human::bytes(read),
        human::bytes(put_out)
    );
    let cure = if lists.is_some() {
        "Use an aggregate such as max, sum or max_by instead of collect_list"
    } else if node.is_some() {
        "Use agg or reduceGroups instead of mapGroups"
    } else {
        "Use reduceByKey or aggregateByKey instead of groupByKey"
    };
    let draft = Draft::new(Cause::NoMapSideCombine, Symptom::Slow, Confidence::Medium, summary)
        .showing([stage.evidence("shuffle bytes read", read, Unit::Bytes)])
        .at(node)
        .advising([format!("{cure}, so that each task combines its own rows before the shuffle.")])
        .cured_as(stage.scaled(MOST_PUT_OUT));
    let location = writers.first().and_then(|writer| writer.location());
    let draft = writers.iter().fold(draft, |draft, writer| {
        draft.cured_as(
            writer.without(writer.shuffle_write_cost().max(writer.stage.task_duration / 2)),
        )
    });
    Some(Draft { location, ..draft }.in_stage(stage))
}
