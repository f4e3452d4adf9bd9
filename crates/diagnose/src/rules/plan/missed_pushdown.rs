use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

const FEWEST_ROWS: i64 = 1_000_000;
const MOST_KEPT: f64 = 0.1;
const LEAST_LEFT: f64 = 0.2;

pub(crate) const RULE: Rule = Rule {
    id: "missed-pushdown",
    causes: &[Cause::MissedPushdown],
    explanation: &[
        "A JDBC scan, or one of a million rows or more from Parquet, ORC or partitioned files, \
         feeds a filter that the source never saw and that keeps a tenth or less.",
        "A function or cast around a column hides the filter from the source. A filter that was \
         pushed down, on data that is not laid out by that column, is not reported.",
        "The replay leaves the share of the rows that was kept, and at least a fifth of the time.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let scan = stage.operators().scan()?;
    let above = scan.above().take_while(|node| node.is(&["Filter", "Project", "EvalPython"]));
    let filter = above.filter(|node| node.is(&["Filter"])).last()?;
    let (read, kept) = (scan.rows()?, filter.rows()?);
    let is_partitioned =
        scan.metric("number of partitions read").is_some_and(|partitions| partitions > 1);
    let can_skip = is_partitioned || scan.says(&["Parquet", "parquet", "ORC", "orc", "JDBC"]);
    let is_selective = |label| {
        scan.list_after(label).is_some_and(|list| {
            list.split(", ")
                .any(|filter| !filter.is_empty() && !filter.to_lowercase().contains("isnotnull"))
        })
    };
    if !can_skip
        || read < FEWEST_ROWS && !scan.says(&["JDBC"])
        || ratio(kept, read) > MOST_KEPT
        || is_selective("PushedFilters: [") && (!is_partitioned || is_selective("PartitionFilters: ["))
        // Spark adds these itself, to spare a join.
        || filter.says(&["might_contain", "dynamicpruning"])
    {
        return None;
    }
    let partitions = scan
        .metric("number of partitions read")
        .filter(|_| is_partitioned)
        .map(|count| format!(" in {}", human::counted(count, "partition")))
        .unwrap_or_default();
    let summary = format!(
        "A scan reads {}{partitions}, and the filter above it keeps {}.",
        human::counted(read, "row"),
        human::count(kept)
    );
    let draft = Draft::new(Cause::MissedPushdown, Symptom::Slow, Confidence::Medium, summary)
        .showing([stage.evidence("rows scanned", read, Unit::Count), stage.evidence("rows kept", kept, Unit::Count)])
        .at(filter)
        .advising(["Compare the bare column with a literal of its own type, with no function, cast or UDF around it, so that the source can skip what does not match."])
        .advising((is_partitioned && !is_selective("PartitionFilters: [")).then_some("Add a condition on the partition column: none reaches the scan, so every partition is read."));
    Some(draft.cured_as(stage.scaled(ratio(kept, read).max(LEAST_LEFT))).in_stage(stage))
}
