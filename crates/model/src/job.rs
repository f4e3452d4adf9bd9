use std::sync::Arc;

use crate::{Millis, Position};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Job {
    pub id: u32,
    pub name: String,
    pub description: Option<String>,
    pub group: Option<String>,
    /// Includes stages that were skipped.
    pub stage_ids: Vec<u32>,
    pub sql_execution: Option<u64>,
    pub settings: Arc<[(String, String)]>,
    pub submitted: Option<Millis>,
    pub start_position: Position,
    pub end: Option<JobEnd>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct JobEnd {
    pub at: Option<Millis>,
    pub error: Option<String>,
    pub position: Position,
}

impl Job {
    pub fn succeeded(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.error.is_none())
    }

    pub fn duration(&self) -> Option<i64> {
        Some(self.end.as_ref()?.at?.saturating_sub(self.submitted?))
    }
}
