//! From a lost executor to why it went.

mod silence;

use std::collections::BTreeMap;

use sparkwhy_model::{Executor, Process, TextLog};
use sparkwhy_report::{Cause, Confidence, Retry, Side, Symptom, human};

use super::{Incident, Origin, memory};
use crate::draft::{Draft, advice};
use crate::facts::{Facts, Heap};
pub(super) use silence::paused;
use silence::silence;

/// Of a mass loss, the first ones say why.
const LOSSES_READ: usize = 64;
const RELEASED: &[&str] = &[
    "killed by driver",
    "spark scale down",
    "explicit termination request",
    "removed due to idle timeout",
];

const CLEAN_EXIT: &str = "exited with code 0";

/// It went without being asked to.
pub(crate) fn was_lost(executor: &Executor) -> bool {
    let reason = executor.removal.as_ref().map(|removal| removal.reason.to_lowercase());
    reason.is_some_and(|reason| {
        !RELEASED.iter().chain([&CLEAN_EXIT]).any(|word| reason.contains(word))
    })
}

/// What can be told of a loss, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Memory,
    /// A signature names the cause.
    Stated,
    Silence,
    Released,
    Signal,
    Gone,
}

fn sign_of(incident: &Incident) -> Option<Sign> {
    let reading = &incident.reading;
    let is_loss =
        matches!(incident.origin, Origin::Removal) || reading.symptom() == Symptom::ExecutorLost;
    match reading.id() {
        _ if reading.side == Some(Side::Driver) && !is_loss => None,
        _ if reading.is_memory() || reading.id() == "direct-memory-exhausted" => Some(Sign::Memory),
        _ if reading.symptom() == Symptom::HeartbeatTimeout => Some(Sign::Silence),
        _ if incident.mentions(RELEASED) => Some(Sign::Released),
        "exit-137" | "exit-143" => Some(Sign::Signal),
        _ if is_loss && reading.cause != Cause::Unknown || reading.cause == Cause::DiskFull => {
            Some(Sign::Stated)
        }
        _ => (is_loss && !incident.mentions(&[CLEAN_EXIT])).then_some(Sign::Gone),
    }
}

/// The most telling of all that concerns one executor.
fn best_sign<'a>(facts: &Facts<'a>, executor: Option<&str>) -> Option<(Sign, &'a Incident<'a>)> {
    // A paste or a container's log may not say which executor it is from.
    let concerns = |incident: &&Incident| {
        incident.executor.is_none() || executor.is_none() || incident.executor == executor
    };
    let signs = facts
        .incidents
        .iter()
        .filter(concerns)
        .filter_map(|incident| Some((sign_of(incident)?, incident)));
    signs.min_by_key(|(sign, incident)| {
        (
            *sign,
            incident.executor.is_none(),
            std::cmp::Reverse(incident.reading.confidence),
            incident.text().len(),
        )
    })
}

pub(super) fn explain(facts: &Facts, incident: &Incident) -> Draft {
    let own = best_sign(facts, incident.executor).unwrap_or((Sign::Gone, incident));
    // When several die in turn, only some may have had time to say why.
    let others = || best_sign(facts, None).filter(|(sign, _)| *sign < Sign::Silence);
    let (sign, telling) = if own.0 >= Sign::Signal { others().unwrap_or(own) } else { own };
    let mut draft = explain_sign(facts, sign, telling);
    if telling.executor != incident.executor
        && telling.executor.is_some()
        && incident.executor.is_some()
    {
        draft.confidence = draft.confidence.min(Confidence::Medium);
    }
    draft
}

/// Why executors went before `consequence`: `only` that one, or else most of them. `None` if none did.
pub(super) fn behind(facts: &Facts, consequence: &Incident, only: Option<&str>) -> Option<Draft> {
    let is_death = |incident: &&Incident| {
        let said_so = matches!(incident.origin, Origin::Removal)
            || matches!(
                incident.reading.symptom(),
                Symptom::ExecutorLost | Symptom::HeartbeatTimeout | Symptom::MemoryKill
            );
        // Without an event log, running out of heap is the last that is heard of an executor.
        (said_so || !facts.run.has_event_log() || incident.reading.id() == "executor-exit-52")
            && sign_of(incident).is_some()
    };
    let deaths = facts
        .incidents
        .iter()
        .filter(is_death)
        .filter(|death| death.may_precede(consequence) && !std::ptr::eq(*death, consequence));
    let mut lost: Vec<_> = deaths
        .map(|death| death.executor)
        .filter(|executor| only.is_none() || executor.is_none() || *executor == only)
        .collect();
    lost.dedup();
    let mut tally = BTreeMap::new();
    for (sign, telling) in
        lost.into_iter().take(LOSSES_READ).filter_map(|executor| best_sign(facts, executor))
    {
        tally.entry(sign).or_insert((0, telling)).0 += 1;
    }
    // Dynamic allocation releases executors all the time, so it is blamed only when nothing else went wrong.
    let (sign, (_, telling)) = tally.into_iter().min_by_key(|(sign, (count, _))| {
        (*sign == Sign::Released, *sign >= Sign::Signal, std::cmp::Reverse(*count))
    })?;
    Some(explain_sign(facts, sign, telling))
}

fn explain_sign(facts: &Facts, sign: Sign, incident: &Incident) -> Draft {
    let who = incident.executor.map_or("An executor".into(), |id| format!("Executor {id}"));
    let error = human::excerpt(&incident.reading.error, 160);
    let lost = incident.step(if error.contains("xecutor") {
        error
    } else {
        format!("{who} was lost: {error}")
    });
    let mut draft = match sign {
        Sign::Memory if incident.reading.is_memory() => return memory::explain(facts, incident),
        Sign::Memory => return memory::outside_heap(facts, incident),
        Sign::Stated => incident.draft(),
        Sign::Silence => silence(facts, incident),
        Sign::Released => released(facts, incident, &who),
        Sign::Signal => signal(facts, incident, &who),
        Sign::Gone => vanished(facts, incident, &who),
    };
    if matches!(draft.symptom, Symptom::TaskException | Symptom::DriverException) {
        draft.symptom = Symptom::ExecutorLost;
    }
    draft.side = draft.side.or(Some(Side::Executor));
    draft.then(lost)
}

fn log_of<'a>(facts: &Facts<'a>, executor: Option<&str>) -> Option<&'a TextLog> {
    let is_its = |log: &&TextLog| matches!(&log.process, Process::Executor(Some(id)) if Some(id.as_str()) == executor);
    facts
        .run
        .logs
        .iter()
        .map(|log| &**log)
        .filter(is_its)
        .find(|log| log.milestones.started.is_some())
}

fn released(facts: &Facts, incident: &Incident, who: &str) -> Draft {
    let dynamic = facts.run.settings.is_on("spark.dynamicAllocation.enabled")
        || facts.incidents.iter().any(|other| other.mentions(&["idle timeout", "scale down"]));
    let (confidence, by) = if dynamic {
        (Confidence::High, "Dynamic allocation")
    } else {
        (Confidence::Low, "The driver")
    };
    let summary = format!(
        "{by} released {} while its shuffle files or blocks were still needed.",
        who.to_lowercase()
    );
    incident.draft().blame(Cause::ExecutorsReleasedEarly, confidence, Retry::Futile, summary).fixed_by(advice([
        "Remove or raise spark.dynamicAllocation.shuffleTracking.timeout and spark.dynamicAllocation.cachedExecutorIdleTimeout, or run the external shuffle service.",
        "With decommissioning, let files move first (spark.storage.decommission.enabled). Use checkpoint, not localCheckpoint.",
    ]))
}

fn killed(incident: &Incident, confidence: Confidence, summary: String) -> Draft {
    let steps = [
        "Run again, and see in the cluster manager's events who stopped it. If it recurs, use machines that are not preempted, or allow more spark.task.maxFailures.",
    ];
    incident
        .draft()
        .blame(Cause::ExecutorKilled, confidence, Retry::Helps, summary)
        .fixed_by(advice(steps))
}

fn signal(facts: &Facts, incident: &Incident, who: &str) -> Draft {
    let heap = incident.executor.and_then(|id| Heap::of_executor(facts.run, id));
    if let Some(id) = incident.executor.filter(|_| heap.as_ref().is_some_and(Heap::is_exhausted)) {
        return paused(facts, incident, id);
    }
    let has_own_log = log_of(facts, incident.executor).is_some();
    if incident.reading.id() == "exit-143" {
        // Only on YARN does an executor that runs out of heap send SIGTERM to itself.
        let on_yarn = incident.mentions(&[
            "ontainer killed",
            "ontainer_",
            "ontainer exited",
            "Container from a bad node",
        ]);
        return match (on_yarn, has_own_log) {
            (true, false) => incident.draft(),
            (false, true) => killed(
                incident,
                Confidence::High,
                format!(
                    "{who} was stopped from outside with SIGTERM. Its own log shows no trouble before that."
                ),
            ),
            _ => killed(
                incident,
                Confidence::Medium,
                format!("{who} was stopped from outside with SIGTERM."),
            ),
        };
    }
    let from_outside = |why| {
        let summary = format!("{who} was ended with SIGKILL, and hardly for memory: {why}.");
        killed(incident, Confidence::Medium, summary).or(&[Cause::OverheadTooSmall])
    };
    let explained = memory::behind_sigkill(facts, incident)
        .or_else(|| memory::against_memory(facts, incident).map(from_outside));
    explained.unwrap_or_else(|| incident.draft())
}

/// No reason was given, so the last words of its own log are all there is.
fn vanished(facts: &Facts, incident: &Incident, who: &str) -> Draft {
    let own = facts.incidents.iter().filter(|other| other.executor == incident.executor && matches!(other.origin, Origin::Log(log, _) if matches!(log.process, Process::Executor(_))));
    if let Some(last) = own.clone().rfind(|other| {
        other.reading.cause != Cause::Unknown && !other.mentions(&["Exception in task"])
    }) {
        let draft = last.draft();
        return Draft { confidence: draft.confidence.min(Confidence::Medium), ..draft };
    }
    match incident.executor {
        Some(id) if Heap::of_executor(facts.run, id).is_some_and(|heap| heap.is_exhausted()) => {
            paused(facts, incident, id)
        }
        _ if log_of(facts, incident.executor).is_some_and(|log| {
            log.milestones.stopping.is_none()
                && log.records.iter().any(|record| record.text.contains("RECEIVED SIGNAL TERM"))
        }) =>
        {
            killed(
                incident,
                Confidence::Medium,
                format!("{who} was stopped from outside with SIGTERM."),
            )
        }
        _ if incident.reading.signature.is_none() => incident
            .draft()
            .blame(
                Cause::Unknown,
                Confidence::Low,
                Retry::Unknown,
                format!("{who} went away for a reason that its logs may give."),
            )
            .fixed_by(advice(["Diagnose again with that executor's stderr and stdout."])),
        _ => incident.draft(),
    }
}
