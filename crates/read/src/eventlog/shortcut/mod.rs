//! Quicker ways through the lines that make up most of a log. Each either gives what the plain
//! path gives or declines the line; `tests/shortcuts.rs` holds them to that.

mod accumulables;
mod job_start;
mod scan;
mod template;

pub(super) use job_start::without_rdds;
use scan::Scan;
pub(super) use template::Templates;

/// The execution whose plan this line replaces, when it has Spark's own spelling and its end.
pub(super) fn plan_update_of(line: &[u8]) -> Option<u64> {
    let mut scan = Scan(line);
    scan.literal(br#"{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate","executionId":"#)?;
    let execution = scan.integer()?.try_into().ok()?;
    scan.literal(br#","physicalPlanDescription":"#)?;
    line.ends_with(b"}}").then_some(execution)
}
