use sparkwhy_model::PlanNode;
use sparkwhy_report::{Cause, Fix, human};
use sparkwhy_settings::Settings;
use sparkwhy_settings::units::{KIB, MIB, spell_bytes};

use crate::draft::advice;
use crate::facts::StageFacts;

const ADAPTIVE: &str = "spark.sql.adaptive.enabled";
const SPLITTING: &str = "spark.sql.adaptive.skewJoin.enabled";
const THRESHOLD: &str = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes";
const FACTOR: &str = "spark.sql.adaptive.skewJoin.skewedPartitionFactor";
const FORCE: &str = "spark.sql.adaptive.forceOptimizeSkewedJoin";
const PIECE_SIZE: &str = "spark.sql.adaptive.advisoryPartitionSizeInBytes";

/// `sizes` are the bytes of the largest partition and of the median one, where they are known.
pub(crate) fn for_skew(cause: Cause, facts: &StageFacts, sizes: Option<(i64, i64)>) -> Fix {
    let operators = facts.operators();
    let find_keys = match operators.keys() {
        keys if keys.is_empty() => "Find the hot keys by counting the rows of each key.".to_owned(),
        keys => format!(
            "Find the hot keys: SELECT {0}, count(*) AS n FROM … GROUP BY {0} ORDER BY n DESC",
            human::excerpt(&keys, 80)
        ),
    };
    match cause {
        Cause::SkewedInput => advice([
            "Split the large input: one task reads the whole of a gzip file, a multi-line JSON or CSV file, a Parquet row group or a JDBC partition.",
            "If you cannot, call repartition right after the read, so that only the read itself stays on one task.",
        ]),
        Cause::SkewedJoin => {
            let settings = facts.run.settings_of(facts.stage);
            let mut fix = operators
                .shuffle_join()
                .map(|join| adaptive_split(facts, join, &settings, sizes))
                .unwrap_or_default();
            if fix.conf.is_empty() {
                fix.advice.push("Join the hot or null keys apart with a broadcast, or spread them with a salt column.".into());
            }
            fix.advice.push(find_keys);
            fix
        }
        _ => advice([
            "More partitions will not help, since all rows of a key stay together. Filter out or handle the hot keys apart, add a \
             column to the key, or aggregate in two steps with a salt.",
            &find_keys,
        ]),
    }
}

/// Removes each obstacle that kept adaptive execution from splitting the partition.
fn adaptive_split(
    facts: &StageFacts,
    join: &PlanNode,
    settings: &Settings,
    sizes: Option<(i64, i64)>,
) -> Fix {
    if !settings.supports(SPLITTING) {
        return advice(["This Spark version cannot split skewed partitions; 3.0 and later can."]);
    }
    if join.description.contains("FullOuter") {
        return advice(["Adaptive execution cannot split a full outer join."]);
    }
    if join.name.contains("skew=true") {
        return advice([
            "Adaptive execution split this join already, and what is left of the partition cannot be split further.",
        ]);
    }
    let reused = facts.operators().partitioning_is_reused_above(join);
    if reused && !settings.supports(FORCE) {
        return advice([
            "Adaptive execution skips this join because the next operator reuses its partitioning; Spark 3.3 can force it.",
        ]);
    }
    let (mut fix, mut obstacles) = (Fix::default(), Vec::new());
    let mut set = |key: &str, value: String| fix.conf.insert(key.to_owned(), value);
    for key in [ADAPTIVE, SPLITTING].into_iter().filter(|key| !settings.is_on(key)) {
        set(key, "true".into());
        obstacles.push(format!("{key} is off"));
    }
    if reused && !settings.is_on(FORCE) {
        set(FORCE, "true".into());
        obstacles.push("the next operator reuses the join's partitioning".into());
    }
    if let Some((largest, median)) = sizes {
        // Small enough to give every slot a piece, and no smaller than a usual partition.
        let piece = round_down((largest / facts.slots().clamp(4, 64)).max(median).min(largest / 2));
        if let Some(threshold) =
            settings.bytes(THRESHOLD, 1).filter(|threshold| largest <= *threshold)
        {
            set(THRESHOLD, spell_bytes(piece));
            obstacles.push(format!(
                "its {} are under the threshold of {}",
                human::bytes(largest),
                human::bytes(threshold)
            ));
        }
        if let Some(factor) = settings
            .number(FACTOR)
            .filter(|factor| *factor > 2.0 && largest as f64 <= factor * median as f64)
        {
            set(FACTOR, "2".into());
            obstacles.push(format!("it is under {factor} times the median"));
        }
        if !obstacles.is_empty()
            && settings.bytes(PIECE_SIZE, 1).is_some_and(|size| size > largest / 2)
        {
            set(PIECE_SIZE, spell_bytes(piece));
        }
    }
    if !obstacles.is_empty() {
        fix.advice.push(format!(
            "Let adaptive execution split the partition. It did not because {}.",
            human::list(obstacles, 5)
        ));
    }
    fix
}

/// To whole mebibytes, or kibibytes below that.
pub(super) fn round_down(bytes: i64) -> i64 {
    let unit = if bytes >= MIB { MIB } else { KIB };
    (bytes / unit).max(1) * unit
}
