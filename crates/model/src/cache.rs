use foldhash::HashMap;

use crate::ExecutorIndex;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StorageLevel {
    pub memory: bool,
    pub disk: bool,
    pub deserialized: bool,
}

impl StorageLevel {
    pub fn is_cached(self) -> bool {
        self.memory || self.disk
    }
}

/// Sizes stay zero unless the log has block updates.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CachedRdd {
    pub name: String,
    pub call_site: String,
    pub level: StorageLevel,
    pub partitions: u32,
    /// Stage attempts whose lineage holds it. The first one fills it.
    pub uses: u32,
    pub unpersisted: bool,
    pub memory_bytes: i64,
    pub disk_bytes: i64,
    pub peak_memory_bytes: i64,
    /// Blocks that left memory while the RDD was still wanted.
    pub evictions: u32,
    blocks: HashMap<(u32, ExecutorIndex), (i64, i64)>,
}

impl CachedRdd {
    pub(crate) fn update_block(
        &mut self,
        partition: u32,
        holder: ExecutorIndex,
        memory: i64,
        disk: i64,
    ) {
        if self.unpersisted {
            return;
        }
        let (old_memory, old_disk) =
            self.blocks.insert((partition, holder), (memory, disk)).unwrap_or_default();
        self.evictions += u32::from(old_memory > 0 && memory == 0);
        self.memory_bytes = self.memory_bytes.wrapping_add(memory.wrapping_sub(old_memory));
        self.disk_bytes = self.disk_bytes.wrapping_add(disk.wrapping_sub(old_disk));
        self.peak_memory_bytes = self.peak_memory_bytes.max(self.memory_bytes);
    }

    pub(crate) fn unpersist(&mut self) {
        self.unpersisted = true;
        (self.memory_bytes, self.disk_bytes) = (0, 0);
        self.blocks = HashMap::default();
    }
}
