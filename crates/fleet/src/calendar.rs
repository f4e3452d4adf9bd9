//! Finds the hours, weekdays and days of the month at which a series stands apart.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use sparkwhy_diagnose::median;
use sparkwhy_report::Pattern;

use crate::chance::{LEAST_CHANGE, of_as_many, past_halfway};

const FEWEST_DAYS: usize = 3;
const LEAST_SHARE_OF_DAYS: f64 = 0.8;
/// Of a pattern in noise, over all the times of one kind.
const MOST_CHANCE: f64 = 0.005;
/// The usual level is that of a week to each side, and of at least this many runs.
const AROUND_SECONDS: i64 = 7 * 86_400;
const AROUND_RUNS: usize = 7;
const WEEKDAYS: [&str; 7] =
    ["Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays", "Saturdays", "Sundays"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Day {
    Any,
    OfWeek(i8),
    OfMonth(i8),
    LastOfMonth,
}

type Time = (Day, Option<i8>);
/// The runs of each day on which a time came round.
type Occasions = Vec<Vec<usize>>;

/// When a job's runs started.
pub(crate) struct Calendar {
    /// The more general kinds of time first, so that a pattern gets its widest true description.
    kinds: Vec<BTreeMap<Time, Occasions>>,
    /// Each day's runs, and those around them.
    days: Vec<[std::ops::Range<usize>; 2]>,
}

impl Calendar {
    /// `starts` are in order.
    pub fn of(starts: &[Timestamp]) -> Self {
        let times: Vec<_> = starts.iter().map(|start| Offset::UTC.to_datetime(*start)).collect();
        let kind = |day: fn(Date) -> Option<Day>, by_hour: bool| {
            let mut kind = BTreeMap::<Time, Occasions>::new();
            for (run, time) in times.iter().enumerate() {
                let Some(day) = day(time.date()) else { continue };
                let occasions = kind.entry((day, by_hour.then(|| time.hour()))).or_default();
                match occasions.last_mut().filter(|runs| times[runs[0]].date() == time.date()) {
                    Some(runs) => runs.push(run),
                    None => occasions.push(vec![run]),
                }
            }
            kind.retain(|_, occasions| occasions.len() >= FEWEST_DAYS);
            kind
        };
        let days: [fn(Date) -> Option<Day>; _] = [
            |date| Some(Day::OfWeek(date.weekday().to_monday_zero_offset())),
            |date| (date.day() == date.days_in_month()).then_some(Day::LastOfMonth),
            |date| Some(Day::OfMonth(date.day())),
        ];
        let of_days =
            [false, true].into_iter().flat_map(|by_hour| days.map(|day| kind(day, by_hour)));
        let kinds = [kind(|_| Some(Day::Any), true)].into_iter().chain(of_days).collect();
        let mut end = 0;
        let days = times.chunk_by(|one, next| one.date() == next.date()).map(|day| {
            let (first, at) = (end, starts[end].as_second());
            end += day.len();
            let [from, to] = [at - AROUND_SECONDS, at + AROUND_SECONDS]
                .map(|edge| starts.partition_point(|start| start.as_second() < edge));
            let around = from.min(first.saturating_sub(AROUND_RUNS))
                ..to.max(end + AROUND_RUNS).min(starts.len());
            [first..end, around]
        });
        Self { kinds, days: days.collect() }
    }

    /// Takes the patterns out of `values`, so that none is mistaken for a shift.
    pub fn remove_patterns(&self, values: &mut [f64]) -> Vec<Pattern> {
        let mut rest = values.to_vec();
        for [day, around] in &self.days {
            let usual = median(values[around.clone()].to_vec());
            rest[day.clone()].iter_mut().for_each(|value| *value -= usual);
        }
        let mut patterns = Vec::new();
        for kind in &self.kinds {
            let apart = |(time, occasions)| Some((time, effect(occasions, &rest, kind.len())?));
            let (slow, fast): (Vec<(&Time, _)>, _) =
                kind.iter().filter_map(apart).partition(|(_, (effect, _))| *effect > 0.0);
            for found in [slow, fast].into_iter().filter(|found| !found.is_empty()) {
                for (time, (effect, _)) in &found {
                    for run in kind[*time].iter().flatten() {
                        values[*run] -= effect;
                        rest[*run] -= effect;
                    }
                }
                patterns.push(Pattern {
                    when: in_words(found.iter().map(|(time, _)| **time)),
                    factor: median(found.iter().map(|(_, (effect, _))| *effect).collect()).exp(),
                    days: found.iter().map(|(_, (_, days))| *days).max().unwrap_or(0),
                });
            }
        }
        patterns
    }
}

/// With the number of days that show it. A day counts once, as its runs share its luck.
fn effect(occasions: &Occasions, rest: &[f64], times_tried: usize) -> Option<(f64, usize)> {
    let of = |runs: &Vec<usize>| median(runs.iter().map(|run| rest[*run]).collect());
    let days: Vec<_> = occasions.iter().map(of).collect();
    let effect = Some(median(days.clone())).filter(|effect| effect.abs() >= LEAST_CHANGE)?;
    let hits = past_halfway(days.iter().copied(), 0.0, effect);
    if (hits as f64) < LEAST_SHARE_OF_DAYS * days.len() as f64 {
        return None;
    }
    let own = || occasions.iter().flatten().map(|run| rest[*run]);
    let seen = past_halfway(rest.iter().copied(), 0.0, effect) - past_halfway(own(), 0.0, effect);
    let chance = of_as_many(hits, days.len(), seen, rest.len() - own().count());
    (chance * times_tried as f64 <= MOST_CHANCE).then_some((effect, hits))
}

fn in_words(times: impl Iterator<Item = Time>) -> String {
    let mut hours_of = BTreeMap::<Day, BTreeSet<i8>>::new();
    times.for_each(|(day, hour)| hours_of.entry(day).or_default().extend(hour));
    let days: Vec<_> = hours_of.into_iter().collect();
    let alike = days.chunk_by(|one, next| one.1 == next.1).map(|days| {
        let hours = Vec::from_iter(days[0].1.iter().copied());
        let spans = hours.chunk_by(|one, next| one + 1 == *next);
        let spans: Vec<_> = spans
            .map(|span| format!("from {:02}:00 to {:02}:59", span[0], span[span.len() - 1]))
            .collect();
        let names: Vec<_> = days.iter().map(|(day, _)| day.name()).collect();
        let hours = if spans.is_empty() { String::new() } else { spans.join(" and ") + " UTC " };
        match days[0].0 {
            Day::Any => format!("{hours}each day"),
            Day::OfWeek(_) => format!("{hours}on {}", names.join(" and ")),
            _ => format!("{hours}on the {} of the month", names.join(" and ")),
        }
    });
    alike.collect::<Vec<_>>().join(", and ")
}

impl Day {
    fn name(self) -> String {
        match self {
            Self::Any => String::new(),
            Self::OfWeek(day) => WEEKDAYS[day as usize].into(),
            Self::OfMonth(day @ (1 | 21 | 31)) => format!("{day}st"),
            Self::OfMonth(day @ (2 | 22)) => format!("{day}nd"),
            Self::OfMonth(day @ (3 | 23)) => format!("{day}rd"),
            Self::OfMonth(day) => format!("{day}th"),
            Self::LastOfMonth => "last day".into(),
        }
    }
}
