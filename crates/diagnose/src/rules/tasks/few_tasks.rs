use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::MIB;
use sparkwhy_simulate::{Change, Edit};

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, skew_kind};
use crate::fixes;
use crate::rules::{Check, Depth, Rule};

/// Shorter tasks are as small as they should be, and it is the slots that are too many.
const WORTH_SPLITTING_MS: i64 = 2000;
const TASK_MS: i64 = 500;
/// With the loading of classes and the first compilations.
const COLD_TASK_MS: i64 = 2000;
const SPLIT_AT_LEAST: i64 = 5 * MIB;
const TIME_TO_GROW_MS: i64 = 60_000;
const LARGE_FILE: i64 = 1024 * MIB;
const MOST_CONNECTIONS: i64 = 32;

pub(crate) const RULE: Rule = Rule {
    id: "few-tasks",
    causes: &[
        Cause::TooFewPartitions,
        Cause::SkewedJoin,
        Cause::SkewedGrouping,
        Cause::SkewedInput,
        Cause::SlowSource,
    ],
    explanation: &[
        "A long stage has tasks for no more than half of the slots.",
        "The plan says why: a coalesce, a JDBC read on one partition, one file that cannot be \
         split, a key with few values, partitions that adaptive execution merged, or a number set \
         in the code.",
        "The replay spreads the work over the slots, less what a task costs however small it is.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (tasks, totals) = (i64::from(stage.stage.task_count), &stage.stage.totals);
    // Dynamic allocation holds no more slots than there are tasks, but would give more.
    let could_grow = stage.wall >= TIME_TO_GROW_MS
        && facts.run.settings.is_on("spark.dynamicAllocation.enabled");
    let slots = stage.slots().max(if could_grow { facts.timeline.most_slots() } else { 0 });
    let rows = totals.records_read();
    // A retry runs only what was lost, and one row cannot be shared.
    if tasks == 0
        || tasks * 2 > slots
        || stage.stage.key.attempt > 0
        || stage.lists_files()
        || (1..=tasks).contains(&rows)
    {
        return None;
    }
    let fixed = totals[Metric::DeserializeTime] / tasks
        + if stage.is_cold { COLD_TASK_MS } else { TASK_MS };
    let divisible = Some(stage.stage.task_duration.saturating_sub(fixed.saturating_mul(tasks)))
        .filter(|ms| *ms / tasks >= WORTH_SPLITTING_MS)?;
    let situation = format!(
        "Stage {} runs {} for {}, on {}",
        stage.reference(),
        human::counted(tasks, "task"),
        human::duration(stage.wall),
        human::counted(slots, "slot")
    );
    let operators = stage.operators();
    let draft = |cause, confidence, why: &str| {
        Draft::new(cause, Symptom::Idle, confidence, format!("{situation}{why}."))
    };
    let coalesces = operators.has_rdd_operation(&["Coalesce", "coalesce"])
        && !operators.has_rdd_operation(&["repartition"]);
    let draft = if coalesces {
        draft(Cause::TooFewPartitions, Confidence::High, ": coalesce also merges the work that comes before it")
            .at(operators.find(&["Coalesce"]))
            .advising([match totals[Metric::OutputBytes] {
   written if written / tasks >= LARGE_FILE => format!("Drop the coalesce and write several files: {} is too much for so few tasks.", human::bytes(written)),
   _ => format!("Use repartition({tasks}) instead of coalesce({tasks}): the work then stays spread, and only the result is merged."),
 }])
    } else if let Some(exchange) = operators
        .input_exchanges()
        .find(|exchange| exchange.says(&["SinglePartition", "Partitioning(1)"]))
        .filter(|_| totals[Metric::OutputBytes] > 0)
    {
        draft(Cause::TooFewPartitions, Confidence::High, &format!(": it writes all {} into one file", human::bytes(totals[Metric::OutputBytes])))
            .at(exchange)
            .advising(["Drop the repartition(1) or the limit, and write several files. If one is a must, join them afterwards."])
    } else if operators.reads_jdbc() {
        draft(Cause::SlowSource, Confidence::High, ": the JDBC read has a connection for each partition, and no more")
            .at(operators.scan())
            .or(&[Cause::TooFewPartitions])
            .advising([format!("Read with partitionColumn, lowerBound, upperBound and numPartitions={}, if the database can bear it, and set fetchsize to some thousands.", slots.min(MOST_CONNECTIONS))])
    } else if has_few_keys(stage) {
        let (cause, _) = skew_kind(stage, true);
        let why = format!(
            ": all its rows have a few values of {}",
            human::excerpt(&operators.keys(), 80)
        );
        draft(cause, Confidence::Medium, &why)
            .at(operators.shuffle_join())
            .fixed_by(fixes::for_skew(cause, stage, None))
    } else if is_unsplittable(stage) {
        draft(
            Cause::SkewedInput,
            Confidence::Medium,
            ": each reads a whole file that cannot be split",
        )
        .at(operators.scan())
        .or(&[Cause::TooFewPartitions])
        .fixed_by(fixes::for_skew(Cause::SkewedInput, stage, None))
    } else {
        draft(Cause::TooFewPartitions, Confidence::Medium, "")
            .or(&[Cause::OverProvisioned])
            .fixed_by(fixes::more_partitions(stage, slots * 2 / tasks))
    };
    let spread =
        Edit::Even { tasks: slots, work: divisible.saturating_add(fixed.saturating_mul(slots)) };
    Some(
        draft
            .showing([
                stage.evidence("tasks", tasks, Unit::Count),
                stage.evidence("slots", slots, Unit::Count),
            ])
            .cured_as(Change { no_releases: could_grow, ..stage.edited(spread) })
            .in_stage(stage),
    )
}

/// Spark would have cut a splittable file of this size into more pieces.
fn is_unsplittable(stage: &StageFacts) -> bool {
    let tasks = i64::from(stage.stage.task_count);
    let by_plan = stage.operators().scan().and_then(|scan| {
        Some(
            scan.metric("number of files read")? <= tasks
                && scan.metric("size of files read")? / tasks > SPLIT_AT_LEAST,
        )
    });
    by_plan.unwrap_or_else(|| stage.stage.rdds.iter().any(|rdd| rdd.name.ends_with(".gz")))
}

/// Adaptive execution merges partitions up to its advisory size. Tasks far above that were not
/// merged, so all other partitions were empty.
fn has_few_keys(stage: &StageFacts) -> bool {
    let (settings, operators) = (stage.run.settings_of(stage.stage), stage.operators());
    let tasks = i64::from(stage.stage.task_count);
    let partitions = settings.number("spark.sql.shuffle.partitions").unwrap_or(0.0) as i64;
    let advisory = settings.size("spark.sql.adaptive.advisoryPartitionSizeInBytes");
    operators.reads_merged_partitions()
        && operators.input_exchanges().any(|exchange| exchange.says(&["hashpartitioning"]))
        && partitions >= 4 * tasks
        && advisory.is_some_and(|size| stage.stage.totals.shuffle_read_bytes() / tasks / 2 > size)
}
