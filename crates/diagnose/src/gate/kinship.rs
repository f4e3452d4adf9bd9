//! Whether two profiles are of one job.

use crate::facts::is_session_name;
use crate::profile::{Gauge, Pair, Pairing, Profile, likeness};

/// Names that many jobs have, without their punctuation.
const GENERIC: &[&str] = &[
    "", "spark", "pyspark", "main", "mainpy", "app", "apppy", "job", "jobpy", "sparkjob", "myapp",
    "test", "etl",
];
/// Under another name, this much of both runs' time must be in stages of the very same shapes.
const LEAST_SHARE_IN_COMMON: f64 = 0.9;
/// So few stages are the same in many jobs.
const FEWEST_TELLING_STEPS: usize = 3;
/// Of the words in the shapes of all stages: under a generic name, and under one of the job's own.
const LEAST_LIKENESS: (f64, f64) = (0.75, 0.25);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kinship {
    SameJob,
    /// It has the job's own name and none of its structure: a rewrite, or a mistake.
    Namesake,
    Unrelated,
}

pub(crate) fn kinship(one: &Profile, other: &Profile, pairing: &Pairing) -> Kinship {
    let name = without_ids(&one.job);
    let is_namesake = name == without_ids(&other.job);
    let is_generic = is_generic_name(&one.job);
    let same = || pairing.pairs.iter().filter(|pair| pair.is_matched() && pair.change.is_none());
    let covers =
        |ms: f64, profile: &Profile| ms >= LEAST_SHARE_IN_COMMON * profile.whole[Gauge::WallMs];
    let is_covered = (other.windowed
        || covers(same().map(|pair| pair.before[Gauge::WallMs]).sum(), one))
        && (other.windowed && other.is_shared
            || covers(same().map(|pair| pair.after[Gauge::WallMs]).sum(), other));
    let (has_match, likeness) =
        (pairing.pairs.iter().any(Pair::is_matched), likeness(&one.words(), &other.words()));
    let is_same = match (is_namesake, is_generic) {
        (true, _) if other.steps.is_empty() => true,
        (true, false) => has_match || likeness >= LEAST_LIKENESS.1,
        (true, true) => {
            has_match && (is_covered && same().next().is_some() || likeness >= LEAST_LIKENESS.0)
        }
        (false, _) => is_covered && same().count() >= FEWEST_TELLING_STEPS,
    };
    match is_same {
        true => Kinship::SameJob,
        false if is_namesake && !is_generic => Kinship::Namesake,
        false => Kinship::Unrelated,
    }
}

pub(crate) fn is_generic_name(name: &str) -> bool {
    GENERIC.contains(&without_ids(name).as_str()) || is_session_name(name)
}

fn without_ids(name: &str) -> String {
    let is_id = |word: &&str| word.len() >= 4 && word.chars().all(|c| c.is_ascii_hexdigit());
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_id(word));
    words.flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect::<String>().to_lowercase()
}
