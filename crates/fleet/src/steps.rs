//! Finds where a series steps to a new level and stays there.

use std::ops::Range;

use sparkwhy_diagnose::median;

use crate::chance::{LEAST_CHANGE, of_as_many, past_halfway};

pub(crate) const FEWEST_BEFORE: usize = 5;
/// Fewer are a spike. Each longer window finds smaller steps, later.
pub(crate) const WINDOWS: [usize; 4] = [3, 6, 12, 24];
pub(crate) const WIDEST: usize = 24;
const LEAST_NOISE: f64 = 0.02;
const STANDARD_ERRORS: f64 = 4.0;
/// Divided by the number of runs, it is added to those: few runs give a poor measure of noise.
const DOUBT: f64 = 20.0;
const MOST_CHANCE: f64 = 1e-3;

pub(crate) struct Step {
    /// The runs that show each level. They meet at the step.
    pub before: Range<usize>,
    pub after: Range<usize>,
}

pub(crate) fn steps(values: &[f64]) -> Vec<Step> {
    // Neighbours' differences measure the noise whatever steps there are.
    let jitter = median(values.array_windows().map(|[one, next]| (next - one).abs()).collect());
    let noise = (jitter / 0.954).max(LEAST_NOISE);
    let (mut found, mut at) = (Vec::<Step>::new(), FEWEST_BEFORE);
    while at + WINDOWS[0] <= values.len() {
        let start = found.last().map_or(0, |last| last.after.start);
        match near(values, start.max(at.saturating_sub(WIDEST))..at, noise) {
            Some(step) => {
                if let Some(last) = found.last_mut() {
                    last.after.end = last.after.end.min(step.after.start);
                }
                at = step.after.start + WINDOWS[0];
                found.push(step);
            }
            None => at += 1,
        }
    }
    found
}

fn near(values: &[f64], before: Range<usize>, noise: f64) -> Option<Step> {
    let (at, earlier) = (before.end, &values[before.clone()]);
    let level = median(earlier.to_vec());
    WINDOWS.into_iter().find_map(|size| {
        let later = values.get(at..at + size)?;
        let change = median(later.to_vec()) - level;
        // Of a difference of two medians.
        let error = 1.253 * noise * (1.0 / earlier.len() as f64 + 1.0 / size as f64).sqrt();
        if change.abs() < LEAST_CHANGE.max(error * (STANDARD_ERRORS + DOUBT / values.len() as f64))
        {
            return None;
        }
        // A job that often takes the other time has two kinds of run, and no step.
        let [seen, hits] =
            [earlier, later].map(|side| past_halfway(side.iter().copied(), level, change));
        if of_as_many(hits, size, seen, earlier.len()) > MOST_CHANCE
            || is_drift(earlier, later, level, change)
        {
            return None;
        }
        let gain = |first: &usize| -> f64 {
            let each = |value: &f64| (value - level).abs() - (value - level - change).abs();
            // In doubt, a slow run next to the step is a spike, since few runs are fast by chance.
            values[*first..at + size].iter().map(each).sum::<f64>() + change * 0.1 * *first as f64
        };
        let places =
            (before.start + WINDOWS[0]).max(at.saturating_sub(WINDOWS[1]))..=at + size - WINDOWS[0];
        let first = places.max_by(|one, other| gain(one).total_cmp(&gain(other)))?;
        Some(Step { before: before.start..first, after: first..at + size })
    })
}

/// Whether a slope fits at least as well as a step.
fn is_drift(earlier: &[f64], later: &[f64], level: f64, change: f64) -> bool {
    let slope = change / (earlier.len() + later.len()) as f64 * 2.0;
    let middle = (earlier.len() - 1) as f64 / 2.0;
    let misfit = |fit: &dyn Fn(usize) -> f64| -> f64 {
        let all = earlier.iter().chain(later).enumerate();
        all.map(|(place, value)| (value - level - fit(place)).abs()).sum()
    };
    let as_step = misfit(&|place| if place < earlier.len() { 0.0 } else { change });
    misfit(&|place| slope * (place as f64 - middle)) * 0.85 <= as_step
}
