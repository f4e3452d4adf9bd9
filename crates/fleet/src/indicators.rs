//! What each indicator measures, and how it is told.

use sparkwhy_report::{Indicator, Move, RunSummary, human};

pub(crate) struct Scale {
    pub name: &'static str,
    pub of: fn(&RunSummary) -> f64,
    /// Added before ratios are taken, so that a change between two trifles is none.
    pub trifle: f64,
    told: fn(f64) -> String,
}

pub(crate) fn scale(indicator: Indicator) -> Scale {
    const MIB: f64 = 1_048_576.0;
    let scale = |name, of, trifle, told| Scale { name, of, trifle, told };
    let time: fn(f64) -> String = |ms| human::duration(ms as i64);
    let bytes: fn(f64) -> String = |bytes| human::bytes(bytes as i64);
    match indicator {
        Indicator::Duration => {
            scale("duration", |run| run.duration_ms.unwrap_or(0) as f64, 2e3, time)
        }
        Indicator::CoreHours => scale("core-hours", |run| run.core_hours, 0.002, human::hours),
        Indicator::MemoryHours => scale("GiB-hours", |run| run.memory_hours, 0.01, human::hours),
        Indicator::LongestStage => {
            scale("the longest stage", |run| run.longest_stage_ms as f64, 5e3, time)
        }
        Indicator::TaskTime => scale("task time", |run| run.task_ms as f64, 1e4, time),
        Indicator::GcTime => scale("GC time", |run| run.gc_ms as f64, 3e4, time),
        Indicator::SkewRatio => {
            scale("the skew ratio", |run| run.skew_ratio, 3.0, |ratio| format!("{ratio:.1}"))
        }
        Indicator::Shuffle => scale("shuffle", |run| run.shuffle_bytes as f64, 64.0 * MIB, bytes),
        Indicator::Spill => scale("spill", |run| run.spill_bytes as f64, 64.0 * MIB, bytes),
        Indicator::InputRows => {
            scale("input rows", |run| run.input_rows as f64, 1e4, |rows| human::count(rows as i64))
        }
    }
}

/// The time that a job takes, or what it holds for that time.
pub(crate) fn is_a_cost(indicator: Indicator) -> bool {
    matches!(indicator, Indicator::Duration | Indicator::CoreHours | Indicator::MemoryHours)
}

/// "duration went from 2m 10s to 3m 40s".
pub(crate) fn in_words(Move { indicator, before, after }: &Move) -> String {
    let Scale { name, told, .. } = scale(*indicator);
    format!("{name} went from {} to {}", told(*before), told(*after))
}
