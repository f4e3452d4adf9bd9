//! Even work that does not fit: partitions, cores and heap.

use sparkwhy_report::{Cause, Confidence, human};
use sparkwhy_settings::RESERVED;
use sparkwhy_settings::units::{GIB, MIB};

use super::Case;
use crate::draft::Draft;
use crate::failure::memory::stack::Clue;
use crate::fixes::{self, memory};
use Confidence::{High, Medium};

const LARGE_PARTITION: i64 = 200 * MIB;
/// A file read whole is copied into a row whose buffer doubles, and again by each projection.
const COPIES_OF_A_WHOLE_FILE: i64 = 8;

/// The size, and how it was reached.
fn larger_heap(heap: i64, cores: i64, whole_file: i64) -> (i64, String) {
    let doubled = heap.saturating_mul(2).max(GIB * cores.min(2));
    let for_files = whole_file.saturating_mul(COPIES_OF_A_WHOLE_FILE * cores);
    match for_files.saturating_add(RESERVED) {
        wanted if wanted > doubled => {
            let (tasks, file) = (human::counted(cores, "task"), human::bytes(whole_file));
            (
                wanted,
                format!("300 MiB + {tasks} × {COPIES_OF_A_WHOLE_FILE} copies of a file of {file}"),
            )
        }
        _ => {
            let heap = human::bytes(heap);
            (doubled, format!("2 × {heap}, and at least 1 GiB for each of the first two tasks,"))
        }
    }
}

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
        let draft = if self.is_crowded() && (cores > 5 || !few) {
            self.blame(
                Cause::TooManyCores,
                if cores >= 8 && heap / cores < GIB / 4 { High } else { Medium },
                format!("Too many tasks share one heap: {situation}"),
                &["Run fewer at once, which raises each one's share at no cost in memory."],
            )
            .with(fixes::fewer_cores(load.facts, heap, false))
        } else if can_split && (few || heap / cores >= GIB) {
            self.blame(
                Cause::TooFewPartitions,
                if self.partitions_were_cut() { High } else { Medium },
                format!("Every task is too large for its share of the heap: {situation}"),
                &[],
            )
            .fixed_by(fixes::more_partitions(load.facts, 8))
        } else {
            let whole_file = load.bytes_per_task().filter(|_| !can_split).unwrap_or(0);
            let (wanted, sum) = larger_heap(heap, cores, whole_file);
            self.blame(
                Cause::HeapTooSmall,
                Medium,
                format!("The work is evenly spread, and the heap is too small for it: {situation}"),
                &["Spark reserves 300 MiB of any heap, and gives tasks 60% of the rest."],
            )
            .with(
                memory::task_heap(&self.facts.run.settings)
                    .map(|(key, _)| memory::sized(key, wanted, sum)),
            )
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
