//! Even work that does not fit: partitions, cores and heap.

use sparkwhy_model::Executor;
use sparkwhy_report::{Cause, Confidence, human};
use sparkwhy_settings::units::{GIB, MIB, spell_bytes};

use super::Case;
use crate::draft::Draft;
use crate::failure::memory::stack::Clue;
use crate::fixes;
use Confidence::{High, Medium};

const LARGE_PARTITION: i64 = 200 * MIB;

impl Case<'_, '_> {
    /// Many tasks at once, on less heap a core than Spark's default gives.
    pub(super) fn is_crowded(&self) -> bool {
        let at_once = self.load.as_ref().map_or(0, |load| load.partitions().min(self.cores()));
        self.heap.is_some_and(|heap| {
            at_once >= 4 && heap / at_once < if at_once > 5 { GIB } else { GIB / 4 }
        })
    }

    /// A setting left so few partitions that they do not even fill the slots.
    fn partitions_were_cut(&self) -> bool {
        self.load.as_ref().is_some_and(|load| {
            let settings = self.facts.run.settings_of(load.facts.stage);
            let by_setting = settings.number("spark.sql.shuffle.partitions")
                == Some(load.partitions() as f64)
                || settings.size("spark.sql.adaptive.advisoryPartitionSizeInBytes")
                    > Some(2 * LARGE_PARTITION);
            by_setting
                && load.partitions() <= load.facts.slots()
                && !load.facts.operators().keys().is_empty()
                && self.clue.is_none()
        })
    }

    /// Partitions, cores and heap are one inequality. The term that is out of the ordinary is named.
    pub(super) fn even_load(&self) -> Option<Draft> {
        let (load, heap, cores) = (self.load.as_ref()?, self.heap?, self.cores());
        let each = load
            .bytes_per_task()
            .filter(|bytes| *bytes > 0)
            .map(|bytes| format!(" of {} each", human::bytes(bytes)))
            .unwrap_or_default();
        let situation = format!(
            "{}{each}, {cores} at a time in a heap of {}.",
            human::counted(load.partitions(), "task"),
            human::bytes(heap)
        );
        let can_split = !self.incident.mentions(&["BinaryFileFormat", "WholeTextFile"]);
        let few = load.partitions() <= load.facts.slots()
            || load.bytes_per_task().is_some_and(|bytes| bytes > LARGE_PARTITION);
        let key = |local, other| {
            if self.executor.is_some_and(Executor::is_driver) { local } else { other }
        };
        let draft = if self.is_crowded() && (cores > 5 || !few) {
            let mut draft = self.blame(
                Cause::TooManyCores,
                if cores >= 8 && heap / cores < GIB / 4 { High } else { Medium },
                format!("Too many tasks share one heap: {situation}"),
                &["Run half as many at once, which doubles each one's share at no cost in memory."],
            );
            let (setting, value) = key(("spark.task.cpus", 2), ("spark.executor.cores", cores / 2));
            draft.fix.conf.insert(setting.into(), value.to_string());
            draft
        } else if can_split && (few || heap / cores >= GIB) {
            self.blame(
                Cause::TooFewPartitions,
                if self.partitions_were_cut() { High } else { Medium },
                format!("Every task is too large for its share of the heap: {situation}"),
                &[],
            )
            .fixed_by(fixes::more_partitions(load.facts, 8))
        } else {
            let mut draft = self.blame(
                Cause::HeapTooSmall,
                Medium,
                format!("The work is evenly spread, and the heap is too small for it: {situation}"),
                &["Spark reserves 300 MiB of any heap, and gives tasks 60% of the rest."],
            );
            draft.fix.conf.insert(
                key(("spark.driver.memory", 0), ("spark.executor.memory", 0)).0.into(),
                spell_bytes(heap.saturating_mul(2).max(GIB * cores.min(2))),
            );
            draft
        };
        let cached =
            self.facts.run.cached_rdds.values().any(|rdd| rdd.level.memory && !rdd.unpersisted);
        let draft = draft
            .or(&[Cause::TooFewPartitions, Cause::TooManyCores, Cause::HeapTooSmall])
            .or(if cached { &[Cause::CacheThrash] } else { &[] });
        Some(draft.or(if self.clue.is_none_or(|clue| clue == Clue::UserCode) {
            &[Cause::UserMemory]
        } else {
            &[]
        }))
    }
}
