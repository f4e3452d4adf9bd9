use sparkwhy_report::{Cause, Fix, human};
use sparkwhy_settings::Settings;
use sparkwhy_settings::units::{KIB, MIB, spell_bytes};

use crate::draft::advice;
use crate::facts::{Node, SmallSide, StageFacts};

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
        Cause::SkewedJoin => for_join(facts, sizes, find_keys),
        _ => for_grouping(facts, find_keys),
    }
}

fn for_join(facts: &StageFacts, sizes: Option<(i64, i64)>, find_keys: String) -> Fix {
    let (settings, join) = (facts.run.settings_of(facts.stage), facts.operators().shuffle_join());
    let mut fix =
        join.map(|join| adaptive_split(facts, join, &settings, sizes)).unwrap_or_default();
    let small = join.and_then(|join| SmallSide::of(facts, join));
    if let Some(small) = small {
        fix.advice.push(format!(
            "A broadcast of the {} side, which holds {}, needs no shuffle, so no key is hot.",
            small.name,
            human::bytes(small.bytes)
        ));
    } else if fix.conf.is_empty() {
        let keeps_nulls = join.is_some_and(|join| join.says(&["Outer", "Anti"]));
        fix.advice.push(format!("Join the hot keys apart, with a broadcast of their few partners.{}", if keeps_nulls { " Null keys match nothing and all land in one partition: keep them out of the join and add them back." } else { "" }));
        // The snippet joins on shared names, and a broadcast side cannot keep its unmatched rows.
        let fits = join.is_some_and(|join| {
            join.list_after(" [") == join.list_after("], [")
                && !join.says(&["FullOuter", "RightOuter"])
        });
        fix.snippet = columns(facts)
            .filter(|_| fits)
            .and_then(|columns| {
                let first = columns.first()?;
                Some(vec![
                    format!("hot = F.col({first}).isin(HOT_KEYS) | F.col({first}).isNull()"),
                    format!(
                        "usual = large.where(~hot).join(other.where(~hot), [{}], how)",
                        columns.join(", ")
                    ),
                    format!(
                        "apart = large.where(hot).join(F.broadcast(other.where(hot)), [{}], how)",
                        columns.join(", ")
                    ),
                    "usual.unionByName(apart)".into(),
                ])
            })
            .unwrap_or_default();
    }
    fix.advice.push(find_keys);
    fix
}

fn for_grouping(facts: &StageFacts, find_keys: String) -> Fix {
    let operators = facts.operators();
    let keys = columns(facts).map(|columns| columns.join(", "));
    let (cure, snippet) = if operators.find(&["Window"]).is_some() {
        (
            "Add a column to the window's key, or filter out the hot keys and handle them apart.",
            None,
        )
    } else if operators.find(&["Aggregate", "Group"]).is_none()
        && operators.input_exchanges().any(|exchange| exchange.says(&["REPARTITION"]))
    {
        (
            "Drop the key from the repartition, or let Spark split large keys.",
            keys.map(|keys| format!("df.hint(\"rebalance\", {keys})")),
        )
    } else {
        // Sums and counts are combined before the shuffle, so what is skewed here gathers whole groups.
        let salted = |keys| {
            format!(
                "df.groupBy({keys}, (F.rand() * 16).cast(\"int\")).agg(PARTS).groupBy({keys}).agg(MERGE)"
            )
        };
        (
            "Filter out or handle the hot keys apart, or aggregate in two steps with a salt.",
            keys.map(salted),
        )
    };
    let first = format!(
        "{cure} Adaptive execution splits only joins and rebalances, and more partitions would keep a key's rows together."
    );
    Fix { snippet: snippet.into_iter().collect(), ..advice([first, find_keys]) }
}

/// As Python strings, where the keys are plain names.
fn columns(facts: &StageFacts) -> Option<Vec<String>> {
    let keys = facts.operators().keys();
    let is_plain =
        |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    keys.split(", ").map(|key| is_plain(key).then(|| format!("\"{key}\""))).collect()
}

/// Removes each obstacle that kept adaptive execution from splitting the partition.
fn adaptive_split(
    facts: &StageFacts,
    join: Node,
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
    if join.children().any(|side| side.shuffle_below().is_none()) {
        return advice([
            "Adaptive execution splits a join only if both sides come straight from a shuffle. Here one is bucketed, cached, or partitioned by an earlier operator.",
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
        if let Some(threshold) = settings.size(THRESHOLD).filter(|threshold| largest <= *threshold)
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
        if !obstacles.is_empty() && settings.size(PIECE_SIZE).is_some_and(|size| size > largest / 2)
        {
            set(PIECE_SIZE, spell_bytes(piece));
        }
        fix.arithmetic.push(format!(
            "{} in pieces of {} makes {}; the median partition holds {}.",
            human::bytes(largest),
            human::bytes(piece),
            human::counted(largest / piece, "task"),
            human::bytes(median)
        ));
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
