//! What a job needs before it ships: the gate's judgement, and the bundle.

use serde::{Deserialize, Serialize};

use crate::{Comparison, Criterion, Fix, PlanDrawing, Report, StageRef, Standing, Unit};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Judgement {
    pub schema: u32,
    pub passed: bool,
    pub reason: String,
    /// Null when it passed.
    pub cause: Option<String>,
    pub baseline_runs: usize,
    /// Only the outcome, if that is what tripped.
    pub checks: Vec<Check>,
    /// The baseline's usual run, and this one.
    pub comparison: Comparison,
    /// Null unless a rollback command ran.
    pub rollback_succeeded: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Check {
    pub name: Criterion,
    pub status: Standing,
    pub summary: String,
    /// Null for the outcome and the plan.
    pub measured: Option<Measured>,
    /// Of a ratio, where it is worst.
    pub stages: Vec<StageRef>,
    /// The run time that the worsening costs.
    pub cost_ms: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Measured {
    pub baseline: f64,
    pub limit: f64,
    pub value: f64,
    pub unit: Unit,
    /// The job's own noise set the limit, being wider than the tolerance.
    pub widened: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    pub report: Report,
    /// In the form of a baseline file.
    pub baseline: serde_json::Value,
    /// The least growth first.
    pub risks: Vec<Risk>,
    pub plans: Vec<PlanDrawing>,
}

impl Bundle {
    /// The report, with the baseline and the risks added.
    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!(self.report);
        json["baseline"] = self.baseline.clone();
        json["risks"] = serde_json::json!(self.risks);
        json
    }
}

/// Something that has not gone wrong yet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Risk {
    pub title: String,
    pub summary: String,
    /// How many times today's data sets it off. Null where growth is not what does.
    pub growth: Option<f64>,
    pub sign: String,
    pub check: String,
    pub fix: Fix,
}
