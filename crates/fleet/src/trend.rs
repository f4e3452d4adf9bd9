//! One job over time.

use std::ops::Range;

use sparkwhy_diagnose::median;
use sparkwhy_report::{Comparison, Indicator, Move, Outcome, Point, RunSummary, Shift, Trend};

use crate::calendar::Calendar;
use crate::chance::LEAST_CHANGE;
use crate::indicators::{in_words, is_a_cost, scale};
use crate::steps::{FEWEST_BEFORE, Step, WIDEST, WINDOWS, steps};

/// Enough for a year of an hourly job.
pub const RUNS_ANALYSED: usize = 10_000;
const RUNS_LISTED: usize = 1000;
const MOVES_TOLD: usize = 3;
/// Noise places one change this many runs apart in two indicators.
const SAME_CHANGE: usize = 2;

/// `all` are in order of time.
pub fn trend(job: &str, all: &[&RunSummary]) -> Trend {
    let listed = all[all.len().saturating_sub(RUNS_LISTED)..].iter().map(|run| Point::from(*run));
    let mut trend = Trend { job: job.into(), runs: listed.collect(), ..Trend::default() };
    let is_whole = |run: &&RunSummary| {
        run.is_comparable && run.outcome == Some(Outcome::Succeeded) && run.duration_ms.is_some()
    };
    let mut runs: Vec<_> = all.iter().copied().filter(is_whole).collect();
    // A run known from text logs alone has no figures to hold against the others'.
    if runs.iter().any(|run| run.has_events) {
        runs.retain(|run| run.has_events);
    }
    let fewest = FEWEST_BEFORE + WINDOWS[0];
    if !all.iter().any(|run| run.is_comparable) {
        trend.not_checked = Some("These runs are streams or sessions, have a name that many jobs have, or lost events. Set spark.sparkwhy.job to tell a batch job's runs apart.".into());
    } else if runs.len() < fewest {
        trend.not_checked =
            Some(format!("Shifts are looked for once {fewest} runs have ended without failing."));
    } else {
        let calendar = Calendar::of(&runs.iter().map(|run| run.started_at).collect::<Vec<_>>());
        let mut found = Vec::new();
        for indicator in Indicator::ALL.iter().copied() {
            let scale = scale(indicator);
            let mut values: Vec<_> =
                runs.iter().map(|run| ((scale.of)(run).max(0.0) + scale.trifle).ln()).collect();
            if values.iter().all(|value| *value == values[0]) {
                continue;
            }
            let patterns = calendar.remove_patterns(&mut values);
            if indicator == Indicator::Duration {
                trend.patterns = patterns;
            }
            found.extend(steps(&values).into_iter().map(|step| (indicator, step)));
        }
        trend.shifts = shifts(job, &runs, found);
    }
    trend
}

fn shifts(job: &str, runs: &[&RunSummary], mut found: Vec<(Indicator, Step)>) -> Vec<Shift> {
    found.sort_by_key(|(_, step)| step.after.start);
    let together =
        found.chunk_by_mut(|(_, one), (_, next)| next.after.start - one.after.start <= SAME_CHANGE);
    let mut shifts: Vec<_> = together.map(|steps| shift(job, runs, steps)).collect();
    for place in 0..shifts.len() {
        let own = shifts[place].moves[0];
        let later = shifts[place + 1..].iter().flat_map(|shift| &shift.moves);
        let latest = later.rev().find(|other| other.indicator == own.indicator).copied();
        // The end of a holiday, or of a spell of empty input, is no regression.
        let first =
            |shift: &Shift| runs.partition_point(|run| run.started_at < shift.first.started_at);
        let recent = shifts[..place]
            .iter()
            .filter(|earlier| first(&shifts[place]) - first(earlier) <= WIDEST);
        let dip = recent
            .flat_map(|earlier| &earlier.moves)
            .find(|other| other.indicator == own.indicator);
        let is_a_return = dip.is_some_and(|other| own.after <= other.before * LEAST_CHANGE.exp());
        shifts[place].is_regression &= !is_a_return;
        shifts[place].holds =
            latest.is_none_or(|now| (now.after - own.before) / (own.after - own.before) > 0.5);
    }
    shifts
}

fn shift(job: &str, runs: &[&RunSummary], steps: &mut [(Indicator, Step)]) -> Shift {
    let level = |indicator, side: &Range<usize>| {
        median(runs[side.clone()].iter().map(|run| (scale(indicator).of)(run)).collect())
    };
    let moved = |(indicator, step): &(Indicator, Step)| Move {
        indicator: *indicator,
        before: level(*indicator, &step.before),
        after: level(*indicator, &step.after),
    };
    let is_worse = |one: &Move| is_a_cost(one.indicator) && one.after > one.before;
    steps.sort_by_key(|step| (!is_worse(&moved(step)), step.0));
    let moves: Vec<_> = steps.iter().map(moved).collect();
    let (foremost, step) = (moves[0], &steps[0].1);
    // Of several that are as typical, the nearest to the step has the fewest other changes.
    let typical = |side: &mut dyn Iterator<Item = usize>, level: f64| {
        let distance = |run: &usize| ((scale(foremost.indicator).of)(runs[*run]) - level).abs();
        let nearest =
            side.take(WINDOWS[1]).min_by(|one, other| distance(one).total_cmp(&distance(other)));
        Point::from(runs[nearest.expect("each side has runs")])
    };
    let told: Vec<_> = moves
        .iter()
        .filter(|one| *one == &foremost || !is_a_cost(one.indicator))
        .map(in_words)
        .take(MOVES_TOLD)
        .collect();
    let mut summary = told.join("; ") + ".";
    summary[..1].make_ascii_uppercase();
    Shift {
        job: job.into(),
        first: runs[step.after.start].into(),
        is_regression: is_worse(&foremost),
        holds: true,
        summary,
        before: typical(&mut step.before.clone().rev(), foremost.before),
        after: typical(&mut step.after.clone(), foremost.after),
        moves,
        reason: None,
        comparison: None,
    }
}

/// `comparison` is of the shift's typical runs. It accounts for time, so a shift in anything else
/// gets no reason from it.
pub fn explain(shift: &mut Shift, comparison: Comparison) {
    let time = shift.moves.iter().find(|one| one.indicator == Indicator::Duration);
    shift.reason = time.and_then(|time| {
        let share = comparison
            .attribution
            .iter()
            .find(|share| (share.ms > 0) == (time.after > time.before))?;
        Some(format!("{}: {}", share.factor, share.reasons.first()?))
    });
    shift.comparison = Some(comparison);
}

/// Whether a regression is none that `earlier` knew. More runs can move one by a few places.
pub fn is_news(shift: &Shift, earlier: &Trend) -> bool {
    let place =
        |shift: &Shift| earlier.runs.partition_point(|run| run.started_at < shift.first.started_at);
    let is_recent = earlier.runs.len() - place(shift) <= 2 * WIDEST;
    let is_it = |known: &Shift| {
        known.is_regression && known.holds && place(known).abs_diff(place(shift)) < WINDOWS[0]
    };
    shift.is_regression && shift.holds && is_recent && !earlier.shifts.iter().any(is_it)
}
