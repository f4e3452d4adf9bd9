use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Fix, Symptom, Unit, human};
use sparkwhy_settings::units::MIB;

use crate::draft::Draft;
use crate::facts::{Cache, Facts, Node, StageFacts, ratio};
use crate::fixes::memory;
use crate::rules::{Check, Depth, Rule};

const AS_SLOW_AS_FILLING: f64 = 0.3;
const MOST_MISSED: f64 = 0.75;
const HEADROOM: f64 = 1.5;
const LEFT: f64 = 0.25;

pub(crate) const RULE: Rule = Rule {
    id: "cache-overflow",
    causes: &[Cause::CacheThrash],
    explanation: &[
        "A cache does not fit in memory, and the stages that should only read it take at least \
         30% as long, task for task, as the one that filled it.",
        "The signs are evictions in the event log, an executor's \"Not enough space to cache\", \
         the cached plan's operators reporting rows in a later stage, or tasks that read no \
         cached bytes.",
        "The replay leaves a quarter of those stages' time.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let complaints: Vec<_> = facts
        .run
        .logs
        .iter()
        .flat_map(|log| &log.records)
        .filter(|record| record.text.contains("Not enough space to cache rdd_"))
        .collect();
    let draft = |cache: Cache| {
        let (filler, readers): (_, Vec<_>) = (cache.filler(), cache.rereaders().collect());
        let each = |stage: &StageFacts| stage.stage.task_duration / stage.tasks();
        let is_slow =
            |reader: &&StageFacts| ratio(each(reader), each(filler)) >= AS_SLOW_AS_FILLING;
        let slow: Vec<_> = readers.into_iter().filter(is_slow).collect();
        let complained =
            complaints.iter().any(|record| record.text.contains(&format!("rdd_{}_", cache.rdd.id)));
        let sign = match () {
            () if cache.state.evictions > 0 => {
                format!("{} evicted", human::counted(cache.state.evictions, "block"))
            }
            () if complained => "executors had no space for its blocks".to_owned(),
            () => slow
                .iter()
                .any(|reader| recomputes(reader, filler))
                .then(|| "its rows are computed again".to_owned())?,
        };
        let summary = format!(
            "A cache of {} does not fit ({sign}), and {} that should only read it take {} of task time.",
            human::counted(cache.rdd.partitions, "partition"),
            human::counted(slow.len() as u64, "stage"),
            human::duration(
                slow.iter().map(|reader| reader.stage.task_duration).fold(0, i64::saturating_add)
            )
        );
        let cure = if cache.rdd.level.disk {
            "Cache only the columns and rows that are used again, or give the executors more memory."
        } else {
            "Persist with MEMORY_AND_DISK, or in serialized form, and keep only the fields that are used again."
        };
        let draft = Draft::new(
            Cause::CacheThrash,
            Symptom::Slow,
            if cache.rdd.level.disk { Confidence::Medium } else { Confidence::High },
            summary,
        )
        .showing([slow.first()?.evidence("stages that miss the cache", slow.len(), Unit::Count)])
        .advising([cure])
        .with(room_for(facts, filler, &slow).filter(|_| !cache.rdd.level.disk))
        .in_stage(filler);
        let mut draft =
            slow.iter().fold(draft, |draft, reader| draft.cured_as(reader.scaled(LEFT)));
        draft.stages.extend(slow.iter().map(|reader| reader.reference()));
        Some(draft)
    };
    Cache::all(facts).filter(|cache| cache.rdd.level.memory).filter_map(draft).collect()
}

fn recomputes(reader: &StageFacts, filler: &StageFacts) -> bool {
    let below_the_cache = |node: &Node| node.above().any(|above| above.is(&["InMemoryTableScan"]));
    let by_plan = reader
        .operators()
        .nodes()
        .filter(|node| node.children().next().is_none())
        .filter(below_the_cache)
        .any(|leaf| {
            leaf.metrics.iter().any(|metric| {
                reader.stage.sql_totals.get(&metric.accumulator).is_some_and(|total| total.sum > 0)
            })
        });
    // A hit counts as input, so where the source does not, a task without input has missed.
    let missed = reader
        .stage
        .tasks
        .quantiles(Metric::InputBytes, &[0.25])
        .is_some_and(|bytes| bytes[0] == 0);
    by_plan
        || missed
            && filler.stage.totals[Metric::InputBytes]
                < reader.stage.totals[Metric::InputBytes].max(1)
            && reader.tasks() == filler.tasks()
}

/// Readers that take a share of the filling's time miss about that share of the cache.
fn room_for(facts: &Facts, filler: &StageFacts, readers: &[&StageFacts]) -> Option<Fix> {
    let (key, heap) = memory::task_heap(&facts.run.settings)?;
    let last = readers.last()?;
    let missed =
        ratio(last.stage.task_duration / last.tasks(), filler.stage.task_duration / filler.tasks())
            .min(MOST_MISSED);
    let (reserved, times) = (heap.min(300 * MIB), HEADROOM / (1.0 - missed));
    let sum = format!(
        "About {} of the cache is missed: 300 MiB + {} × {times:.1}",
        human::percent(missed),
        human::bytes(heap - reserved)
    );
    Some(memory::sized(
        key,
        reserved.saturating_add(((heap - reserved) as f64 * times) as i64),
        sum,
    ))
}
