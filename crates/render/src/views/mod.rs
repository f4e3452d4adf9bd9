//! One view for each thing that a command prints.

mod account;
mod diagnosis;
mod executors;
mod explanations;
mod launches;
mod lint;
mod plans;
mod stages;
mod summaries;

pub use diagnosis::diagnosis;
pub use executors::executors;
pub use explanations::{explanations, index};
pub use launches::{supervised, tuning};
pub use lint::lint;
pub use plans::plans;
pub use stages::{stage_details, stages};
pub use summaries::summaries;

use sparkwhy_report::{Ratios, human};

use crate::document::Span;

/// Blank for zero, so that the eye goes to what is there.
fn size(bytes: i64) -> Span {
    if bytes == 0 { String::new() } else { human::bytes(bytes) }.into()
}

fn time(ms: Option<i64>) -> Span {
    ms.map(human::duration).unwrap_or_default().into()
}

fn ratios(ratios: &Ratios) -> [Span; 3] {
    [
        format!("{:.1}", ratios.skew_ratio),
        format!("{:.2}", ratios.gc_pressure),
        format!("{:.2}", ratios.serialization_overhead),
    ]
    .map(Span::from)
}
