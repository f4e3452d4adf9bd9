//! One run's profile as the history keeps it: a baseline's form, and what a baseline leaves out.

use serde::{Deserialize, Serialize};
use sparkwhy_report::{KnownFinding, Report, Severity, StageRef};

use super::{Profile, Profiled};

#[derive(Serialize, Deserialize)]
struct Stored {
    profile: Profile,
    is_stream: bool,
    is_shared: bool,
    /// For each step, and for each query.
    stages: Vec<Vec<StageRef>>,
    queries: Vec<Option<u64>>,
}

impl Profile {
    pub(crate) fn to_stored(&self) -> String {
        let profile = self.clone().abridged();
        let stored = Stored {
            is_stream: profile.is_stream,
            is_shared: profile.is_shared,
            stages: profile.steps.iter().map(|step| step.stages.clone()).collect(),
            queries: profile.queries.iter().map(|query| query.first).collect(),
            profile,
        };
        serde_json::to_string(&stored).expect("every key is text")
    }
}

impl Profiled {
    pub fn from_stored(report: &str, profile: &str) -> serde_json::Result<Self> {
        let report: Report = serde_json::from_str(report)?;
        let Stored { mut profile, is_stream, is_shared, stages, queries } =
            serde_json::from_str(profile)?;
        profile.steps.iter_mut().zip(stages).for_each(|(step, stages)| step.stages = stages);
        profile.queries.iter_mut().zip(queries).for_each(|(query, first)| query.first = first);
        let findings = report.findings.iter().filter(|finding| finding.severity > Severity::Info);
        let findings = findings.map(KnownFinding::from).collect();
        Ok(Self { profile: Profile { is_stream, is_shared, findings, ..profile }, report })
    }
}
