//! Structured Streaming's progress reports.

use serde::Deserialize;
use serde_json::{Result, from_str};
use sparkwhy_model::{BatchProgress, Event};

use super::properties::Properties;

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Progress<'a> {
    run_id: String,
    name: Option<String>,
    timestamp: String,
    batch_id: i64,
    duration_ms: Durations,
    state_operators: Vec<State>,
    #[serde(borrow)]
    event_time: Properties<'a>,
    #[serde(borrow)]
    sources: Vec<Source<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Durations {
    trigger_execution: i64,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct State {
    num_rows_total: i64,
    num_rows_removed: i64,
    memory_used_bytes: i64,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Source<'a> {
    num_input_rows: i64,
    #[serde(borrow)]
    metrics: Properties<'a>,
}

pub(super) fn progress(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(borrow)]
        progress: Progress<'a>,
    }
    fn sum<T>(items: &[T], value: fn(&T) -> i64) -> i64 {
        items.iter().map(value).fold(0, i64::saturating_add)
    }
    let Line { progress } = from_str(line)?;
    let batch = BatchProgress {
        id: progress.batch_id,
        started: progress
            .timestamp
            .parse::<jiff::Timestamp>()
            .ok()
            .map(jiff::Timestamp::as_millisecond),
        duration: progress.duration_ms.trigger_execution,
        input_rows: sum(&progress.sources, |source| source.num_input_rows),
        state_rows: sum(&progress.state_operators, |state| state.num_rows_total),
        state_rows_removed: sum(&progress.state_operators, |state| state.num_rows_removed),
        has_watermark: progress.event_time.get("watermark").is_some(),
        state_bytes: sum(&progress.state_operators, |state| state.memory_used_bytes),
        offsets_behind: progress
            .sources
            .iter()
            .filter_map(|source| source.metrics.get("maxOffsetsBehindLatest")?.parse().ok())
            .max(),
    };
    Ok(Event::StreamProgressed {
        run_id: progress.run_id,
        name: progress.name,
        batch: Box::new(batch),
    })
}

pub(super) fn terminated(line: &str) -> Result<Event> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Line {
        run_id: String,
        exception: Option<String>,
    }
    let Line { run_id, exception: error } = from_str(line)?;
    Ok(Event::StreamEnded { run_id, error })
}
