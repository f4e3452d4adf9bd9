//! The two objects of numbers in a task's end.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use sparkwhy_model::{Metric, Metrics, Peak, Peaks};

use super::Text;

pub(super) struct TaskMetrics(pub Metrics);
pub(super) struct ExecutorMetrics(pub Peaks);

enum Key {
    Number(usize),
    /// An object whose keys are read as if they stood beside it.
    Group,
    Unknown,
}

fn task_key(key: &str) -> Key {
    use Metric::*;
    Key::Number(match key {
        "Executor Deserialize Time" => DeserializeTime,
        "Executor Deserialize CPU Time" => DeserializeCpuNanos,
        "Executor Run Time" => RunTime,
        "Executor CPU Time" => CpuNanos,
        "Result Size" => ResultSize,
        "JVM GC Time" => GcTime,
        "Result Serialization Time" => ResultSerializationTime,
        "Memory Bytes Spilled" => MemorySpilled,
        "Disk Bytes Spilled" => DiskSpilled,
        "Peak Execution Memory" => PeakExecutionMemory,
        "Bytes Read" => InputBytes,
        "Records Read" => InputRecords,
        "Bytes Written" => OutputBytes,
        "Records Written" => OutputRecords,
        "Remote Blocks Fetched" => RemoteBlocks,
        "Local Blocks Fetched" => LocalBlocks,
        "Fetch Wait Time" => FetchWaitTime,
        "Remote Bytes Read" => RemoteBytes,
        "Remote Bytes Read To Disk" => RemoteBytesToDisk,
        "Local Bytes Read" => LocalBytes,
        "Total Records Read" => ShuffleReadRecords,
        "Remote Requests Duration" => RemoteRequestsTime,
        "Corrupt Merged Block Chunks" => CorruptMergedChunks,
        "Merged Fetch Fallback Count" | "Merged Fallback Count" => MergedFallbacks,
        "Merged Remote Blocks Fetched" => MergedRemoteBlocks,
        "Merged Local Blocks Fetched" => MergedLocalBlocks,
        "Merged Remote Chunks Fetched" => MergedRemoteChunks,
        "Merged Local Chunks Fetched" => MergedLocalChunks,
        "Merged Remote Bytes Read" => MergedRemoteBytes,
        "Merged Local Bytes Read" => MergedLocalBytes,
        "Merged Remote Requests Duration" => MergedRemoteRequestsTime,
        "Shuffle Bytes Written" => ShuffleWriteBytes,
        "Shuffle Write Time" => ShuffleWriteNanos,
        "Shuffle Records Written" => ShuffleWriteRecords,
        "Shuffle Read Metrics" | "Shuffle Write Metrics" | "Input Metrics" | "Output Metrics" => {
            return Key::Group;
        }
        "Push Based Shuffle" | "Shuffle Push Read Metrics" => return Key::Group,
        _ => return Key::Unknown,
    } as usize)
}

fn executor_key(key: &str) -> Key {
    Peak::ALL.iter().position(|peak| peak.name() == key).map_or(Key::Unknown, Key::Number)
}

struct Numbers<'a> {
    values: &'a mut [i64],
    key: fn(&str) -> Key,
}

impl<'de> DeserializeSeed<'de> for Numbers<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Numbers<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of metrics")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(Text(key)) = map.next_key()? {
            match (self.key)(&key) {
                Key::Number(place) => self.values[place] = map.next_value()?,
                Key::Group => {
                    map.next_value_seed(Numbers { values: self.values, key: self.key })?
                }
                Key::Unknown => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for TaskMetrics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut metrics = Metrics::default();
        Numbers { values: &mut metrics.0, key: task_key }.deserialize(deserializer)?;
        Ok(Self(metrics))
    }
}

impl<'de> Deserialize<'de> for ExecutorMetrics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut peaks = Peaks::default();
        Numbers { values: &mut peaks.0, key: executor_key }.deserialize(deserializer)?;
        Ok(Self(peaks))
    }
}
