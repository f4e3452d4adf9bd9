//! What differs between two runs as a whole, and so may explain any stage.

use sparkwhy_report::{KnownFinding, SettingChange, human};

use crate::profile::{Gauge, Pair, Pairing, Profile};

/// A logarithm: smaller changes of data, tasks or slots are no evidence.
pub(super) const LEAST_CHANGE: f64 = 0.05;
const KEYS_NAMED: usize = 3;

/// Words in the keys that bear on one thing.
pub(super) mod keys {
    pub const PARTITIONS: &str = "artition parallelism adaptive openCost split";
    pub const MEMORY: &str = "emory executor.cores task.cpus JavaOptions spill";
    pub const SPEED: &str = "erializer kryo ompress codec codegen ectorized arrow atchSize speculation \
        locality JavaOptions buffer InFlight committer worker.reuse maxRecordsPerFile";
    pub const EXECUTORS: &str =
        "executor.instances cores.max executor.cores task.cpus dynamicAllocation spark.master";
    pub const PLANS: &str =
        "roadcastJoinThreshold adaptive.enabled Join join. optimizer cbo ushdown ushDown bucketing";
}

pub(super) struct Clues<'a> {
    settings: &'a [SettingChange],
    /// Those that went away, and those that appeared.
    findings: [&'a [KnownFinding]; 2],
    /// Why the machines themselves may be slower or faster.
    pub surroundings: Option<String>,
    /// The logarithm of the growth of what is read from outside.
    pub source_change: f64,
    pub is_stream: bool,
}

/// Zero where either side has none.
pub(super) fn log_ratio(before: f64, after: f64) -> f64 {
    if before > 0.0 && after > 0.0 { (after / before).ln() } else { 0.0 }
}

pub(super) fn change_in(pair: &Pair, gauge: Gauge) -> f64 {
    log_ratio(pair.before[gauge], pair.after[gauge])
}

/// "40% of", "1.25x".
pub(super) fn times(log: f64) -> String {
    match log {
        ..0.0 => format!("{} of", human::percent(log.exp())),
        ..0.4 => format!("{:.2}x", log.exp()),
        _ => human::times(log.exp()),
    }
}

impl<'a> Clues<'a> {
    pub fn of(
        before: &Profile,
        after: &Profile,
        pairing: &Pairing,
        settings: &'a [SettingChange],
        findings: [&'a [KnownFinding]; 2],
    ) -> Self {
        let [old, new] = pairing.wholes(before, after);
        let versions = before
            .spark_version
            .as_ref()
            .zip(after.spark_version.as_ref())
            .filter(|(was, is)| was != is);
        Self {
            settings,
            findings,
            surroundings: versions
                .map(|(was, is)| format!("Spark {was} became {is}."))
                .or_else(|| all_moved_alike(pairing)),
            source_change: log_ratio(old[Gauge::SourceRows], new[Gauge::SourceRows]),
            is_stream: after.is_stream,
        }
    }

    /// Those that can explain a change in this direction.
    pub fn findings(&self, change: f64) -> &'a [KnownFinding] {
        self.findings[usize::from(change > 0.0)]
    }

    /// A sentence that names the changed settings with one of the words.
    pub fn naming(&self, words: &str) -> Option<String> {
        let keys = self.settings.iter().map(|change| &change.key);
        let keys = keys.filter(|key| words.split(' ').any(|word| key.contains(word)));
        Some(human::list(keys, KEYS_NAMED))
            .filter(|keys| !keys.is_empty())
            .map(|keys| format!("{keys} changed."))
    }

    /// The sentence, and after it any such settings.
    pub fn with_keys(&self, sentence: &str, words: &str) -> String {
        self.naming(words).map_or(sentence.into(), |keys| format!("{sentence} {keys}"))
    }
}

/// A change of code seldom slows unlike stages by one factor.
fn all_moved_alike(pairing: &Pairing) -> Option<String> {
    let all: f64 = pairing.pairs.iter().map(|pair| pair.before[Gauge::CoreMs]).sum();
    let main = pairing.pairs.iter().filter(|pair| pair.before[Gauge::CoreMs] >= all / 50.0);
    let is_same_work =
        |pair: &Pair| pair.change.is_none() && change_in(pair, Gauge::Rows).abs() < LEAST_CHANGE;
    let changes: Vec<_> = main
        .map(|pair| if is_same_work(pair) { change_in(pair, Gauge::CoreMs) } else { 0.0 })
        .collect();
    let mean = changes.iter().sum::<f64>() / changes.len() as f64;
    let are_alike = changes.iter().all(|change| (0.5..1.6).contains(&(change / mean)));
    (changes.len() >= 3 && mean.abs() > 3.0 * LEAST_CHANGE && are_alike).then(|| {
        format!(
            "All {} main stages took about {} the core time for the same work.",
            changes.len(),
            times(mean)
        )
    })
}
