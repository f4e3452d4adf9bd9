//! Matches the queries and stages of two profiles by their structure.

use std::collections::{BTreeMap, BTreeSet};

use sparkwhy_report::{PlanChange, StageRef, human};

use super::levels::median;
use super::{Gauge, Level, Levels, Profile, Query, Step};
use crate::facts::shape::is_call;

/// The share of words that two shapes must have in common.
const LEAST_LIKENESS: f64 = 0.5;
/// Of shapes with no exact match, only so many of the heaviest are compared with each other.
const MOST_COMPARED: usize = 400;
const CHANGES_NAMED: usize = 4;
const STAGES_NAMED: usize = 5;

pub(crate) struct Pairing {
    pub pairs: Vec<Pair>,
    pub plan_changes: Vec<PlanChange>,
    /// Says what a window holds that is in no pair.
    pub left_out: Option<String>,
}

/// The same work in two runs. One side is empty where only one run did it.
#[derive(Default)]
pub(crate) struct Pair {
    pub shape: String,
    pub before: Levels,
    pub after: Levels,
    pub before_stages: Vec<StageRef>,
    pub after_stages: Vec<StageRef>,
    /// How its plan or code differs.
    pub change: Option<String>,
    /// How many times as often the later run did it.
    pub repeats: f64,
    /// The logarithm of the growth of its largest source, however often a plan reads that.
    pub source_change: f64,
}

impl Pair {
    pub fn is_matched(&self) -> bool {
        self.before != Levels::default() && self.after != Levels::default()
    }

    pub fn growth(&self, gauge: Gauge) -> f64 {
        self.after[gauge] - self.before[gauge]
    }

    fn of(shape: &str, before: &[&Step], after: &[&Step]) -> Self {
        let levels = |steps: &[&Step]| Levels::pooled(steps.iter().map(|step| &step.levels));
        let stages = |steps: &[&Step]| {
            steps.iter().flat_map(|step| &step.stages).copied().take(STAGES_NAMED).collect()
        };
        let (old, new) = (levels(before), levels(after));
        let source = |steps: &[&Step]| {
            steps
                .iter()
                .map(|step| step.levels[Gauge::SourceRows] / step.levels[Gauge::Stages].max(1.0))
                .fold(0.0, f64::max)
        };
        Self {
            shape: shape.into(),
            source_change: Some((source(after) / source(before)).ln())
                .filter(|log| log.is_finite())
                .unwrap_or(0.0),
            repeats: new[Gauge::Stages].max(1.0) / old[Gauge::Stages].max(1.0),
            before: old,
            after: new,
            before_stages: stages(before),
            after_stages: stages(after),
            change: None,
        }
    }
}

impl Pairing {
    pub fn of(before: &Profile, after: &Profile) -> Self {
        let [mut old, mut new] = [before, after].map(steps_by_query);
        let weight = |steps: &BTreeMap<_, Vec<&Step>>, query: &Query| {
            steps
                .get(&Some(query.shape.clone()))
                .into_iter()
                .flatten()
                .map(|step| step.levels[Gauge::WallMs])
                .sum::<f64>()
        };
        let [old_queries, new_queries] = [(before, &old), (after, &new)].map(|(profile, steps)| {
            let mut queries: Vec<_> =
                profile.queries.iter().map(|query| (weight(steps, query), query)).collect();
            queries.sort_by(|one, other| other.0.total_cmp(&one.0));
            queries.into_iter().map(|(_, query)| query).collect::<Vec<_>>()
        });
        let (mut pairs, mut plan_changes) = (Vec::new(), Vec::new());
        for (was, is) in matches(&old_queries, &new_queries, |query| &query.shape) {
            let (Some(was), Some(is)) = (was, is) else { continue };
            let old_steps = old.remove(&Some(was.shape.clone())).unwrap_or_default();
            let new_steps = new.remove(&Some(is.shape.clone())).unwrap_or_default();
            let changes = differences(was, is);
            if changes.is_empty() {
                pairs.extend(pair_steps(&old_steps, &new_steps, false));
                continue;
            }
            pairs.push(Pair {
                change: Some(changes.join(" ")),
                repeats: is.count.usual / was.count.usual.max(1.0),
                ..Pair::of(&is.shape, &old_steps, &new_steps)
            });
            plan_changes.push(PlanChange {
                before_query: was.first,
                after_query: is.first,
                changes,
            });
        }
        let [old_rest, new_rest] =
            [old, new].map(|steps| heaviest_first(steps.into_values().flatten().collect()));
        pairs.extend(pair_steps(&old_rest, &new_rest, true));
        let mut pairing = Self { pairs, plan_changes, left_out: None };
        if after.windowed {
            pairing.fit_to_window(after);
        }
        pairing
    }

    /// Makes the earlier side do as much work as the window holds. A stream or a session repeats its
    /// stages as a matter of course; in any other job, more of them is a change.
    fn fit_to_window(&mut self, after: &Profile) {
        let is_new = |pair: &Pair| pair.before == Levels::default();
        let new: f64 = self
            .pairs
            .iter()
            .filter(|pair| is_new(pair))
            .map(|pair| pair.after[Gauge::WallMs])
            .sum();
        if after.is_shared && new > 0.0 {
            let new = human::duration(new as i64);
            self.left_out = Some(format!(
                "Stages that the baseline lacks ran for {new} in the window. They are taken for others' work, and not judged."
            ));
        }
        // What the window lacks counts only where new work may have taken its place.
        self.pairs.retain(|pair| pair.is_matched() || !after.is_shared && new > 0.0);
        let stages = |side: fn(&Pair) -> &Levels| {
            self.pairs.iter().map(|pair| side(pair)[Gauge::Stages]).sum::<f64>().max(1.0)
        };
        let matched: Vec<_> =
            self.pairs.iter().filter(|pair| pair.is_matched()).map(|pair| pair.repeats).collect();
        let common = if matched.is_empty() {
            stages(|pair| &pair.after) / stages(|pair| &pair.before)
        } else {
            median(matched)
        };
        let most = if after.is_stream || after.is_shared { f64::MAX } else { 1.0 };
        for pair in &mut self.pairs {
            let times = if pair.is_matched() { pair.repeats } else { common }.min(most);
            (pair.before, pair.repeats) = (pair.before.repeated(times), pair.repeats / times);
        }
    }

    /// The whole of each side. In a window, that is the sum of the pairs.
    pub fn wholes(&self, before: &Profile, after: &Profile) -> [Levels; 2] {
        if !after.windowed {
            return [before.whole.clone(), after.whole.clone()];
        }
        let old = Levels::pooled(self.pairs.iter().map(|pair| &pair.before));
        let new = Levels::pooled(self.pairs.iter().map(|pair| &pair.after));
        [(old, before), (new, after)].map(|(stages, profile)| {
            let own = [
                (Gauge::DurationMs, stages.level(Gauge::WallMs)),
                (Gauge::FailedJobs, profile.whole.level(Gauge::FailedJobs)),
            ];
            stages.with(own)
        })
    }
}

fn heaviest_first(mut steps: Vec<&Step>) -> Vec<&Step> {
    steps.sort_by(|one, other| other.levels[Gauge::WallMs].total_cmp(&one.levels[Gauge::WallMs]));
    steps
}

fn steps_by_query(profile: &Profile) -> BTreeMap<Option<String>, Vec<&Step>> {
    let mut steps = BTreeMap::<_, Vec<_>>::new();
    heaviest_first(profile.steps.iter().collect())
        .into_iter()
        .for_each(|step| steps.entry(step.query.clone()).or_default().push(step));
    steps
}

/// Under one plan, stages differ in shape only by how adaptive execution cut it.
fn pair_steps(before: &[&Step], after: &[&Step], shape_is_code: bool) -> Vec<Pair> {
    let pair = |(was, is): (Option<&Step>, Option<&Step>)| {
        let shape = is.or(was).map_or("", |step| &step.shape);
        let differs = |(was, is): &(&Step, &Step)| {
            shape_is_code && (&was.shape, &was.query) != (&is.shape, &is.query)
        };
        let change = was.zip(is).filter(differs).map(|(was, is)| match was.shape == is.shape {
            true => format!("{} is part of another query.", is.shape),
            false => format!("{} became {}.", was.shape, is.shape),
        });
        Pair { change, ..Pair::of(shape, was.as_slice(), is.as_slice()) }
    };
    matches(before, after, |step| &step.shape).into_iter().map(pair).collect()
}

fn words_of(shape: &str) -> impl Iterator<Item = &str> {
    shape.split([' ', '(', ')', ',', '>']).filter(|word| !["", "of"].contains(word))
}

pub(crate) fn likeness(one: &BTreeSet<&str>, other: &BTreeSet<&str>) -> f64 {
    one.intersection(other).count() as f64 / one.union(other).count().max(1) as f64
}

impl Profile {
    pub(crate) fn words(&self) -> BTreeSet<&str> {
        self.steps.iter().flat_map(|step| words_of(&step.shape)).collect()
    }
}

/// Equal shapes, then the most alike, then what is left of each side alone.
fn matches<'a, T>(
    before: &[&'a T],
    after: &[&'a T],
    shape: fn(&T) -> &String,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let mut places = BTreeMap::<_, Vec<usize>>::new();
    before
        .iter()
        .enumerate()
        .rev()
        .for_each(|(place, one)| places.entry(shape(one)).or_default().push(place));
    let mut partners: Vec<_> = after.iter().map(|one| places.get_mut(shape(one))?.pop()).collect();
    let mut free: BTreeSet<usize> = places.into_values().flatten().collect();
    let words = |one: &'a T| words_of(shape(one)).collect::<BTreeSet<_>>();
    let olds: Vec<_> =
        free.iter().take(MOST_COMPARED).map(|old| (*old, words(before[*old]))).collect();
    let mut candidates = Vec::new();
    for new in (0..after.len()).filter(|new| partners[*new].is_none()).take(MOST_COMPARED) {
        let own = words(after[new]);
        candidates.extend(
            olds.iter()
                .map(|(old, words)| (likeness(&own, words), *old, new))
                .filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS),
        );
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, old, new) in candidates {
        if partners[new].is_none() && free.remove(&old) {
            partners[new] = Some(old);
        }
    }
    let of_after =
        after.iter().zip(partners).map(|(new, old)| (old.map(|old| before[old]), Some(*new)));
    of_after.chain(free.into_iter().map(|old| (Some(before[old]), None))).collect()
}

/// In sentences, a join's change of method first.
fn differences(before: &Query, after: &Query) -> Vec<String> {
    let names: BTreeSet<_> = before.operators.keys().chain(after.operators.keys()).collect();
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for name in names {
        let [was, is] = [before, after]
            .map(|query| query.operators.get(name).copied().unwrap_or(Level::default()));
        let growth = is.usual - was.usual;
        // Queries of one shape can have several plans, in a mix that varies.
        let counts = growth.abs() >= 0.5
            || was.usual == 0.0
            || is.usual == 0.0 && after.count.usual >= before.count.usual;
        let in_all = is.usual * after.count.usual - was.usual * before.count.usual;
        if counts && growth.abs() > was.noise() && in_all * growth.signum() >= 0.5 {
            if growth > 0.0 { &mut come } else { &mut gone }.push(name.as_str());
        }
    }
    let mut sentences = Vec::new();
    gone.retain(|old| {
        let kin = |new: &&str| {
            let joins = old.contains("Join") && new.contains("Join");
            joins && old.split(['(', ')']).nth(1) == new.split(['(', ')']).nth(1)
                || old.contains("Scan") && old.split(" with ").next() == new.split(" with ").next()
        };
        let successor = come.iter().position(kin).map(|place| come.remove(place));
        sentences.extend(successor.map(|new| format!("{old} became {new}.")));
        successor.is_none()
    });
    for (verb, mut names) in [("gained", come), ("lost", gone)] {
        names.sort_by_key(|name| is_call(name));
        sentences.extend(
            (!names.is_empty())
                .then(|| format!("The plan {verb} {}.", human::list(names, CHANGES_NAMED))),
        );
    }
    if sentences.is_empty() && before.shape != after.shape {
        sentences.push(format!("{} became {}.", before.shape, after.shape));
    }
    sentences
}
