use sparkwhy_model::Process;
use sparkwhy_report::{Cause, Confidence, Severity, Side, Symptom, Unit, human};

use crate::draft::{Draft, Harm, advice};
use crate::facts::{Facts, Heap, ratio};
use crate::rules::{Check, Depth, Rule};

/// Longer than the interval between heartbeats.
const LONG_PAUSE_MS: i64 = 10_000;
const MANY_FULL: u64 = 5;
const PAUSED_SHARE: f64 = 0.15;

pub(crate) const RULE: Rule = Rule {
    id: "heap-pressure",
    causes: &[Cause::UserMemory, Cause::HeapTooSmall, Cause::DriverHeapTooSmall],
    explanation: &[
        "A GC log shows an old generation that is more than 85% full after full collections, a floor that keeps rising, or long pauses.",
        "A floor that climbs through at least three full collections, and is still climbing late in the log, is a leak. One that \
         is high and level is live data that needs the room. Collections that code asked for do not count.",
        "A pause of 10 s, or more than 15% of the time paused, on a heap with room has no named cause. Beside an event log, which \
         prices GC by stage, only a leak is a warning.",
    ],
    depth: Depth::Structure,
    check: Check::Run(|facts| {
        Heap::all(facts.run).filter_map(|heap| check(facts, &heap)).collect()
    }),
};

fn check(facts: &Facts, heap: &Heap) -> Option<Draft> {
    let (gc, in_driver) = (heap.gc, heap.log.process == Process::Driver);
    let used =
        |collection: &sparkwhy_model::Collection| collection.heap.map_or(0, |(used, _)| used);
    let (longest, elapsed) = (
        gc.longest?,
        gc.recent
            .back()?
            .time()
            .zip(gc.first?.time())
            .map_or(0, |(last, first)| last.saturating_sub(first)),
    );
    let paused =
        if elapsed >= LONG_PAUSE_MS { ratio(gc.total_pause, elapsed).min(1.0) } else { 0.0 };
    let too_small = if in_driver { Cause::DriverHeapTooSmall } else { Cause::HeapTooSmall };
    let draft = if let Some((first, last)) = heap.rising_floor() {
        let summary = format!(
            "What survives full collections keeps rising, as in a leak: from {} to {} over {}, leaving the heap {} full.",
            human::bytes(used(first)),
            human::bytes(used(last)),
            human::counted(gc.full_count, "full collection"),
            human::percent(heap.occupancy(last)),
        );
        Draft::new(Cause::UserMemory, Symptom::HighGc, Confidence::Medium, summary)
            .or(&[Cause::CacheThrash, Cause::StateGrowth])
            .showing([first, last].map(|full| heap.evidence(full, "heap after full collection", used(full), Unit::Bytes)))
            .fixed_by(advice(["More memory only delays it. Take jmap -histo:live twice, some minutes apart, to see which class grows."]))
    } else if let Some(last) = gc.full.last().filter(|_| heap.is_exhausted()) {
        let summary = format!(
            "The old generation is still {} full after {}. The floor is high but level, so it is live data that needs the room.",
            human::percent(heap.occupancy(last)),
            human::counted(gc.full_count, "full collection"),
        );
        Draft::new(too_small, Symptom::HighGc, Confidence::Medium, summary)
            .or(&[Cause::UserMemory, Cause::TooFewPartitions, Cause::CacheThrash])
            .showing([heap.evidence(
                last,
                "occupancy after full collection",
                heap.occupancy(last),
                Unit::Ratio,
            )])
            .fixed_by(advice([format!(
                "Hold less at once, or give the JVM a heap of about {}, twice its live data.",
                human::bytes(used(last).saturating_mul(2))
            )]))
    } else if let Some(last) =
        gc.full.last().filter(|_| paused > PAUSED_SHARE && gc.full_count >= MANY_FULL)
    {
        let summary = format!(
            "The JVM was paused {} of the time, in {}: objects outlive the young generation and keep refilling the old.",
            human::percent(paused),
            human::counted(gc.full_count, "full collection"),
        );
        Draft::new(too_small, Symptom::HighGc, Confidence::Low, summary)
            .or(&[Cause::UserMemory, Cause::TooManyCores])
            .showing([heap.evidence(last, "share of time paused", paused, Unit::Ratio)])
            .fixed_by(advice(["Hold less at once, or give the JVM a larger heap."]))
    } else if longest.pause >= LONG_PAUSE_MS || paused > PAUSED_SHARE {
        let summary = format!(
            "The JVM was paused {} of the time, once for {}, without its heap being full.",
            human::percent(paused),
            human::duration(longest.pause)
        );
        Draft::new(Cause::Unknown, Symptom::HighGc, Confidence::Low, summary)
            .or(&[Cause::SlowHost, Cause::UserMemory])
            .showing([heap.evidence(&longest, "longest pause", longest.pause, Unit::Ms)])
            .fixed_by(advice(["Compare that pause's real time with its user and system time: far more real time means swapping or a starved CPU."]))
    } else {
        return None;
    };
    let is_priced_elsewhere = facts.run.has_event_log()
        && (draft.cause != Cause::UserMemory || !facts.ending.leads.is_empty());
    let side = (heap.log.process != Process::Unknown).then_some(if in_driver {
        Side::Driver
    } else {
        Side::Executor
    });
    Some(Draft { side, ..draft }.costing(Harm::Stated(if is_priced_elsewhere {
        Severity::Info
    } else {
        Severity::Warning
    })))
}
