//! From a fetch failure to whoever held the files.

use sparkwhy_model::EndReason;
use sparkwhy_report::{Cause, Confidence, Retry, Side, Symptom, human};

use super::ending::driver_log;
use super::{Incident, Origin, loss};
use crate::draft::{Draft, advice};
use crate::facts::{Facts, Heap};

const SHUFFLE_SERVICE_PORT: &str = "7337";

pub(super) fn explain(facts: &Facts, incident: &Incident) -> Draft {
    let fetches: Vec<_> = facts
        .incidents
        .iter()
        .filter(|other| {
            other.reading.symptom() == Symptom::FetchFailed
                || other.mentions(&["FetchFailedException"])
        })
        .collect();
    let holder = [incident].into_iter().chain(fetches.iter().copied()).find_map(holder_of);
    let lost = loss::behind(facts, incident, holder).or_else(|| {
        holder
            .is_none_or(|_| incident.mentions(&["Missing an output"]))
            .then(|| loss::behind(facts, incident, None))?
    });
    let count =
        fetches.iter().filter(|fetch| matches!(fetch.origin, Origin::Task(_))).count() as u64;
    let failures =
        if count > 1 { human::counted(count, "fetch failure") } else { "A fetch failure".into() };
    match lost {
        Some(mut draft) => {
            // What was merely stopped shows itself to the user as a fetch failure.
            if matches!(draft.cause, Cause::ExecutorsReleasedEarly | Cause::ExecutorKilled) {
                draft.symptom = Symptom::FetchFailed;
            }
            draft.then(incident.step(format!(
                "The shuffle files went with it. {failures} followed, as a consequence."
            )))
        }
        None => holder_was_alive(facts, incident, &fetches, holder),
    }
}

/// The driver holds every broadcast, so a task that cannot get one has lost its way to the driver.
pub(super) fn broadcast(facts: &Facts, incident: &Incident) -> Draft {
    let refused = facts.incidents.iter().find(|other| {
        other.reading.id() == "spark-connection-failed"
            && other.reading.side == Some(Side::Executor)
            && other.may_precede(incident)
    });
    let Some(refused) = refused else { return incident.draft() };
    let any_lost = loss::behind(facts, incident, None).is_some();
    let summary = "Executors cannot connect to the driver's block manager, from which tasks fetch their code and broadcasts.";
    let steps = [
        "Open spark.driver.blockManager.port to the executors, and check that spark.driver.host is an address that they can route to.",
    ];
    let confidence = if any_lost { Confidence::Medium } else { Confidence::High };
    incident
        .draft()
        .blame(Cause::Network, confidence, Retry::Futile, summary.into())
        .fixed_by(advice(steps))
        .then(refused.step(human::excerpt(&refused.reading.error, 160)))
}

fn holder_of<'a>(incident: &Incident<'a>) -> Option<&'a str> {
    let task = match incident.origin {
        Origin::Task(task) => Some(task),
        Origin::Job(failure) => failure.task,
        _ => None,
    };
    match task.map(|task| &task.reason) {
        Some(EndReason::FetchFailed { holder: Some(holder), .. }) => Some(holder),
        _ => ["FetchFailed(BlockManagerId(", "remote executor(Id: "]
            .iter()
            .find_map(|before| incident.text().split_once(before)?.1.split([',', ')']).next()),
    }
}

fn holder_was_alive(
    facts: &Facts,
    incident: &Incident,
    fetches: &[&Incident],
    holder: Option<&str>,
) -> Draft {
    let any_mentions = |words: &[&str]| {
        incident.mentions(words) || fetches.iter().any(|fetch| fetch.mentions(words))
    };
    // Only a full record of the run can show that no executor was lost.
    let losses_are_known = facts.run.has_event_log() || driver_log(facts.run).is_some();
    let confidence = if losses_are_known { Confidence::High } else { Confidence::Medium };
    let port =
        facts.run.settings.stated("spark.shuffle.service.port").unwrap_or(SHUFFLE_SERVICE_PORT);
    let unreachable = any_mentions(&[
        "Failed to connect",
        "Connection refused",
        "Connecting to",
        "timed out",
        "No route to host",
        "Connection reset",
        "Connection from",
        "ExecutorDeadException",
    ]);
    let through_service = facts.run.settings.is_on("spark.shuffle.service.enabled")
        || any_mentions(&[&format!(":{port}"), &format!(", {port}, ")]);
    let draft = incident.draft();
    if through_service && (unreachable || any_mentions(&["Executor is not registered"])) {
        let steps = [
            "Check that the shuffle service (in the NodeManager or worker) runs on the host in the error, and read its log: it often runs out of its own heap.",
        ];
        return draft
            .blame(
                Cause::ShuffleServiceDown,
                confidence,
                Retry::Unknown,
                format!("The external shuffle service on port {port} did not answer."),
            )
            .or(if losses_are_known { &[] } else { &[Cause::ExecutorKilled, Cause::Network] })
            .fixed_by(advice(steps));
    }
    let Some(holder) = holder.filter(|_| losses_are_known && unreachable) else { return draft };
    let heap = Heap::of_executor(facts.run, holder);
    if heap.as_ref().is_some_and(Heap::is_exhausted) {
        return loss::paused(facts, incident, holder);
    }
    let summary = format!(
        "Executor {holder} held the shuffle files and stayed alive, yet its peers could not connect to it."
    );
    let steps = [
        "Open the block manager's port (spark.blockManager.port) between all executors, and check that the address in the error is one that they can route to.",
    ];
    draft
        .blame(
            Cause::Network,
            if heap.is_some() { Confidence::High } else { Confidence::Medium },
            Retry::Unknown,
            summary,
        )
        .fixed_by(advice(steps))
}
