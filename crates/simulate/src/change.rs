//! What a replay does differently from the recorded run.

use std::collections::BTreeMap;

use sparkwhy_model::{
    Attempt, ExecutorIndex, Measure, Millis, STANDARD_QUANTILES, Stage, StageKey,
};

/// More pieces than any cluster has slots gain nothing.
const MOST_PIECES: i64 = 100_000;
/// A year. Longer times are damage, and would overflow the clock.
pub(crate) const LONGEST_MS: i64 = 366 * 24 * 3_600_000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Change {
    pub stages: BTreeMap<StageKey, Edit>,
    /// Spells of the driver's own work that fall away: by recorded start, the recorded end.
    pub driver: BTreeMap<Millis, Millis>,
    /// The executors are there from the start.
    pub no_wait_for_slots: bool,
    /// No executor is released for being idle.
    pub no_releases: bool,
    /// How many times the recorded slots there are.
    pub slots: Option<f64>,
}

/// A change to the tasks of one stage attempt.
#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Every task takes this share of its time.
    Scale(f64),
    /// No task takes longer than this.
    Cap(i64),
    /// Longer tasks are cut into pieces of at most this length.
    Split(i64),
    /// The stage's work becomes `work` in all, in equal tasks.
    Even { tasks: i64, work: i64 },
    /// Tasks on these executors take this share of their time.
    ScaleOn(Vec<ExecutorIndex>, f64),
    /// Only each partition's successful attempt runs.
    NoFailures,
}

impl Change {
    pub fn of_stage(key: StageKey, edit: Edit) -> Self {
        Self { stages: [(key, edit)].into(), ..Self::default() }
    }

    pub fn of_slots(factor: f64) -> Self {
        Self { slots: Some(factor), ..Self::default() }
    }

    /// Of two edits to one stage, the first stands.
    pub fn merge(&mut self, other: Self) {
        other.stages.into_iter().for_each(|(key, edit)| _ = self.stages.entry(key).or_insert(edit));
        self.driver.extend(other.driver);
        self.no_wait_for_slots |= other.no_wait_for_slots;
        self.no_releases |= other.no_releases;
        self.slots = self.slots.or(other.slots);
    }

    /// How much of the driver's time between two recorded moments falls away.
    pub fn driver_saving(&self, from: Millis, to: Millis) -> i64 {
        let spells = self.driver.range(..to).rev().take_while(|(_, end)| **end > from);
        spells
            .map(|(start, end)| (*end).min(to).saturating_sub((*start).max(from)))
            .fold(0, i64::saturating_add)
    }
}

impl Edit {
    /// The stage's task durations under this edit.
    pub fn apply(&self, stage: &Stage) -> Vec<i64> {
        let scaled = |duration: i64, share: f64| (duration as f64 * share.max(0.0)).round() as i64;
        match self {
            Self::Scale(share) => durations(stage, |task| scaled(task.duration, *share)),
            Self::Cap(most) => durations(stage, |task| task.duration.min(*most).max(0)),
            Self::ScaleOn(executors, share) => durations(stage, |task| {
                scaled(task.duration, if executors.contains(&task.executor) { *share } else { 1.0 })
            }),
            Self::NoFailures => {
                durations(stage, |task| if task.succeeded { task.duration } else { 0 })
            }
            Self::Even { tasks, work } => even((*tasks).clamp(1, MOST_PIECES), *work).collect(),
            Self::Split(longest) => {
                let whole = recorded(stage);
                let least = whole.iter().sum::<i64>() / MOST_PIECES + 1;
                let pieces =
                    |duration: i64| even(1 + (duration - 1) / (*longest).max(least), duration);
                whole.into_iter().flat_map(pieces).collect()
            }
        }
    }
}

/// Spreads the remainder, so that nothing is lost to rounding.
fn even(tasks: i64, work: i64) -> impl Iterator<Item = i64> {
    let (tasks, work) = (tasks.max(1), work.max(0));
    (0..tasks).map(move |task| work / tasks + i64::from(task < work % tasks))
}

pub(crate) fn recorded(stage: &Stage) -> Vec<i64> {
    durations(stage, |task| task.duration)
}

/// By task index. A retry waits for the attempt before it, so they count as one task. A speculative
/// copy runs in a spare slot, and the original lasts until either has won.
fn durations(stage: &Stage, time: impl Fn(&Attempt) -> i64) -> Vec<i64> {
    if stage.tasks.is_collapsed() {
        return from_quantiles(stage).map(|task| time(&task)).collect();
    }
    let mut by_index = vec![0; stage.tasks.attempts().len()];
    let mut strays = Vec::new();
    for task in stage.tasks.attempts().filter(|task| !task.speculative) {
        let time = time(&Attempt { duration: task.duration.clamp(0, LONGEST_MS), ..task });
        match by_index.get_mut(task.index as usize) {
            Some(sum) => *sum += time,
            None => strays.push(time),
        }
    }
    by_index.append(&mut strays);
    by_index
}

/// Tasks that have a collapsed stage's distribution, in an order that favours no size.
fn from_quantiles(stage: &Stage) -> impl Iterator<Item = Attempt> {
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    let known = stage.tasks.quantiles(Measure::Duration, &STANDARD_QUANTILES).unwrap_or_default();
    let count = if known.is_empty() { 0 } else { stage.counts.succeeded };
    let mean = stage.task_duration / i64::from(count.max(1));
    let at = move |quantile: f64| {
        let step = STANDARD_QUANTILES
            .partition_point(|kept| *kept <= quantile)
            .min(STANDARD_QUANTILES.len() - 2);
        known[step].clamp(0, LONGEST_MS)
    };
    let shape: Vec<_> =
        (0..count).map(|index| at((f64::from(index) * GOLDEN_RATIO).fract())).collect();
    let stretch = mean as f64 * f64::from(count) / shape.iter().sum::<i64>().max(1) as f64;
    let longest = stage.slowest.first().map_or(0, |slowest| slowest.task.duration());
    shape.into_iter().zip(0..).map(move |(duration, index)| {
        let duration =
            if index == 0 { longest } else { (duration as f64 * stretch).round() as i64 };
        Attempt {
            index,
            duration: duration.clamp(0, LONGEST_MS),
            succeeded: true,
            ..Attempt::default()
        }
    })
}
