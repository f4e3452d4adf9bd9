//! How much memory the cluster manager gives an executor, and how Spark divides it.

use crate::units::{MIB, parse_bytes};
use crate::{Manager, Settings};

pub const RESERVED: i64 = 300 * MIB;
const LEAST_OVERHEAD: i64 = 384 * MIB;

/// In bytes. The first four are the heap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Memory {
    pub reserved: i64,
    pub user: i64,
    pub execution: i64,
    /// The part of the pool from which execution cannot evict a cache.
    pub storage: i64,
    pub overhead: i64,
    pub off_heap: i64,
    pub python: i64,
}

impl Memory {
    pub fn heap(&self) -> i64 {
        self.reserved + self.user + self.execution + self.storage
    }

    /// What execution and storage share.
    pub fn pool(&self) -> i64 {
        (self.execution + self.storage).saturating_add(self.off_heap)
    }

    pub fn container(&self) -> i64 {
        [self.heap(), self.overhead, self.off_heap, self.python]
            .into_iter()
            .fold(0, i64::saturating_add)
    }
}

impl Settings {
    pub fn executor_heap(&self) -> Option<i64> {
        self.size("spark.executor.memory").filter(|_| !self.is_empty())
    }

    pub fn executor_overhead(&self) -> Option<i64> {
        let stated_factor =
            ["spark.executor.memoryOverheadFactor", "spark.kubernetes.memoryOverheadFactor"]
                .into_iter()
                .find_map(|key| self.stated(key)?.parse().ok());
        let is_generous = self.is_python && self.manager() == Some(Manager::Kubernetes);
        let factor: f64 = stated_factor.unwrap_or(if is_generous { 0.4 } else { 0.1 });
        let least = self.size("spark.executor.minMemoryOverhead").unwrap_or(LEAST_OVERHEAD);
        let by_factor = || Some(((self.executor_heap()? as f64 * factor) as i64).max(least));
        let mut keys =
            ["spark.executor.memoryOverhead", "spark.yarn.executor.memoryOverhead"].into_iter();
        keys.find_map(|key| self.stated(key)).map_or_else(by_factor, |text| parse_bytes(text, MIB))
    }

    pub fn executor_container(&self) -> Option<i64> {
        self.executor_memory().map(|memory| memory.container())
    }

    pub fn executor_memory(&self) -> Option<Memory> {
        let heap = self.executor_heap().filter(|heap| *heap > 0)?;
        let share = |whole: i64, key, default: f64| {
            ((whole as f64 * self.number(key).unwrap_or(default).clamp(0.0, 1.0)) as i64).min(whole)
        };
        let reserved = RESERVED.min(heap);
        let pool = share(heap - reserved, "spark.memory.fraction", 0.6);
        let storage = share(pool, "spark.memory.storageFraction", 0.5);
        let off_heap = self
            .size("spark.memory.offHeap.size")
            .filter(|_| self.is_on("spark.memory.offHeap.enabled"));
        Some(Memory {
            reserved,
            user: heap - reserved - pool,
            execution: pool - storage,
            storage,
            overhead: self.executor_overhead()?.max(0),
            off_heap: off_heap.unwrap_or(0).max(0),
            python: self.size("spark.executor.pyspark.memory").unwrap_or(0).max(0),
        })
    }
}
