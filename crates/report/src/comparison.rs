//! What changed between two runs, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Application, Cause, Factor, Finding, Side, StageRef, Unit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Comparison {
    pub schema: u32,
    pub before: Application,
    pub after: Application,
    /// Positive when the later run took longer.
    pub difference_ms: i64,
    /// Largest first. The parts add up to the difference.
    pub attribution: Vec<Share>,
    pub totals: Vec<Total>,
    /// Matched by structure, largest difference first.
    pub stages: Vec<StageChange>,
    pub plan_changes: Vec<PlanChange>,
    pub setting_changes: Vec<SettingChange>,
    /// Findings above `info` that only the later run has.
    pub appeared: Vec<Finding>,
    pub went_away: Vec<KnownFinding>,
    /// What limits the comparison.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Share {
    pub factor: Factor,
    pub ms: i64,
    pub reasons: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Total {
    pub metric: String,
    pub unit: Unit,
    pub before: f64,
    pub after: f64,
}

/// All stages of one structure, or of one query whose plan changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StageChange {
    pub shape: String,
    /// The first few.
    pub before_stages: Vec<StageRef>,
    pub after_stages: Vec<StageRef>,
    /// Their part of the run's time; stages that run together share it.
    pub before_ms: i64,
    pub after_ms: i64,
    /// What explains most of the difference.
    pub factor: Option<Factor>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlanChange {
    pub before_query: Option<u64>,
    pub after_query: Option<u64>,
    pub changes: Vec<String>,
}

/// A value is null where it is neither stated nor has a known default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SettingChange {
    pub key: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KnownFinding {
    pub cause: Cause,
    pub fingerprint: String,
    /// A baseline keeps none of what follows.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<StageRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
}

impl From<&Finding> for KnownFinding {
    fn from(finding: &Finding) -> Self {
        Self {
            cause: finding.cause,
            fingerprint: finding.fingerprint.clone(),
            summary: finding.summary.clone(),
            stages: finding.stages.clone(),
            side: finding.side,
        }
    }
}
