//! Typed Spark events, and the [`Run`] that they fold into. Knows nothing of files or sockets.

mod cache;
pub mod event;
mod executor;
mod fold;
mod job;
mod jvm;
mod live;
mod logs;
mod metrics;
mod run;
mod scope;
mod sql;
mod stage;
mod streaming;
mod tasks;

pub use cache::{CachedRdd, StorageLevel};
pub use event::Event;
pub use executor::{Executor, ExecutorIndex, Removal};
pub use fold::{Budget, Fold};
pub use job::{Job, JobEnd};
pub use jvm::{Collection, GcLog, HeapClass, HeapHistogram, Thread, ThreadDump};
pub use live::{DriverLoad, Live, TaskProgress};
pub use logs::{LogRecord, LogTime, Mark, Milestones, Process, PythonStack, RecordKind, TextLog};
pub use metrics::{Measure, Metric, Metrics, Peak, Peaks};
pub use run::{Application, Launch, Position, Retired, Run};
pub use scope::{Extent, Scope};
pub use sql::{
    Plan, PlanMetric, PlanNode, SqlEnd, SqlExecution, SqlMetricKind, SqlTotal, SqlUpdate, SqlValue,
};
pub use stage::{Outlier, Rdd, Stage, StageKey, StageStatus, TaskFailure};
pub use streaming::{BatchProgress, StreamingQuery};
pub use tasks::{
    Attempt, EndReason, ExecutorShare, Locality, RunningTask, STANDARD_QUANTILES, Task, TaskCounts,
    TaskStatus, Tasks,
};

/// Milliseconds since the Unix epoch, on the driver's clock.
pub type Millis = i64;
