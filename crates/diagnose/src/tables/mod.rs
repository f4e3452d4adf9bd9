//! The numbers behind a diagnosis, computed as Spark's History Server computes them.

mod executors;
mod plans;
mod stages;

use sparkwhy_model::{Millis, Peak, Peaks};
use sparkwhy_report::Numbers;

pub use executors::executors;
pub use plans::plan;
pub use stages::stage;

fn rest_time(at: Option<Millis>) -> Option<String> {
    Some(crate::draft::timestamp(at?)?.replace('Z', "GMT"))
}

fn peaks(peaks: &Peaks) -> Numbers {
    Numbers(Peak::ALL.iter().map(|peak| (peak.name(), peaks[*peak])).collect())
}
