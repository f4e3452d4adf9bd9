//! What filled the driver's memory.

use sparkwhy_model::{Metric, Stage};
use sparkwhy_report::{Cause, Confidence, Fix, Retry, Side, Symptom, Unit, human};

use super::stack::{self, Clue};
use crate::draft::{Draft, advice};
use crate::facts::{Facts, Heap, histogram, ratio};
use crate::failure::Incident;
use crate::fixes::memory;

/// Results arrive compressed and are then decoded, so this share of the heap is enough to fill it.
const TELLING_SHARE: f64 = 0.02;

/// A driver that is stopped while it collects garbage in vain never gets to throw.
pub(in crate::failure) fn driver_stood_still(facts: &Facts, stop: &Incident) -> Option<Draft> {
    let heap = Heap::of_driver(facts.run).filter(Heap::is_exhausted)?;
    let mut draft = explain(facts, stop);
    draft.chain = vec![heap.step("The driver")];
    Some(Draft {
        symptom: Symptom::Stalled,
        confidence: draft.confidence.min(Confidence::Medium),
        ..draft
    })
}

pub(super) fn explain(facts: &Facts, incident: &Incident) -> Draft {
    let in_driver = facts
        .incidents
        .iter()
        .filter(|other| other.reading.is_memory() && other.reading.side != Some(Side::Executor));
    // Any thread can be the one to fail, so one that moves data outweighs one that keeps books.
    let clues = [incident].into_iter().chain(in_driver).filter_map(stack::in_driver);
    let (clue, location) =
        clues.min_by_key(|(clue, _)| (*clue != Clue::Broadcast, *clue != Clue::Results)).unzip();
    let results = last_results(facts);
    // The thread that receives results cannot tell a collect from a broadcast's collection.
    let broadcasting = facts.stages.last().is_some_and(|last| last.operators().feeds_broadcast());
    let from_log = || {
        facts.run.logs.iter().any(|log| {
            log.milestones.last_job_name.as_deref().is_some_and(|name| {
                ["collect", "toPandas"].iter().any(|action| name.starts_with(action))
            })
        })
    };
    let (clue, confidence) = match (clue, results) {
        // Only a broadcast's hash table takes execution memory in the driver.
        _ if incident.reading.id() == "page-allocation-failed" => (
            Some(Clue::Broadcast),
            if broadcasting { Confidence::High } else { Confidence::Medium },
        ),
        (Some(Clue::Results), _) if broadcasting => (Some(Clue::Broadcast), Confidence::High),
        (Some(Clue::UserCode | Clue::Bookkeeping), Some(_)) => {
            (Some(Clue::Results), Confidence::Medium)
        }
        (Some(Clue::UserCode), None) => (clue, Confidence::Medium),
        (Some(_), _) => (clue, Confidence::High),
        (None, Some(_)) => {
            (Some(if broadcasting { Clue::Broadcast } else { Clue::Results }), Confidence::Medium)
        }
        (None, None)
            if histogram::of_process(facts.run, true)
                .is_some_and(|draft| draft.cause == Cause::UserMemory) =>
        {
            (Some(Clue::UserCode), Confidence::Medium)
        }
        (None, None)
            if facts.run.has_event_log() && incident.reading.symptom() == Symptom::HeapOom =>
        {
            (Some(Clue::Bookkeeping), Confidence::Medium)
        }
        (None, None) => (from_log().then_some(Clue::Results), Confidence::Medium),
    };
    let received = results
        .map(|(stage, bytes)| format!(" Stage {} sent it {}.", stage.key.id, human::bytes(bytes)))
        .unwrap_or_default();
    let (cause, summary, step) = match clue {
        Some(Clue::Broadcast) => (Cause::BroadcastTooLarge, format!("The driver ran out of memory while building a broadcast.{received}"), "Remove the broadcast hint, or lower spark.sql.autoBroadcastJoinThreshold so that the join shuffles."),
        Some(Clue::Results) => (Cause::CollectTooLarge, format!("The results brought to the driver do not fit its memory.{received}"), "Write the rows to storage, or aggregate or limit them first. toLocalIterator brings one partition at a time."),
        Some(Clue::UserCode) => (Cause::UserMemory, "The job's own code in the driver builds something too large for its heap.".into(), "Move that work into tasks, or bound the structure."),
        Some(_) => (Cause::DriverHeapTooSmall, "The driver's own bookkeeping (plans, file lists, partition metadata) outgrew its heap; it had collected next to nothing.".into(), "Use fewer partitions and files, and checkpoint in loops so that the plan stops growing. Failing that, raise spark.driver.memory on the command line."),
        None => (Cause::Unknown, "The driver ran out of memory. The input does not show what filled it.".into(), "Diagnose again with the whole stack trace and the event log: they tell a collect from a broadcast and from the driver's own bookkeeping."),
    };
    let mut draft = incident
        .draft()
        .blame(
            cause,
            if cause == Cause::Unknown { Confidence::Low } else { confidence },
            Retry::Futile,
            summary,
        )
        .fixed_by(advice([step]))
        .with(
            results
                .filter(|_| cause == Cause::CollectTooLarge)
                .and_then(|results| room_for(facts, results)),
        );
    (draft.side, draft.location) = (Some(Side::Driver), location.flatten().or(draft.location));
    draft.evidence.extend(results.and_then(|(stage, bytes)| {
        Some(facts.stage(stage.key)?.evidence("result size", bytes, Unit::Bytes))
    }));
    let others: &[Cause] = if draft.confidence == Confidence::High {
        &[]
    } else {
        &[Cause::CollectTooLarge, Cause::BroadcastTooLarge, Cause::DriverHeapTooSmall]
    };
    draft.or(others).then(incident.step("The driver ran out of memory.".into()))
}

/// Projects the results of the tasks that did not end, and asks for at least four times a heap that was full.
fn room_for(facts: &Facts, (stage, bytes): (&Stage, i64)) -> Option<Fix> {
    let settings = &facts.run.settings;
    let all =
        (bytes / i64::from(stage.counts.succeeded.max(1))).saturating_mul(stage.task_count.into());
    let fix = memory::driver_heap_for(settings, all)?;
    let is_ample = settings.with(&fix.conf).size(memory::DRIVER_HEAP)? / 4
        >= settings.size(memory::DRIVER_HEAP)?;
    if is_ample { Some(fix) } else { memory::larger_driver(settings, 4) }
}

/// The latest stages' results, if they are large beside the driver's heap.
fn last_results<'a>(facts: &Facts<'a>) -> Option<(&'a Stage, i64)> {
    let heap = facts.run.settings.size("spark.driver.memory")?;
    let latest = facts
        .run
        .stages
        .values()
        .rev()
        .take(3)
        .map(|stage| (&**stage, stage.totals[Metric::ResultSize]));
    latest.max_by_key(|(_, bytes)| *bytes).filter(|(_, bytes)| ratio(*bytes, heap) >= TELLING_SHARE)
}
