use sparkwhy_report::{Cause, Severity, Symptom, human};

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const PARTITIONS: &str = "spark.sql.shuffle.partitions";
const INITIAL: &str = "spark.sql.adaptive.coalescePartitions.initialPartitionNum";
const MOST_WAVES: i64 = 100;
const MOST_WAVES_IF_MERGED: i64 = 250;

pub(crate) const CHECK: Check = Check {
    id: "shuffle-partitions",
    explanation: &[
        "Fewer shuffle partitions than the cluster has slots, or 100 times as many; 250 times where \
         adaptive execution merges them.",
        "Only a run shows the data's size, which decides the best number.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    mismatch(subject).into_iter().collect()
}

fn mismatch(subject: &Subject) -> Option<Draft> {
    let (settings, slots) = (&subject.settings, subject.settings.cluster_slots()?);
    let merges = settings.is_on("spark.sql.adaptive.enabled")
        && settings.is_on("spark.sql.adaptive.coalescePartitions.enabled");
    let key = if merges && subject.states(INITIAL) { INITIAL } else { PARTITIONS };
    let partitions = settings.count(key).filter(|count| *count > 0)?;
    // Dynamic allocation's maximum is a ceiling, and often a generous one.
    let least = if settings.is_on("spark.dynamicAllocation.enabled") { slots / 2 } else { slots };
    let (cause, what) = match partitions / slots {
        _ if partitions < least => {
            (Cause::TooFewPartitions, "leave some idle in every shuffle stage")
        }
        waves
            if subject.states(key)
                && waves >= if merges { MOST_WAVES_IF_MERGED } else { MOST_WAVES } =>
        {
            (
                Cause::TooManyPartitions,
                "make tiny tasks and shuffle blocks, unless the data is vast",
            )
        }
        _ => return None,
    };
    let summary = format!(
        "{} on {} {what}.",
        human::counted(partitions, "partition"),
        human::counted(slots, "slot")
    );
    let is_a_guess = settings.is_on("spark.dynamicAllocation.enabled") && !subject.states(key);
    let draft = subject.flag(
        key,
        if is_a_guess { Severity::Info } else { Severity::Warning },
        cause,
        Symptom::Idle,
        summary,
    );
    Some(draft.advising(["Aim at 100 to 200 MB in each, and at least two for each slot."]).setting(
        key,
        (cause == Cause::TooFewPartitions).then(|| slots.saturating_mul(2).to_string()),
    ))
}
