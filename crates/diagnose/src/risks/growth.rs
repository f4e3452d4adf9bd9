//! Limits that more data will reach. Each assumes that all inputs grow alike, and keep their distribution.

use sparkwhy_model::{Executor, Measure, Metric, Peak};
use sparkwhy_report::{Fix, Risk, human};
use sparkwhy_settings::units::{GIB, spell_bytes};

use crate::draft::{advice, computed};
use crate::facts::{Facts, Node, StageFacts, ratio};
use crate::fixes::{self, memory};

/// A sorter's pointer and prefix for each row, in an array that doubles and has a spare half.
const SORTER_BYTES_A_ROW: i64 = 40;
/// A skew ratio.
const UNEVEN: f64 = 3.0;
const LARGEST_BROADCAST: i64 = 8 * GIB;
/// Operators that hold their input in memory.
const BUFFERING: &[&str] = &["Sort", "ShuffledHashJoin", "Aggregate", "Window"];

/// What the stage's largest task holds. The recorded peak counts whole pages, so for a small task
/// its rows are the better guide.
fn held_by_a_task(stage: &StageFacts) -> Option<i64> {
    let (peak, operators) = (stage.largest(Metric::PeakExecutionMemory), stage.operators());
    if stage.stage.spilled_tasks > 0 {
        return Some(peak);
    }
    let read = Some(stage.stage.totals.shuffle_read_bytes()).filter(|bytes| *bytes > 0)?;
    let sizes = operators
        .input_exchanges()
        .filter(Node::is_shuffle)
        .filter_map(|exchange| exchange.metric("data size"));
    let Some(in_memory) = sizes.reduce(i64::saturating_add) else {
        return Some(peak).filter(|peak| *peak > 0);
    };
    operators.find(BUFFERING)?;
    let rows = stage.largest(Metric::ShuffleReadRecords).saturating_mul(SORTER_BYTES_A_ROW);
    let bytes = (stage.largest(Measure::ShuffleReadBytes) as f64 * ratio(in_memory, read)) as i64;
    Some(peak.min(bytes.saturating_add(rows))).filter(|held| *held > 0)
}

pub(super) fn task_memory(facts: &Facts) -> Option<Risk> {
    let executor = facts
        .run
        .executors
        .iter()
        .find(|executor| executor.slots > 0 && executor.max_memory > 0)?;
    let share = executor.max_on_heap.unwrap_or(executor.max_memory) / i64::from(executor.slots);
    let room = |stage: &StageFacts| {
        let held = held_by_a_task(stage)?;
        // Adaptive execution undoes its merging as partitions grow.
        let configured = facts.run.settings_of(stage.stage).count("spark.sql.shuffle.partitions");
        let spare = configured.filter(|_| {
            stage.operators().reads_merged_partitions() && stage.ratios.skew_ratio < UNEVEN
        });
        let spread = spare.map_or(1.0, |partitions| ratio(partitions, stage.tasks()).max(1.0));
        Some((
            if stage.stage.spilled_tasks > 0 {
                1.0
            } else {
                (ratio(share, held) * spread).max(1.0)
            },
            held,
            spread,
        ))
    };
    let candidates = facts.stages.iter().filter_map(|stage| Some((stage, room(stage)?)));
    let (stage, (growth, held, spread)) =
        candidates.min_by(|one, other| one.1.0.total_cmp(&other.1.0))?;
    let cannot_spill = stage.operators().find(&["ShuffledHashJoin"]).is_some();
    let merged = if spread > 1.0 {
        format!(
            " Adaptive execution can still spread it over {} as many tasks.",
            human::times(spread)
        )
    } else {
        String::new()
    };
    let then = match (stage.stage.spilled_tasks, cannot_spill) {
        (1.., _) => "It spills already.",
        (_, true) => "Past that it fails, since a hash join's table cannot spill.",
        _ => "Past that it spills to disk, and slows down.",
    };
    let id = stage.stage.key.id;
    Some(Risk {
        title: "Tasks outgrow their memory".into(),
        summary: format!(
            "The largest task of stage {id} ({}) holds about {} of its share of {}.{merged} {then}",
            stage.shape(),
            human::bytes(held),
            human::bytes(share)
        ),
        growth: Some(growth),
        sign: if cannot_spill {
            "Tasks fail with \"Can't acquire … bytes memory to build hash relation\"."
        } else {
            "The stage's spill rises from zero, and its time grows faster than its input."
        }
        .into(),
        check: "sparkwhy stages LATER".into(),
        fix: room_for_twice(facts, stage, spread),
    })
}

/// More partitions do nothing for a task that holds one hot key.
fn room_for_twice(facts: &Facts, stage: &StageFacts, spread: f64) -> Fix {
    if stage.ratios.skew_ratio >= UNEVEN {
        let step = "One partition is much larger than the rest, so split its key; failing that, give each task more memory.";
        return with_twice_the_heap(facts, step);
    }
    let arithmetic = vec!["Twice the partitions make room for twice the data.".into()];
    Fix { arithmetic, ..fixes::more_partitions(stage, (2.0 * spread).ceil() as i64) }
}

fn with_twice_the_heap(facts: &Facts, step: &str) -> Fix {
    let twice = |(key, now)| memory::twice_the_heap(key, now);
    Fix {
        advice: vec![step.into()],
        ..memory::task_heap(&facts.run.settings).map(twice).unwrap_or_default()
    }
}

pub(super) fn broadcast(facts: &Facts) -> Option<Risk> {
    let exchanges = facts.stages.iter().filter_map(|stage| stage.operators().output_exchange());
    let sized = exchanges
        .filter(|node| node.is(&["Broadcast"]))
        .filter_map(|node| Some((node.metric("data size")?, node.rows()?)));
    // A table starts with a page of many megabytes, however few its rows.
    let (bytes, rows) = sized
        .map(|(bytes, rows)| (bytes.min(rows.saturating_mul(1024)), rows))
        .max()
        .filter(|(bytes, _)| *bytes > 0)?;
    let settings = &facts.run.settings;
    let heap = settings.size(memory::DRIVER_HEAP)?.min(memory::task_heap(settings)?.1);
    let room = (heap / 3).min(LARGEST_BROADCAST);
    Some(Risk {
        title: "A broadcast outgrows the heap".into(),
        summary: format!(
            "The largest broadcast takes up to {} for {}. It is held about three times over while it is built, so a heap of {} has room for {}. Unless a hint forces it, Spark may turn to a slower shuffle join before that.",
            human::bytes(bytes),
            human::counted(rows, "row"),
            human::bytes(heap),
            human::bytes(room)
        ),
        growth: Some(ratio(room, bytes).max(1.0)),
        sign: "\"Not enough memory to build and broadcast the table\", or a SortMergeJoin where a BroadcastHashJoin was.".into(),
        check: "sparkwhy compare RUN LATER".into(),
        fix: advice(["Broadcast only the rows and columns that the join uses, or remove the hint so that it can shuffle."]),
    })
}

pub(super) fn results(facts: &Facts) -> Option<Risk> {
    let settings = &facts.run.settings;
    // Every task sends back a few kilobytes of bookkeeping.
    let collected = |stage: &StageFacts| {
        stage.stage.totals[Metric::ResultSize]
            .saturating_sub(stage.tasks().saturating_mul(16 << 10))
    };
    let ends_in_driver = |stage: &&StageFacts| {
        stage.stage.totals[Metric::ShuffleWriteBytes] == 0 && !stage.operators().feeds_broadcast()
    };
    let (bytes, id) = facts
        .stages
        .iter()
        .filter(ends_in_driver)
        .map(|stage| (collected(stage), stage.stage.key.id))
        .max()
        .filter(|(bytes, _)| *bytes > 0)?;
    let by_heap = settings.size(memory::DRIVER_HEAP)? / memory::RESULT_GROWTH;
    let key = "spark.driver.maxResultSize";
    let limit = settings.size(key).filter(|limit| (1..by_heap).contains(limit));
    let room = limit.unwrap_or(by_heap);
    let mut fix = advice([
        "Write the rows from the executors, or aggregate or limit them before they are collected.",
    ]);
    let more = match limit {
        Some(limit) => {
            Some(computed(key, spell_bytes(limit.saturating_mul(2)), "Twice today's limit.".into()))
        }
        None => memory::driver_heap_for(settings, room.saturating_mul(2)),
    };
    (fix.conf, fix.arithmetic) = more.map(|more| (more.conf, more.arithmetic)).unwrap_or_default();
    Some(Risk {
        title: "Results outgrow the driver".into(),
        summary: format!(
            "Stage {id} sends the driver {}, compressed. {} allows about {}.",
            human::bytes(bytes),
            if limit.is_some() { key } else { "Its heap" },
            human::bytes(room)
        ),
        growth: Some(ratio(room, bytes).max(1.0)),
        sign: "\"bigger than spark.driver.maxResultSize\", or the driver runs out of heap after the stage ends.".into(),
        check: format!("sparkwhy stages LATER --stage {id}"),
        fix,
    })
}

fn workers<'a>(facts: &Facts<'a>) -> impl Iterator<Item = &'a Executor> {
    facts.run.executors.iter().filter(|executor| executor.slots > 0)
}

pub(super) fn cache(facts: &Facts) -> Option<Risk> {
    facts.run.cached_rdds.values().find(|rdd| rdd.level.memory)?;
    let (held, pool) = workers(facts)
        .filter_map(|one| Some((one.peaks[Peak::OnHeapStorageMemory], one.max_on_heap?)))
        .max()
        .filter(|(held, _)| *held > 0)?;
    let fix = with_twice_the_heap(
        facts,
        "Cache fewer columns, unpersist what is done with, or add executors, which spreads the cache.",
    );
    Some(Risk {
        title: "The cache outgrows the executors".into(),
        summary: format!("The fullest executor caches {} in a pool of {}, which its tasks share.", human::bytes(held), human::bytes(pool)),
        growth: Some(ratio(pool, held).max(1.0)),
        sign: "\"Not enough space to cache\" in executors' logs, and stages that read the cache slow down.".into(),
        check: "sparkwhy LATER".into(),
        fix,
    })
}

pub(super) fn container(facts: &Facts) -> Option<Risk> {
    let memory = facts
        .run
        .settings
        .executor_memory()
        .filter(|_| !workers(facts).all(Executor::is_driver))?;
    let python = workers(facts)
        .map(|one| one.peaks[Peak::ProcessTreePythonRSSMemory])
        .max()
        .filter(|bytes| *bytes > 0)?;
    let room = memory.overhead.saturating_add(memory.python);
    Some(Risk {
        title: "Python outgrows the container".into(),
        summary: format!(
            "An executor's Python workers peak at {}, and have {} beside the heap. They grow with the data only if a function holds a whole partition or group.",
            human::bytes(python),
            human::bytes(room)
        ),
        growth: Some(ratio(room, python).max(1.0)),
        sign: "Executors end with exit code 137, \"OOMKilled\" or \"exceeding physical memory limits\".".into(),
        check: "sparkwhy executors LATER --format json".into(),
        fix: memory::sized("spark.executor.memoryOverhead", python.max(room).saturating_mul(2), format!("2 × {}", human::bytes(python.max(room)))),
    })
}
