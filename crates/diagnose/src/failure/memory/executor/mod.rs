//! What filled an executor's heap. The suspects are tried from the most to the least provable.

mod holders;
mod shape;
mod sizing;

use sparkwhy_model::Executor;
use sparkwhy_report::{Cause, Confidence, Location, Retry, Side};

use super::load::Load;
use super::stack::{self, Clue};
use crate::draft::{Draft, advice};
use crate::facts::{Facts, ratio};
use crate::failure::Incident;
use Confidence::Low;
pub(in crate::failure) use shape::skew_of_unfinished;

/// Compressed rows seldom expand more than this. Past it, something multiplies them.
const MOST_EXPANSION: f64 = 500.0;

struct Case<'f, 'a> {
    facts: &'f Facts<'a>,
    incident: &'f Incident<'f>,
    load: Option<Load<'f, 'a>>,
    executor: Option<&'a Executor>,
    heap: Option<i64>,
    clue: Option<Clue>,
    location: Option<Location>,
}

pub(in crate::failure) fn executor_heap(facts: &Facts, incident: &Incident) -> Draft {
    let case = Case::of(facts, incident);
    let suspects = [
        Case::by_stack,
        Case::keyless_window,
        Case::skew_by_size,
        Case::explosion,
        Case::leak,
        Case::skew_by_pattern,
        Case::cache,
        Case::window,
        Case::user_code,
        Case::even_load,
        Case::by_stack_alone,
    ];
    let mut draft =
        suspects.iter().find_map(|suspect| suspect(&case)).unwrap_or_else(|| case.undecided());
    draft.side = incident.reading.side.or(case.load.as_ref().map(|_| Side::Executor));
    match &case.load {
        Some(load) => draft.in_stage(load.facts),
        None => draft,
    }
}

impl<'f, 'a> Case<'f, 'a> {
    fn of(facts: &'f Facts<'a>, incident: &'f Incident<'f>) -> Self {
        let load = Load::behind(facts, incident);
        let stage = load.as_ref().map(|load| load.facts.stage.key.id);
        let in_same_stage = |other: &&Incident| {
            other.reading.is_memory()
                && other.reading.side != Some(Side::Driver)
                && other.stage.zip(stage).is_none_or(|(own, wanted)| own.id == wanted)
        };
        let (clue, location) = stack::in_task(incident)
            .filter(|_| incident.reading.is_memory())
            .or_else(|| facts.incidents.iter().filter(in_same_stage).find_map(stack::in_task))
            .unzip();
        let executors = &facts.run.executors;
        let executor = executors
            .iter()
            .find(|executor| Some(executor.id.as_str()) == incident.executor)
            .or_else(|| executors.iter().find(|executor| executor.slots > 0));
        let key = if executor.is_some_and(Executor::is_driver) {
            "spark.driver.memory"
        } else {
            "spark.executor.memory"
        };
        let heap = facts.run.settings.size(key).filter(|_| !facts.run.settings.is_empty());
        Self { facts, incident, load, executor, heap, clue, location: location.flatten() }
    }

    fn blame(
        &self,
        cause: Cause,
        confidence: Confidence,
        summary: impl Into<String>,
        steps: &[&str],
    ) -> Draft {
        self.incident
            .draft()
            .blame(cause, confidence, Retry::Futile, summary.into())
            .fixed_by(advice(steps.iter().copied()))
    }

    fn cores(&self) -> i64 {
        self.executor.map_or(1, |executor| executor.slots.max(1)).into()
    }

    fn runs(&self, operators: &[&str]) -> bool {
        self.load.as_ref().is_some_and(|load| load.facts.operators().includes(operators))
    }

    /// Whether the input is far too small to fill a task's share of the heap.
    fn input_is_tiny(&self) -> bool {
        let input = self.load.as_ref().and_then(Load::bytes_per_task);
        input
            .zip(self.heap)
            .is_some_and(|(input, heap)| ratio(heap / self.cores(), input.max(1)) > MOST_EXPANSION)
    }

    fn undecided(&self) -> Draft {
        let summary = "A JVM ran out of heap. The input does not show what filled it, and more memory cures only one of the candidates.";
        let steps = [
            "Diagnose again with the event log (spark.eventLog.enabled=true) and that executor's stderr: they show which partitions die, and how large they are.",
        ];
        self.blame(Cause::Unknown, Low, summary, &steps).or(&[
            Cause::TooFewPartitions,
            Cause::SkewedJoin,
            Cause::SkewedGrouping,
            Cause::UserMemory,
            Cause::TooManyCores,
            Cause::HeapTooSmall,
        ])
    }
}
