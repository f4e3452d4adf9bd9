//! Numbers with their run-to-run noise.

use std::collections::BTreeMap;
use std::ops::Index;

use serde::{Deserialize, Serialize, Serializer};

/// A worsening counts once it is this many deviations.
const DEVIATIONS: f64 = 3.0;
const LEAST_HELD_SHARE: f64 = 0.05;
const PAST_THE_LARGEST: f64 = 1.2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gauge {
    DurationMs,
    /// Without the wait for the first executor, if that came before any work did.
    AfterStartMs,
    ExecutorWaitMs,
    IdleMs,
    FailedJobs,
    Stages,
    Tasks,
    FailedTasks,
    /// Stages that run together share the clock.
    WallMs,
    /// Of that, the longest tasks' time past the mean.
    TailMs,
    CoreMs,
    RunMs,
    GcMs,
    DeserializeMs,
    /// Waiting for a store, the network or a CPU.
    WaitMs,
    WastedMs,
    /// From outside Spark, so not from caches or shuffles.
    SourceRows,
    Rows,
    RowsWritten,
    Bytes,
    ShuffleBytes,
    SpillBytes,
    // From here on, they do not add up.
    Slots,
    /// The most that a task read, over the mean.
    DataSkew,
    SkewRatio,
    GcPressure,
    SerializationOverhead,
}

/// The median over runs, and their spread.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(try_from = "[f64; 2]")]
pub(crate) struct Level {
    pub usual: f64,
    pub deviation: f64,
}

/// What is absent is zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels(BTreeMap<Gauge, Level>);

impl Level {
    pub fn exactly(usual: f64) -> Self {
        Self { usual, deviation: 0.0 }
    }

    /// The standard deviation, held down where one odd run inflates it, as long as the noise still
    /// covers the largest sample.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let samples: Vec<_> = samples.into_iter().collect();
        let (usual, mean) =
            (median(samples.clone()), samples.iter().sum::<f64>() / samples.len().max(1) as f64);
        let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
        let standard = (squares / (samples.len().max(2) - 1) as f64).sqrt();
        let typical = median(samples.iter().map(|sample| (sample - usual).abs()).collect());
        let reach = samples.iter().map(|sample| sample - usual).fold(0.0, f64::max);
        let held = standard.min((typical * DEVIATIONS).max(usual * LEAST_HELD_SHARE));
        Self { usual, deviation: held.max(reach * PAST_THE_LARGEST / DEVIATIONS) }
    }

    pub fn noise(self) -> f64 {
        self.deviation * DEVIATIONS
    }
}

/// Zero of none.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_unstable_by(f64::total_cmp);
    let last = samples.len().checked_sub(1);
    last.map_or(0.0, |last| samples[last / 2].midpoint(samples[last.div_ceil(2)]))
}

impl TryFrom<[f64; 2]> for Level {
    type Error = &'static str;

    fn try_from([usual, deviation]: [f64; 2]) -> Result<Self, Self::Error> {
        let is_sound = [usual, deviation].iter().all(|number| (0.0..1e30).contains(number));
        is_sound.then_some(Self { usual, deviation }).ok_or("expected two numbers of 0 or more")
    }
}

impl Serialize for Level {
    /// Rounded, so that a stored baseline is short to read.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rounded = |number: f64| -> serde_json::Value {
            if number >= 100.0 || number.fract() == 0.0 {
                (number.round() as i64).into()
            } else {
                ((number * 1e4).round() / 1e4).into()
            }
        };
        [rounded(self.usual), rounded(self.deviation)].serialize(serializer)
    }
}

impl Index<Gauge> for Levels {
    type Output = f64;

    fn index(&self, gauge: Gauge) -> &f64 {
        self.0.get(&gauge).map_or(&0.0, |level| &level.usual)
    }
}

impl FromIterator<(Gauge, Level)> for Levels {
    fn from_iter<I: IntoIterator<Item = (Gauge, Level)>>(levels: I) -> Self {
        Self(
            levels
                .into_iter()
                .filter(|(_, level)| level.usual > 0.0 || level.deviation > 0.0)
                .collect(),
        )
    }
}

impl Levels {
    pub fn level(&self, gauge: Gauge) -> Level {
        self.0.get(&gauge).copied().unwrap_or_default()
    }

    pub fn with(mut self, more: impl IntoIterator<Item = (Gauge, Level)>) -> Self {
        self.0.extend(Self::from_iter(more).0);
        self
    }

    /// Of parts of one run. Ratios are weighted by run time, and noise adds up, as a slow day slows all.
    pub fn pooled<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        let weight = |part: &Self| part[Gauge::RunMs].max(1.0);
        let all: f64 = parts.iter().map(|part| weight(part)).sum();
        let mut pooled = BTreeMap::<Gauge, Level>::new();
        for part in parts {
            for (gauge, level) in &part.0 {
                let share = if *gauge < Gauge::Slots { 1.0 } else { weight(part) / all };
                let sum = pooled.entry(*gauge).or_default();
                sum.usual += level.usual * share;
                sum.deviation += level.deviation * share;
            }
        }
        Self(pooled)
    }

    /// Of the same thing in several runs. A ratio counts only in those that have the thing.
    pub fn across(runs: &[Self]) -> Self {
        let gauges: std::collections::BTreeSet<_> =
            runs.iter().flat_map(|run| run.0.keys()).copied().collect();
        let level = |gauge: Gauge| {
            let counted = runs.iter().filter(|run| gauge < Gauge::Slots || !run.0.is_empty());
            (gauge, Level::of(counted.map(|run| run[gauge])))
        };
        gauges.into_iter().map(level).collect()
    }

    /// As if the work were done this many times.
    pub fn repeated(&self, times: f64) -> Self {
        let scaled = |(gauge, level): (&Gauge, &Level)| {
            let times = if *gauge < Gauge::Slots { times } else { 1.0 };
            (*gauge, Level { usual: level.usual * times, deviation: level.deviation * times })
        };
        self.0.iter().map(scaled).collect()
    }

    /// How many tasks ran at once, on average.
    pub fn parallelism(&self) -> f64 {
        (self[Gauge::CoreMs] / self[Gauge::WallMs].max(1.0)).max(1.0)
    }
}
