//! The public ids: users filter, suppress and alert on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Defines an enum whose variants are spelled in kebab case everywhere.
macro_rules! ids {
    ($(#[$doc:meta])* $name:ident: $($variant:ident),+ $(,)?) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(formatter)
            }
        }
    };
}

ids! {
    /// `critical` ended the job or costs most of it; `warning` is worth an engineer's hour.
    Severity: Info, Warning, Critical,
}

ids! { Confidence: Low, Medium, High }

ids! { Layer: Code, Data, Resources, Infrastructure }

ids! { Side: Driver, Executor }

ids! {
    /// Whether running a failed application again, unchanged, would work.
    Retry: Helps, Futile, Unknown,
}

ids! {
    /// `incomplete` means that the input does not record an end.
    Outcome: Succeeded, Incomplete, Failed,
}

ids! { OutcomeBasis: EventLog, DriverLog, ExitStatus, ClusterManager }

ids! {
    /// What time goes to. `waiting` is a task's time off the CPU that nothing recorded explains.
    Activity:
    Executors, Driver, Listing, Idle, Compute, Python, Gc, ShuffleRead, ShuffleWrite, Spill,
    Source, Waiting, Scheduling, Retries, Unrecorded,
}

ids! {
    /// What `tune` lowers.
    Goal: Time, Cost,
}

ids! {
    /// What a difference in time between two runs is put down to.
    Factor: Data, Plan, Settings, Executors, Environment, Driver, Idle, Unexplained,
}

ids! {
    /// What the release gate checks.
    Criterion:
    Outcome, RunTime, CoreTime, SkewRatio, GcPressure, SerializationOverhead, Shuffle, Spill,
    Failures, Plan,
}

ids! {
    /// `harmless` is past its limit, at no real cost in time.
    Standing: Passed, Harmless, Tripped,
}

ids! { Progress: Succeeded, Failed, Unfinished }

ids! {
    /// What an executor's health is judged by.
    Sign: Gc, Failures, Speed, Spill, FetchWait, Memory, Silence,
}

ids! {
    /// Where a stored run came from. `table` is a commit in the history of a user's Delta table.
    Origin: Log, HistoryServer, Listener, Upload, Table,
}

ids! {
    /// What a recurring job's runs are compared by.
    Indicator:
    Duration, CoreHours, MemoryHours, LongestStage, TaskTime, GcTime, SkewRatio, Shuffle, Spill,
    InputRows,
}

ids! { Unit: Bytes, Ms, Ns, Count, Ratio, Text }

ids! {
    /// What Spark showed.
    Symptom:
    HeapOom, MemoryKill, ExecutorLost, HeartbeatTimeout, FetchFailed, PythonWorkerCrash,
    TaskException, DriverException, Stalled, Spill, LongTail, HighGc, Idle, Slow,
}

ids! {
    /// What the user has to change.
    Cause:
    NotSerializable, UserException, QueryError, MissingDependency, CollectTooLarge,
    BroadcastTooLarge, MissedBroadcast, NoMapSideCombine, NeedlessShuffle, RowExplosion,
    UnboundedWindow, SlowUdf, HeavyClosure, UserMemory, UnusedCache, CacheThrash, MissingCache,
    MissedPushdown, SlowOutput, DriverBound, NativeCrash, StateGrowth, StuckTask,

    SkewedJoin, SkewedGrouping, SkewedInput, TooFewPartitions, TooManyPartitions, SmallFilesRead,
    SmallFilesWritten, LargeRowGroups, BadInputData, OutputConflict,

    StreamingBacklog, DriverOverloaded, TooManyCores, HeapTooSmall, DriverHeapTooSmall,
    OverheadTooSmall, TooFewExecutors, OverProvisioned, NoResources, SlowSerializer, InvalidConfig,

    ExecutorKilled, ExecutorsReleasedEarly, ShuffleServiceDown, DiskFull, Network, SlowHost,
    CrossZoneShuffle, SlowListing, SlowSource, SourceUnavailable, AccessDenied, Cancelled,

    Unknown,
}

impl Symptom {
    pub fn is_of_memory(self) -> bool {
        matches!(self, Self::HeapOom | Self::MemoryKill | Self::HighGc | Self::Spill)
    }
}

impl Cause {
    pub fn layer(self) -> Option<Layer> {
        // Causes are declared layer by layer; these are the last of each.
        let ends = [
            (Self::StuckTask, Layer::Code),
            (Self::OutputConflict, Layer::Data),
            (Self::InvalidConfig, Layer::Resources),
            (Self::Cancelled, Layer::Infrastructure),
        ];
        ends.into_iter().find(|(last, _)| self <= *last).map(|(_, layer)| layer)
    }
}
