//! The shape of the data: a hot key, one huge split, multiplied rows, a window that holds too much.

use sparkwhy_report::{Cause, Confidence, Fix, Step, Symptom, human};
use sparkwhy_settings::units::MIB;

use super::Case;
use super::MOST_EXPANSION;
use crate::draft::Draft;
use crate::facts::{StageFacts, ratio, skew_kind};
use crate::failure::memory::load::{Load, Sizes, skew_in_logs};
use crate::failure::memory::stack::Clue;
use crate::fixes;
use Confidence::{High, Low, Medium};

/// For a stage that hangs rather than dies.
pub(in crate::failure) fn skew_of_unfinished(stage: &StageFacts) -> Option<Draft> {
    let sizes = Load::of(stage).skew()?;
    let (cause, summary, fix) = describe_skew(stage, &sizes);
    Some(Draft::new(cause, Symptom::Stalled, Medium, summary).showing(sizes.evidence).fixed_by(fix))
}

fn describe_skew(stage: &StageFacts, sizes: &Sizes) -> (Cause, String, Fix) {
    let (cause, piece) = skew_kind(stage, !stage.stage.parents.is_empty());
    let summary = format!(
        "{piece} holds {}; the median holds {}.",
        human::bytes(sizes.largest),
        human::bytes(sizes.median)
    );
    (cause, summary, fixes::for_skew(cause, stage, Some((sizes.largest, sizes.median))))
}

impl Case<'_, '_> {
    pub(super) fn keyless_window(&self) -> Option<Draft> {
        let warned = || {
            self.facts
                .run
                .logs
                .iter()
                .flat_map(|log| &log.records)
                .any(|record| record.text.contains("No Partition Defined for Window"))
        };
        let confidence = match &self.load {
            Some(load) => load.facts.operators().keyless_window().map(|_| High)?,
            None => warned().then_some(Medium)?,
        };
        Some(self.blame(Cause::UnboundedWindow, confidence, "A window has no partition key, so one task holds every row.", &[
            "Add partitionBy to the window, or compute the total with an aggregate and join it back. More partitions cannot help.",
        ]))
    }

    pub(super) fn skew_by_size(&self) -> Option<Draft> {
        let Some(load) = &self.load else {
            return self.skew_by_fetches();
        };
        let sizes = load.skew().filter(|sizes| {
            self.heap.is_none_or(|heap| ratio(heap / self.cores(), sizes.largest) <= MOST_EXPANSION)
        })?;
        let (cause, summary, mut fix) = describe_skew(load.facts, &sizes);
        fix.advice.push(
            "More executor memory only postpones it: the partition grows with the hot key.".into(),
        );
        let confidence = if sizes.is_firm && ratio(sizes.largest, sizes.median.max(1)) >= 5.0 {
            High
        } else {
            Medium
        };
        let draft = self.blame(cause, confidence, summary, &[]).or(if self.runs(&["Window"]) {
            &[Cause::UnboundedWindow]
        } else {
            &[]
        });
        Some(draft.showing(sizes.evidence).fixed_by(fix).then(self.deaths_step()))
    }

    fn skew_by_fetches(&self) -> Option<Draft> {
        let sizes = skew_in_logs(self.facts, self.incident).filter(|sizes| sizes.largest >= MIB)?;
        let (cause, confidence) = match self.clue {
            _ if self.incident.mentions(&["HashedRelation"]) => (Cause::SkewedJoin, Medium),
            Some(Clue::JoinBuffer) => (Cause::SkewedJoin, Medium),
            Some(Clue::GroupBuffer | Clue::Window) => (Cause::SkewedGrouping, Medium),
            _ => (Cause::Unknown, Low),
        };
        let summary = format!(
            "The data is skewed: one task fetched {} where others fetched {}.",
            human::bytes(sizes.largest),
            human::bytes(sizes.median)
        );
        let steps = [
            "Find the hot keys and handle them apart. The event log would name the operator and its key.",
        ];
        Some(
            self.blame(cause, confidence, summary, &steps)
                .or(&[Cause::SkewedJoin, Cause::SkewedGrouping])
                .showing(sizes.evidence),
        )
    }

    fn deaths_step(&self) -> Option<Step> {
        let load = self.load.as_ref()?;
        let (partition, executors) = load.culprit()?;
        let mut ids: Vec<_> =
            executors.iter().map(|index| self.facts.run.executor(*index).id.as_str()).collect();
        ids.dedup();
        let text = format!(
            "Partition {partition} of stage {} died {}, on executor {}, while {} of {} passed.",
            load.facts.stage.key.id,
            human::counted(executors.len() as u64, "time"),
            human::list(ids, 4),
            human::count(load.succeeded.len() as u64),
            human::count(load.partitions()),
        );
        Some(Step {
            at: None,
            text,
            evidence: vec![load.facts.evidence(
                "failed tasks",
                load.facts.stage.counts.failed,
                sparkwhy_report::Unit::Count,
            )],
        })
    }

    pub(super) fn explosion(&self) -> Option<Draft> {
        let load = self.load.as_ref().filter(|_| self.clue != Some(Clue::UserCode))?;
        let (confidence, what) = if self.runs(&["Generate"]) {
            (
                if self.input_is_tiny() || self.clue == Some(Clue::Explode) {
                    High
                } else {
                    Medium
                },
                "explode",
            )
        } else if self.runs(&["CartesianProduct", "NestedLoopJoin"]) {
            (Medium, "A cross join")
        } else {
            // A broadcast join's other side is not counted in the input, and may be what is large.
            let shuffles_both = load.facts.operators().shuffle_join().is_some()
                && !self.runs(&["Broadcast", "Python"]);
            (self.runs(&["Join"]) && self.input_is_tiny())
                .then_some((if shuffles_both { High } else { Medium }, "A many-to-many join"))?
        };
        let input = load
            .bytes_per_task()
            .filter(|bytes| *bytes > 0)
            .map(|bytes| format!(" The tasks read only {} each.", human::bytes(bytes)))
            .unwrap_or_default();
        Some(self.blame(Cause::RowExplosion, confidence, format!("{what} multiplies the rows inside the stage that ran out of heap.{input}"), &[
            "Bound what is multiplied: limit the size of the arrays or ranges, or make one side of the join unique on its key. If the growth is intended, repartition before it.",
        ]).or(if confidence == High { &[] } else { &[Cause::TooFewPartitions] }))
    }

    pub(super) fn skew_by_pattern(&self) -> Option<Draft> {
        // Where sizes are known and even, a partition that keeps dying is not larger.
        let load = self
            .load
            .as_ref()
            .filter(|load| {
                load.one_partition_is_to_blame()
                    && load.shuffled.is_none()
                    && load.bytes_per_task() != Some(0)
            })
            // In a crowded heap, whichever tasks happen to meet die together.
            .filter(|_| !self.is_crowded())?;
        let (cause, piece) = skew_kind(load.facts, !load.facts.stage.parents.is_empty());
        let summary = format!(
            "{piece} runs out of heap on every executor that tries it, while the others pass."
        );
        let draft =
            self.blame(cause, Medium, summary, &[]).or(&[Cause::UserMemory, Cause::RowExplosion]);
        Some(draft.fixed_by(fixes::for_skew(cause, load.facts, None)).then(self.deaths_step()))
    }

    pub(super) fn window(&self) -> Option<Draft> {
        let window = self.load.as_ref().and_then(|load| load.facts.operators().find(&["Window"]));
        let gathers = window.is_some_and(|window| window.description.contains("collect_"));
        (self.runs(&["Window"]) || self.clue == Some(Clue::Window)).then(|| {
            let steps = ["Partition the window by a column with more values, or compute the group's result with an aggregate and join it back."];
            self.blame(Cause::UnboundedWindow, if gathers { High } else { Medium }, "A window holds each of its groups whole, and the groups are too large.", &steps).or(&[Cause::SkewedGrouping, Cause::TooFewPartitions])
        })
    }

    pub(super) fn by_stack_alone(&self) -> Option<Draft> {
        let (cause, summary) = match self.clue? {
            Clue::JoinBuffer => {
                (Cause::SkewedJoin, "The heap ran out while a join buffered the rows of one key.")
            }
            Clue::GroupBuffer => (
                Cause::SkewedGrouping,
                "The heap ran out while the values of one key were gathered.",
            ),
            Clue::Explode => {
                (Cause::RowExplosion, "The heap ran out while explode multiplied rows.")
            }
            _ => return None,
        };
        Some(self.blame(cause, Low, summary, &["Count the rows of each key. The event log would show whether one partition is far larger than the rest."]).or(&[Cause::TooFewPartitions]))
    }
}
