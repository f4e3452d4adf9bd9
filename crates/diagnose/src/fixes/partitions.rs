use sparkwhy_model::Metric;
use sparkwhy_report::{Fix, human};
use sparkwhy_settings::units::{MIB, spell_bytes};

use super::skew::round_down;
use crate::draft::{advice, computed};
use crate::facts::StageFacts;

const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const COALESCED_SIZE: &str = "spark.sql.adaptive.advisoryPartitionSizeInBytes";
const INITIAL: &str = "spark.sql.adaptive.coalescePartitions.initialPartitionNum";
const PARALLELISM: &str = "spark.default.parallelism";
const ADAPTIVE: &str = "spark.sql.adaptive.enabled";
const GOOD_SIZE: i64 = 128 * MIB;
const IN_CODE: &str = "The code decides that number here: pass it to the repartition, shuffle or read that feeds the stage.";
const SMALLEST_COALESCED: &str = "spark.sql.adaptive.coalescePartitions.minPartitionSize";
const SPLIT_SIZE: &str = "spark.sql.files.maxPartitionBytes";

/// Makes each of the stage's tasks `factor` times smaller, by whichever means decides their number.
pub(crate) fn more_partitions(facts: &StageFacts, factor: i64) -> Fix {
    let (stage, settings) = (facts.stage, facts.run.settings_of(facts.stage));
    let reads_shuffle = stage.totals.shuffle_read_bytes() > stage.totals[Metric::InputBytes]
        || stage.totals[Metric::InputBytes] == 0 && !stage.parents.is_empty();
    let tasks = i64::from(stage.task_count.max(1));
    let bytes = if reads_shuffle { shuffled_bytes(facts) } else { scanned_bytes(facts) };
    let wanted = tasks.saturating_mul(factor).max(bytes / GOOD_SIZE);
    let size = round_down(bytes / wanted);
    let mut fix = advice([format!(
        "Cut the stage into {} partitions instead of {}.",
        human::count(wanted),
        human::count(tasks)
    )]);
    let is_below = |key| bytes > 0 && settings.size(key).is_some_and(|now| size < now);
    let mut set = |key: &str, value: String| _ = fix.conf.insert(key.into(), value);
    match (stage.sql_execution, reads_shuffle) {
        (Some(_), true)
            if !is_fixed_in_code(facts)
                && (settings.is_on(ADAPTIVE) || settings.count(PARTITIONS) == Some(tasks)) =>
        {
            let merges = settings.is_on(ADAPTIVE)
                && settings.is_on("spark.sql.adaptive.coalescePartitions.enabled");
            let key =
                if merges && settings.stated(INITIAL).is_some() { INITIAL } else { PARTITIONS };
            if settings.count(key).is_some_and(|configured| wanted > configured) {
                set(key, wanted.to_string());
            }
            // Adaptive execution would merge the new partitions back up to these sizes.
            for key in [COALESCED_SIZE, SMALLEST_COALESCED]
                .into_iter()
                .filter(|key| merges && is_below(key))
            {
                set(key, spell_bytes(size));
            }
        }
        (Some(_), false) if scans_files(facts) && is_below(SPLIT_SIZE) => {
            set(SPLIT_SIZE, spell_bytes(size))
        }
        (None, true) if settings.count(PARALLELISM) == Some(tasks) => {
            set(PARALLELISM, wanted.to_string())
        }
        _ => fix.advice.push(IN_CODE.into()),
    }
    fix.arithmetic.extend((bytes > 0).then(|| {
        format!(
            "{} / {} = {} each, where {} each was too much.",
            human::bytes(bytes),
            human::count(wanted),
            human::bytes(bytes / wanted),
            human::bytes(bytes / tasks)
        )
    }));
    fix
}

/// Tasks that died read nothing on record, but what was written for them is known.
fn shuffled_bytes(facts: &StageFacts) -> i64 {
    let written = facts
        .writers()
        .into_iter()
        .flatten()
        .map(|writer| writer.totals[Metric::ShuffleWriteBytes]);
    written.fold(0, i64::saturating_add).max(facts.stage.totals.shuffle_read_bytes())
}

fn scanned_bytes(facts: &StageFacts) -> i64 {
    let of_files = facts.operators().scan().and_then(|scan| scan.metric("size of files read"));
    of_files.unwrap_or(facts.stage.totals[Metric::InputBytes])
}

pub(crate) fn fewer_partitions(facts: &StageFacts, wanted: i64) -> Fix {
    let settings = facts.run.settings_of(facts.stage);
    // One setting serves every stage, so the largest with this number decides.
    let alike =
        facts.run.stages.values().filter(|other| other.task_count == facts.stage.task_count);
    let largest = alike.map(|other| other.totals.shuffle_read_bytes()).max().unwrap_or(0);
    let wanted = wanted.max(largest / GOOD_SIZE);
    let mut fix = advice([format!(
        "Use about {} partitions instead of {}.",
        human::count(wanted),
        human::count(facts.stage.task_count)
    )]);
    if let Some(splits) = larger_splits(facts, settings.size(SPLIT_SIZE), wanted) {
        return Fix { advice: fix.advice, ..splits };
    }
    let is_its_number = |key: &&str| settings.number(key) == Some(facts.stage.task_count.into());
    let of_shuffle = facts.stage.sql_execution.is_some()
        && !facts.stage.parents.is_empty()
        && !is_fixed_in_code(facts);
    let keys = [of_shuffle.then_some(PARTITIONS), Some(PARALLELISM)];
    match keys.into_iter().flatten().find(is_its_number) {
        Some(key) => _ = fix.conf.insert(key.into(), wanted.to_string()),
        None => fix.advice.push(IN_CODE.into()),
    }
    fix.arithmetic.push(format!("Two for each of {}, or more if the largest shuffle, of {}, needs them to stay near 128 MiB each.", human::counted(facts.slots(), "slot"), human::bytes(largest)));
    if fix.conf.contains_key(PARTITIONS) && !facts.run.streams.is_empty() {
        fix.advice.push(
            "A stateful stream keeps the number in its checkpoint, so it needs a new one.".into(),
        );
    }
    fix
}

/// Where the size of a split, and not the number of files, made the scan's tasks.
fn larger_splits(facts: &StageFacts, now: Option<i64>, wanted: i64) -> Option<Fix> {
    let (now, bytes) = (now.filter(|now| *now > 0)?, scanned_bytes(facts));
    let size = round_down(bytes / wanted.max(1)).min(GOOD_SIZE);
    (scans_files(facts) && bytes / now >= facts.tasks() / 2 && size > now).then(|| {
        let arithmetic = format!(
            "{} / {} = {} each; the files are cut every {} now.",
            human::bytes(bytes),
            human::count(wanted),
            human::bytes(bytes / wanted.max(1)),
            human::bytes(now)
        );
        computed(SPLIT_SIZE, spell_bytes(size), arithmetic)
    })
}

fn scans_files(facts: &StageFacts) -> bool {
    facts.stage.rdds.iter().any(|rdd| rdd.name == "FileScanRDD")
}

fn is_fixed_in_code(facts: &StageFacts) -> bool {
    facts
        .operators()
        .input_exchanges()
        .any(|exchange| exchange.says(&["_NUM", "RoundRobin", "SinglePartition"]))
}
