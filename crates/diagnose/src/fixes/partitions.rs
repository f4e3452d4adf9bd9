use sparkwhy_model::Metric;
use sparkwhy_report::{Fix, human};
use sparkwhy_settings::units::spell_bytes;

use super::skew::round_down;
use crate::draft::advice;
use crate::facts::StageFacts;

const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const COALESCED_SIZE: &str = "spark.sql.adaptive.advisoryPartitionSizeInBytes";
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
    let fixed_in_code = facts
        .operators()
        .input_exchanges()
        .any(|exchange| exchange.description.contains("REPARTITION_BY_NUM"));
    let configured = settings.number(PARTITIONS).map(|partitions| partitions as i64);
    match configured.filter(|_| stage.sql_execution.is_some()) {
        Some(configured) if reads_shuffle && !fixed_in_code => {
            if wanted > configured {
                fix.conf.insert(PARTITIONS.into(), wanted.to_string());
            }
            // Adaptive execution would merge the new partitions back up to this size.
            let merges = settings.is_on("spark.sql.adaptive.enabled")
                && settings.is_on("spark.sql.adaptive.coalescePartitions.enabled");
            let size = read_by_each(stage.totals.shuffle_read_bytes());
            if merges
                && stage.counts.succeeded > 0
                && settings.bytes(COALESCED_SIZE, 1).is_some_and(|now| size < now)
            {
                fix.conf.insert(COALESCED_SIZE.into(), spell_bytes(size));
            }
        }
        Some(_)
            if !reads_shuffle
                && stage.totals[Metric::InputBytes] > 0
                && stage.rdds.iter().any(|rdd| rdd.name == "FileScanRDD") =>
        {
            let size = read_by_each(stage.totals[Metric::InputBytes]);
            if settings.bytes(SPLIT_SIZE, 1).is_some_and(|now| size < now) {
                fix.conf.insert(SPLIT_SIZE.into(), spell_bytes(size));
            }
        }
        _ => {}
    }
    if fix.conf.is_empty() {
        fix.advice.push("The code decides that number here: pass it to the repartition, shuffle or read that feeds the stage.".into());
    }
    fix
}
