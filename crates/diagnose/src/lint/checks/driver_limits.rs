use sparkwhy_report::{Cause, Severity, Symptom, human};
use sparkwhy_settings::units::{MIB, spell_bytes};

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const RESULTS: &str = "spark.driver.maxResultSize";
const THRESHOLDS: [&str; 2] =
    ["spark.sql.autoBroadcastJoinThreshold", "spark.sql.adaptive.autoBroadcastJoinThreshold"];
/// From a table's size on disk to its hash table and the serialized copy of that.
const BROADCAST_GROWTH: i64 = 8;

const LARGEST_BROADCAST: i64 = 8192 * MIB;

pub(crate) const CHECK: Check = Check {
    id: "driver-limits",
    explanation: &[
        "A limit on results, or a broadcast threshold, that the heap cannot hold.",
        "Results are counted serialized, so a limit as large as the driver's heap never trips \
         before the heap is full. A broadcast table can take 8 times its size on disk, in the \
         driver and in each executor.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let Some(driver) = subject.settings.size("spark.driver.memory").filter(|heap| {
        *heap >= MIB && (subject.states("spark.driver.memory") || !subject.is_on_databricks())
    }) else {
        return Vec::new();
    };
    let results = subject.stated_bytes(RESULTS).filter(|limit| *limit == 0 || *limit > driver || *limit == driver && subject.states("spark.driver.memory")).map(|limit| {
        let limit = if limit == 0 { "Results of any size".into() } else { format!("Results of {}", human::bytes(limit)) };
        let summary = format!("{limit} do not fit the driver's heap of {}, so it runs out of memory instead of failing the job.", human::bytes(driver));
        subject.flag(RESULTS, Severity::Warning, Cause::CollectTooLarge, Symptom::HeapOom, summary).setting(RESULTS, spell_bytes((driver / 2 / MIB).max(1) * MIB))
    });
    let heap = subject
        .stated_bytes("spark.executor.memory")
        .filter(|_| !subject.is_local())
        .map_or(driver, |executor| executor.min(driver));
    let most =
        (heap.min(LARGEST_BROADCAST * BROADCAST_GROWTH / 2) / BROADCAST_GROWTH / MIB).max(10) * MIB;
    let broadcasts = THRESHOLDS.into_iter().filter_map(|key| {
        let threshold = subject.stated_bytes(key).filter(|threshold| *threshold > most)?;
        let summary = format!(
            "A broadcast table of {} on disk can take {} in memory. The smaller heap has {}, and Spark refuses any over 8 GiB.",
            human::bytes(threshold),
            human::bytes(threshold.saturating_mul(BROADCAST_GROWTH)),
            human::bytes(heap)
        );
        Some(
            subject
                .flag(key, Severity::Warning, Cause::BroadcastTooLarge, Symptom::HeapOom, summary)
                .setting(key, spell_bytes(most)),
        )
    });
    results.into_iter().chain(broadcasts).collect()
}
