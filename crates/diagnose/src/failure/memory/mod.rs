//! From a memory failure to whose memory it was, and then to what filled it.

mod container;
mod driver;
mod executor;
mod load;
mod stack;

use sparkwhy_report::{Side, Symptom, human};

use super::{Incident, Origin};
use crate::draft::Draft;
use crate::facts::Facts;
pub(super) use container::{against_memory, behind_sigkill, outside_heap};
pub(super) use driver::driver_stood_still;
pub(super) use executor::{executor_heap, skew_of_unfinished};

pub(super) fn explain(facts: &Facts, incident: &Incident) -> Draft {
    if incident.reading.symptom() == Symptom::MemoryKill {
        return outside_heap(facts, incident);
    }
    // In local mode tasks share the driver's heap, and any of its threads can be the one to fail.
    let in_tasks = facts
        .incidents
        .iter()
        .any(|other| other.reading.is_memory() && other.executor == Some("driver"));
    if incident.reading.side == Some(Side::Driver) && !in_tasks
        || incident.reading.side.is_none() && stack::is_drivers(incident)
    {
        return driver::explain(facts, incident);
    }
    let mut draft = executor_heap(facts, incident);
    let exhausted = || {
        facts.incidents.iter().filter(|other| {
            other.reading.symptom() == Symptom::HeapOom && other.reading.side != Some(Side::Driver)
        })
    };
    let mut executors: Vec<_> = exhausted().filter_map(|other| other.executor).collect();
    let mut seen = foldhash::HashSet::default();
    executors.retain(|id| seen.insert(*id));
    let who = match executors.len() {
        0 => "A JVM".to_owned(),
        1 => format!("Executor {}", executors[0]),
        _ => format!("Executors {}", human::list(executors, 5)),
    };
    // The executor's own log is the better witness.
    let witness = exhausted()
        .find(|other| matches!(other.origin, Origin::Log(..)) && other.reading.is_trace())
        .unwrap_or(incident);
    draft.error = Some(witness.reading.error.clone());
    draft.then(witness.step(format!("{who} ran out of heap.")))
}
