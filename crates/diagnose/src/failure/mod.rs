//! How a run ended, and the walk back from its last error to the first cause.
//!
//! Every error in every source becomes an [`Incident`] on one clock. [`Ending`] picks those that
//! ended the run, and [`explain`] follows one back through whatever it is a consequence of.

mod capture;
mod clock;
mod ending;
mod fetch;
mod incident;
mod loss;
mod memory;
mod python_line;
mod python_worker;
mod reading;
mod recorded;
pub(crate) mod sampled;
mod stall;

use sparkwhy_report::{Cause, Confidence, Side, Symptom};

use crate::draft::Draft;
use crate::facts::Facts;
use crate::fixes;
pub(crate) use clock::Clock;
pub(crate) use ending::{Ending, Standing, driver_log};
pub(crate) use incident::{Incident, Incidents, Origin};
pub(crate) use loss::was_lost;
pub(crate) use reading::Reading;
pub(crate) use recorded::Recorded;
pub(crate) use recorded::has_failed;
pub(crate) use stall::unfinished_work;

pub(crate) fn explain(facts: &Facts, incident: &Incident) -> Draft {
    let reading = &incident.reading;
    let mut draft = match (reading.id(), reading.symptom()) {
        ("context-shut-down", _) => stall::context_stopped(facts, incident),
        ("broadcast-timeout", _) => stall::broadcast_timed_out(facts, incident),
        ("broadcast-unreachable", _) => fetch::broadcast(facts, incident),
        ("not-serializable", _) => capture::explain(incident),
        ("python-memory-exhausted" | "direct-memory-exhausted", _) => {
            memory::outside_heap(facts, incident)
        }
        _ if reading.is_memory() => memory::explain(facts, incident),
        (_, Symptom::FetchFailed) if reading.cause == Cause::Unknown => {
            fetch::explain(facts, incident)
        }
        (_, Symptom::ExecutorLost | Symptom::HeartbeatTimeout) => loss::explain(facts, incident),
        (_, Symptom::PythonWorkerCrash) if reading.cause == Cause::Unknown => {
            python_worker::explain(facts, incident)
        }
        // Blocks that went with an executor: the error cannot know why the executor went.
        _ if reading.cause == Cause::ExecutorKilled => loss::behind(facts, incident, None)
            .unwrap_or_else(|| {
                Draft { confidence: Confidence::Medium, ..incident.draft() }
                    .or(&[Cause::ExecutorsReleasedEarly])
            }),
        _ => incident.draft().with(fixes::for_limit(facts, incident)),
    };
    if draft.stages.is_empty()
        && draft.side != Some(Side::Driver)
        && let Some(key) = incident.stage
    {
        draft = draft.in_stage_numbered(facts, key);
    }
    draft
}
