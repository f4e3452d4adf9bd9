//! Known errors, as data. The built-in catalogue and a team's own entries have one form.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::Regex;
use serde::Deserialize;
use sparkwhy_report::{Cause, Conf, Confidence, Retry, Symptom};

use crate::config::File;
use crate::trace::Trace;

macro_rules! catalogue {
    ($($file:literal),+ $(,)?) => {
        &[$(($file, include_str!(concat!("../signatures/", $file, ".toml")))),+]
    };
}

const CATALOGUE: &[(&str, &str)] = catalogue![
    "symptoms",
    "generic",
    "azure",
    "gcs",
    "harmless",
    "hdfs",
    "hive",
    "jdbc",
    "kafka",
    "kubernetes",
    "pyspark",
    "s3",
    "spark-core",
    "spark-sql",
    "stores",
    "streaming",
    "table-formats",
    "yarn"
];

/// Building the index costs as much as this many searches without it.
const SEARCHES_BEFORE_INDEX: usize = 24;

/// Parsed on first use, which a run without errors never reaches.
static BUILT_IN: LazyLock<Vec<Signature>> = LazyLock::new(|| {
    let parse = |(_, text): &(&str, &str)| {
        toml::from_str::<File>(text).expect("tests parse the catalogue").signature
    };
    CATALOGUE.iter().flat_map(parse).map(toml::Spanned::into_inner).collect()
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    pub id: String,
    pub contains: Vec<String>,
    pattern: Option<String>,
    #[serde(default)]
    within: Vec<String>,
    #[serde(default)]
    unless: Vec<String>,
    #[serde(default)]
    pub generic: bool,
    #[serde(default)]
    pub harmless: bool,
    pub cause: Option<Cause>,
    #[serde(default)]
    pub alternatives: Vec<Cause>,
    pub symptom: Option<Symptom>,
    pub confidence: Option<Confidence>,
    pub retry: Option<Retry>,
    pub summary: String,
    #[serde(default)]
    pub advice: Vec<String>,
    #[serde(default)]
    pub conf: Conf,
    pub example: Option<String>,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

/// The built-in signatures, and any that the user added, which take precedence.
#[derive(Debug, Default)]
pub struct Signatures {
    own: Vec<Signature>,
    /// Finds every literal in one pass, and gives for each the place of its signature.
    index: OnceLock<(AhoCorasick, Vec<usize>)>,
    searches: AtomicUsize,
}

#[derive(Clone, Copy)]
pub(crate) struct Match<'a> {
    pub signature: &'a Signature,
    /// The place of the matching error in the trace's chain.
    pub link: usize,
    pub literal: &'a str,
}

impl Signatures {
    pub(crate) fn add(&mut self, signature: Signature) -> Result<(), String> {
        let is_repeat = self.own.iter().any(|known| known.id == signature.id);
        if let Some(problem) =
            signature.problem().or(is_repeat.then(|| "the id is used twice".into()))
        {
            return Err(format!("signature `{}`: {problem}", signature.id));
        }
        self.own.push(signature);
        self.index = OnceLock::new();
        Ok(())
    }

    /// The texts that the user's signatures look for.
    pub fn own_literals(&self) -> impl Iterator<Item = &str> {
        self.own.iter().flat_map(|signature| &signature.contains).map(String::as_str)
    }

    /// The places of the signatures that may have a literal in one of the trace's errors.
    fn candidates(&self, trace: &Trace) -> BTreeSet<usize> {
        if self.searches.fetch_add(1, Relaxed) < SEARCHES_BEFORE_INDEX {
            return (0..self.all().count()).collect();
        }
        let (finder, places) = self.index.get_or_init(|| {
            let literals = || {
                self.all().enumerate().flat_map(|(place, signature)| {
                    signature.contains.iter().map(move |literal| (place, literal))
                })
            };
            // The other kinds take several times as long to build.
            let finder = AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(literals().map(|(_, literal)| literal));
            (
                finder.expect("the literals fit in memory already"),
                literals().map(|(place, _)| place).collect(),
            )
        });
        trace
            .links
            .iter()
            .flat_map(|link| finder.find_overlapping_iter(&link.flat))
            .map(|found| places[found.pattern()])
            .collect()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Signature> {
        self.own.iter().chain(BUILT_IN.iter())
    }

    /// The user's beat the built-in, the specific beat the generic, an error beats a harmless warning
    /// that it quotes, and then the deepest error wins.
    pub(crate) fn best(&self, trace: &Trace) -> Option<Match<'_>> {
        let matches = self
            .candidates(trace)
            .into_iter()
            .filter_map(|place| Some((place, self.all().nth(place)?.find(trace)?)));
        let rank = |(place, found): &(usize, Match)| {
            let signature = found.signature;
            let conditions = usize::from(signature.pattern.is_some())
                + usize::from(!signature.within.is_empty());
            (
                *place < self.own.len(),
                !trace.is_aside(found.link),
                !signature.generic,
                !signature.harmless,
                found.link,
                conditions,
                found.literal.len(),
                std::cmp::Reverse(*place),
            )
        };
        matches.max_by_key(rank).map(|(_, found)| found)
    }
}

impl Signature {
    fn find<'a>(&'a self, trace: &Trace) -> Option<Match<'a>> {
        // A bare phrase is common in prose and code, so it names a cause only as part of an exception.
        let needs_exception = self.generic
            && self.symptom.is_none()
            && self.cause != Some(Cause::Unknown)
            && self.within.is_empty();
        let mut errors = trace.links.iter().enumerate().rev().filter(|(_, error)| {
            !needs_exception || error.class.is_some() || !error.frames.is_empty()
        });
        let found = errors.find_map(|(link, error)| {
            let literal = self
                .contains
                .iter()
                .filter(|literal| error.says(literal))
                .max_by_key(|literal| literal.len())?;
            self.regex().is_none_or(|regex| regex.is_match(&error.text)).then_some(Match {
                signature: self,
                link,
                literal,
            })
        })?;
        let any_of =
            |literals: &[String]| literals.iter().any(|literal| trace.text.contains(literal));
        ((self.within.is_empty() || any_of(&self.within)) && !any_of(&self.unless)).then_some(found)
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| Regex::new(self.pattern.as_ref()?).ok()).as_ref()
    }

    fn problem(&self) -> Option<String> {
        if self.contains.is_empty() || self.contains.iter().any(|literal| literal.trim().is_empty())
        {
            return Some("`contains` needs at least one text, and none may be empty".into());
        }
        if self.id.trim().is_empty() || self.summary.trim().is_empty() {
            return Some("`id` and `summary` may not be empty".into());
        }
        if self.cause.is_some() == self.harmless {
            return Some("it needs either a `cause` or `harmless = true`".into());
        }
        if let Some(error) = self.pattern.as_deref().and_then(|pattern| Regex::new(pattern).err()) {
            return Some(format!("`pattern` is not a valid regular expression: {error}"));
        }
        let misses = self
            .example
            .as_deref()
            .is_some_and(|example| self.find(&Trace::parse(example)).is_none());
        misses.then(|| "it does not match its own `example`".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_signature_is_sound_and_wins_on_its_example() {
        let mut checked = crate::Config::default();
        let mut faults: Vec<_> = CATALOGUE
            .iter()
            .filter_map(|(file, text)| checked.add(file, text).err().map(|error| error.to_string()))
            .collect();
        let signatures = Signatures::default();
        for signature in signatures.all() {
            let winner = signature
                .example
                .as_deref()
                .and_then(|example| signatures.best(&Trace::parse(example)))
                .map(|found| &found.signature.id);
            if winner != Some(&signature.id) {
                faults.push(format!("the example of {} is read as {winner:?}", signature.id));
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }

    #[test]
    fn every_file_in_the_folder_is_in_the_catalogue() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/signatures")).unwrap();
        assert_eq!(files.count(), CATALOGUE.len());
    }
}
