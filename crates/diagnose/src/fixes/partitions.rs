use sparkwhy_model::Metric;
use sparkwhy_report::{Fix, human};
use sparkwhy_settings::units::spell_bytes;

use super::skew::round_down;
use crate::draft::advice;
use crate::facts::StageFacts;

const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const COALESCED_SIZE: &str = "spark.sql.adaptive.advisoryPartitionSizeInBytes";
const IN_CODE: &str = "The code decides that number here: pass it to the repartition, shuffle or read that feeds the stage.";
const SMALLEST_COALESCED: &str = "spark.sql.adaptive.coalescePartitions.minPartitionSize";
const SPLIT_SIZE: &str = "spark.sql.files.maxPartitionBytes";

/// Makes each of the stage's tasks `factor` times smaller, by whichever means decides their number.
pub(crate) fn more_partitions(facts: &StageFacts, factor: i64) -> Fix {
    let (stage, settings) = (facts.stage, facts.run.settings_of(facts.stage));
    let tasks = i64::from(stage.task_count.max(1));
    let wanted = tasks.saturating_mul(factor);
    let mut fix = advice([format!(
        "Cut the stage into {} partitions instead of {}.",
        human::count(wanted),
        human::count(tasks)
    )]);
    let read_by_each =
        |total: i64| round_down(total / i64::from(stage.counts.succeeded.max(1)) / factor);
    let reads_shuffle = stage.totals.shuffle_read_bytes() > stage.totals[Metric::InputBytes]
        || stage.totals[Metric::InputBytes] == 0 && !stage.parents.is_empty();

    let configured = settings.number(PARTITIONS).map(|partitions| partitions as i64);
    match configured.filter(|_| stage.sql_execution.is_some()) {
        Some(configured) if reads_shuffle && !is_fixed_in_code(facts) => {
            if wanted > configured {
                fix.conf.insert(PARTITIONS.into(), wanted.to_string());
            }
            // Adaptive execution would merge the new partitions back up to this size.
            let merges = settings.is_on("spark.sql.adaptive.enabled")
                && settings.is_on("spark.sql.adaptive.coalescePartitions.enabled");
            let size = read_by_each(stage.totals.shuffle_read_bytes());
            if merges
                && stage.counts.succeeded > 0
                && settings.size(COALESCED_SIZE).is_some_and(|now| size < now)
            {
                fix.conf.insert(COALESCED_SIZE.into(), spell_bytes(size));
                if settings.size(SMALLEST_COALESCED).is_some_and(|least| size < least) {
                    fix.conf.insert(SMALLEST_COALESCED.into(), spell_bytes(size));
                }
            }
        }
        Some(_)
            if !reads_shuffle
                && stage.totals[Metric::InputBytes] > 0
                && stage.rdds.iter().any(|rdd| rdd.name == "FileScanRDD") =>
        {
            let size = read_by_each(stage.totals[Metric::InputBytes]);
            if settings.size(SPLIT_SIZE).is_some_and(|now| size < now) {
                fix.conf.insert(SPLIT_SIZE.into(), spell_bytes(size));
            }
        }
        _ => {}
    }
    if fix.conf.is_empty() {
        fix.advice.push(IN_CODE.into());
    }
    fix
}

pub(crate) fn fewer_partitions(facts: &StageFacts, wanted: i64) -> Fix {
    let settings = facts.run.settings_of(facts.stage);
    let mut fix = advice([format!(
        "Use about {} partitions instead of {}.",
        human::count(wanted),
        human::count(facts.stage.task_count)
    )]);
    let is_its_number = |key: &&str| settings.number(key) == Some(facts.stage.task_count.into());
    let of_shuffle = facts.stage.sql_execution.is_some()
        && !facts.stage.parents.is_empty()
        && !is_fixed_in_code(facts);
    let keys = [of_shuffle.then_some(PARTITIONS), Some("spark.default.parallelism")];
    match keys.into_iter().flatten().find(is_its_number) {
        Some(key) => _ = fix.conf.insert(key.into(), wanted.to_string()),
        None => fix.advice.push(IN_CODE.into()),
    }
    if fix.conf.contains_key(PARTITIONS) && !facts.run.streams.is_empty() {
        fix.advice.push(
            "A stateful stream keeps the number in its checkpoint, so it needs a new one.".into(),
        );
    }
    fix
}

fn is_fixed_in_code(facts: &StageFacts) -> bool {
    facts
        .operators()
        .input_exchanges()
        .any(|exchange| exchange.says(&["_NUM", "RoundRobin", "SinglePartition"]))
}
