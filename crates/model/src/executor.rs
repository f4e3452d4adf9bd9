use compact_str::CompactString;

use crate::{Metrics, Millis, Peak, Peaks, Position, TaskCounts};

/// An executor's place in [`crate::Run::executors`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExecutorIndex(pub u32);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Executor {
    pub id: CompactString,
    pub host: CompactString,
    pub port: Option<u32>,
    /// Of its standard error.
    pub log_url: Option<String>,
    pub cores: u32,
    /// How many tasks it runs at once.
    pub slots: u32,
    pub added: Option<Millis>,
    pub removal: Option<Removal>,
    /// The unified memory pool, with off-heap memory even when that is disabled.
    pub max_memory: i64,
    pub max_on_heap: Option<i64>,
    /// Like the History Server's, these counts and totals stop at the executor's removal.
    pub tasks: TaskCounts,
    pub task_time: i64,
    pub last_finish: Option<Millis>,
    pub totals: Metrics,
    pub peaks: Peaks,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Removal {
    pub at: Millis,
    pub reason: String,
    pub position: Position,
}

impl Executor {
    /// Unbounded on a side that the log does not state.
    pub fn lifetime(&self) -> (Millis, Millis) {
        let added = self.added.unwrap_or(Millis::MIN);
        (added, self.removal.as_ref().map_or(Millis::MAX, |removal| removal.at.max(added)))
    }

    /// Of the JVM and its Python workers together. Zero unless process tree metrics were on.
    pub fn peak_resident(&self) -> i64 {
        let parts = [
            Peak::ProcessTreeJVMRSSMemory,
            Peak::ProcessTreePythonRSSMemory,
            Peak::ProcessTreeOtherRSSMemory,
        ];
        parts.into_iter().fold(0, |sum, peak| self.peaks[peak].saturating_add(sum))
    }

    pub fn is_driver(&self) -> bool {
        // Spark 1.3 and earlier put it in angle brackets.
        self.id == "driver" || self.id == "<driver>"
    }
}
