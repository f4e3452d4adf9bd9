//! How much memory the cluster manager gives an executor.

use crate::Settings;
use crate::units::MIB;

const HEAP: &str = "spark.executor.memory";

impl Settings {
    pub fn executor_heap(&self) -> Option<i64> {
        self.bytes(HEAP, MIB).filter(|_| !self.is_empty())
    }

    pub fn executor_overhead(&self) -> Option<i64> {
        let factor = self
            .number("spark.executor.memoryOverheadFactor")
            .or_else(|| self.number("spark.kubernetes.memoryOverheadFactor"))
            .unwrap_or(0.1);
        let by_factor = || Some(((self.executor_heap()? as f64 * factor) as i64).max(384 * MIB));
        self.bytes("spark.executor.memoryOverhead", MIB)
            .or_else(|| self.bytes("spark.yarn.executor.memoryOverhead", MIB))
            .or_else(by_factor)
    }

    /// Heap, overhead, and any off-heap and Python memory.
    pub fn executor_container(&self) -> Option<i64> {
        let off_heap = self
            .bytes("spark.memory.offHeap.size", 1)
            .filter(|_| self.is_on("spark.memory.offHeap.enabled"));
        let python = self.bytes("spark.executor.pyspark.memory", MIB);
        let parts = [
            self.executor_heap()?,
            self.executor_overhead()?,
            off_heap.unwrap_or(0),
            python.unwrap_or(0),
        ];
        Some(parts.into_iter().fold(0, i64::saturating_add))
    }
}
