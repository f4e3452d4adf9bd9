//! An executor that fell silent, or stood still.

use sparkwhy_report::{Cause, Confidence, Retry, Side};

use crate::draft::{Draft, advice};
use crate::facts::{Facts, Heap};
use crate::failure::{Incident, memory};

/// A heartbeat timeout is put down to GC, the executor's or the driver's, before the network.
pub(super) fn silence(facts: &Facts, incident: &Incident) -> Draft {
    let waited = incident
        .text()
        .split(" ms")
        .next()
        .and_then(|before| before.rsplit(' ').next()?.parse().ok());
    let explains = |heap: &Heap| {
        heap.is_exhausted()
            || waited.is_some_and(|waited| heap.paused_within(incident.at, waited) * 2 >= waited)
    };
    let heap = incident.executor.and_then(|id| Heap::of_executor(facts.run, id));
    if let Some(id) = incident.executor.filter(|_| heap.as_ref().is_some_and(explains)) {
        return paused(facts, incident, id);
    }
    if let Some(driver) = Heap::of_driver(facts.run).filter(explains) {
        let summary =
            "The driver was paused in garbage collection, so it took live executors for dead."
                .to_owned();
        let draft = incident
            .draft()
            .blame(Cause::DriverHeapTooSmall, Confidence::Medium, Retry::Futile, summary)
            .or(&[Cause::CollectTooLarge, Cause::BroadcastTooLarge]);
        return Draft { side: Some(Side::Driver), ..draft }.then(driver.step("The driver")).fixed_by(advice(["See what fills the driver's heap (jmap -histo:live) before raising spark.driver.memory."]));
    }
    let mut records = facts.run.logs.iter().flat_map(|log| &log.records);
    let kept_trying =
        records.any(|record| record.text.starts_with("Issue communicating with driver"));
    let (confidence, proof) = match (heap.is_some(), kept_trying) {
        (true, true) => (
            Confidence::High,
            "Its GC log shows no long pause, and executors kept trying to reach the driver.",
        ),
        (true, false) => (Confidence::Medium, "Its GC log shows no long pause."),
        (false, _) => return incident.draft(),
    };
    let draft = incident.draft().blame(
        Cause::Network,
        confidence,
        Retry::Helps,
        format!("An executor's heartbeats stopped arriving. {proof}"),
    );
    draft.or(if kept_trying { &[Cause::DriverOverloaded] } else { &[Cause::SlowHost, Cause::ExecutorKilled] }).fixed_by(advice(["Check the link between that host and the driver's port at that time. More memory will not help."]))
}

/// The executor's GC log shows that it stood still, so the question is what filled its heap.
pub(in crate::failure) fn paused(facts: &Facts, incident: &Incident, executor: &str) -> Draft {
    let mut draft =
        memory::executor_heap(facts, &Incident { executor: Some(executor), ..incident.clone() });
    if draft.cause == Cause::Unknown {
        draft.summary = format!(
            "Executor {executor} stood still in garbage collection. The input does not show what filled its heap."
        );
    }
    draft.confidence = draft.confidence.min(Confidence::Medium);
    draft.chain.extend(
        Heap::of_executor(facts.run, executor)
            .map(|heap| heap.step(&format!("Executor {executor}"))),
    );
    draft
}
