use std::collections::VecDeque;

use crate::{Millis, Position};

/// One run of a Structured Streaming query.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StreamingQuery {
    pub name: Option<String>,
    /// The most recent ones, oldest first.
    pub batches: VecDeque<BatchProgress>,
    pub batch_count: u64,
    pub error: Option<(String, Position)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct BatchProgress {
    pub id: i64,
    pub started: Option<Millis>,
    pub duration: i64,
    pub input_rows: i64,
    pub state_rows: i64,
    pub state_rows_removed: i64,
    pub state_bytes: i64,
    pub has_watermark: bool,
    /// Only Kafka sources report it.
    pub offsets_behind: Option<i64>,
}
