//! One view for each thing that a command prints.

pub(crate) mod account;
pub(crate) mod comparison;
pub(crate) mod diagnosis;
mod executors;
mod explanations;
mod judgement;
mod launches;
mod lint;
mod plans;
mod playbook;
mod stages;
mod summaries;

pub use comparison::comparison;
pub use diagnosis::diagnosis;
pub use executors::executors;
pub use explanations::{explanations, index};
pub use judgement::judgement;
pub use launches::{supervised, tuning};
pub use lint::lints;
pub use plans::plans;
pub use playbook::playbook;
pub use stages::{stage_details, stages};
pub use summaries::diagnoses;

use sparkwhy_report::{Outcome, Ratios, human};

use crate::document::{Span, Tone};

/// Blank for zero, so that the eye goes to what is there.
pub(crate) fn size(bytes: i64) -> Span {
    Span::from(if bytes == 0 { String::new() } else { human::bytes(bytes) }).worth(bytes)
}

pub(crate) fn time(ms: Option<i64>) -> Span {
    Span::from(ms.map(human::duration).unwrap_or_default()).worth(ms.unwrap_or(0))
}

pub(crate) fn failures(count: u32) -> Span {
    Tone::Warning.of(if count > 0 { human::count(count) } else { String::new() })
}

pub(crate) fn ratios(ratios: &Ratios) -> [Span; 3] {
    [
        format!("{:.1}", ratios.skew_ratio),
        format!("{:.2}", ratios.gc_pressure),
        format!("{:.2}", ratios.serialization_overhead),
    ]
    .map(Span::from)
}

pub(crate) fn outcome(outcome: Option<Outcome>) -> Span {
    match outcome {
        Some(Outcome::Failed) => Tone::Bad.of("FAILED"),
        Some(Outcome::Incomplete) => Tone::Warning.of("incomplete"),
        Some(Outcome::Succeeded) => Span::from("ended"),
        None => Span::from("not stated"),
    }
}
