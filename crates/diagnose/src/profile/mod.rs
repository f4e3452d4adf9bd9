//! A run in a few numbers for each kind of stage and query: what comparisons work on. Several
//! profiles merge into a baseline, which is stored, so the names here are a file format.

mod levels;
mod measure;
mod pairing;
pub(crate) mod settings;
mod stored;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sparkwhy_report::{Conf, KnownFinding, Report, StageRef};

pub use levels::median;
pub(crate) use levels::{Gauge, Level, Levels};
pub(crate) use pairing::{Pair, Pairing, likeness};

pub(crate) const FORMAT: u32 = 1;
const STEPS_KEPT: usize = 200;
const QUERIES_KEPT: usize = 100;
const LESSER_STEPS: &str = "all lesser stages";

pub struct Profiled {
    pub report: Report,
    pub profile: Profile,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub(crate) format: u32,
    pub(crate) job: String,
    pub(crate) runs: Vec<String>,
    pub(crate) spark_version: Option<String>,
    /// It covers a span of each run, so only figures for each stage mean anything.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) windowed: bool,
    #[serde(skip)]
    pub(crate) is_stream: bool,
    /// A notebook or a server, which also does others' work.
    #[serde(skip)]
    pub(crate) is_shared: bool,
    pub(crate) whole: Levels,
    #[serde(default)]
    pub(crate) settings: Conf,
    #[serde(default, rename = "finding", skip_serializing_if = "Vec::is_empty")]
    pub(crate) findings: Vec<KnownFinding>,
    #[serde(default, rename = "query", skip_serializing_if = "Vec::is_empty")]
    pub(crate) queries: Vec<Query>,
    #[serde(default, rename = "stage", skip_serializing_if = "Vec::is_empty")]
    pub(crate) steps: Vec<Step>,
}

/// All queries of one shape.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Query {
    pub shape: String,
    pub count: Level,
    /// How many of each one such query has.
    pub operators: BTreeMap<String, Level>,
    #[serde(skip)]
    pub first: Option<u64>,
}

/// All stages of one shape in queries of one shape.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    pub shape: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    #[serde(rename = "usual")]
    pub levels: Levels,
    #[serde(skip)]
    pub stages: Vec<StageRef>,
}

impl Profile {
    /// Small enough to store and to read, and in an order that does not depend on times.
    pub(crate) fn abridged(mut self) -> Self {
        self.steps.sort_by(|one, other| {
            other.levels[Gauge::WallMs].total_cmp(&one.levels[Gauge::WallMs])
        });
        let mut queries = std::collections::BTreeSet::new();
        let (mut kept, mut lesser) = (Vec::new(), Vec::new());
        for step in self.steps {
            let has_room = step
                .query
                .as_ref()
                .is_none_or(|query| queries.contains(query) || queries.len() < QUERIES_KEPT);
            if has_room && kept.len() < STEPS_KEPT {
                queries.extend(step.query.clone());
                kept.push(step);
            } else {
                lesser.push(step.levels);
            }
        }
        kept.sort_by(|one, other| (&one.query, &one.shape).cmp(&(&other.query, &other.shape)));
        kept.extend((!lesser.is_empty()).then(|| Step {
            shape: LESSER_STEPS.into(),
            levels: Levels::pooled(&lesser),
            ..Step::default()
        }));
        self.steps = kept;
        self.queries.retain(|query| queries.contains(&query.shape));
        for finding in &mut self.findings {
            (finding.summary, finding.stages, finding.side) = Default::default();
        }
        self
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("every key is text")
    }
}
