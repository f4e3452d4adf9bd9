//! Whether one task had far more data than its siblings, and what that says of the cause.

use sparkwhy_model::{Measure, Metric, Outlier};
use sparkwhy_report::{Cause, Confidence, Evidence, Unit, human};

use super::{StageFacts, ratio};
use crate::draft;

/// Hash partitioning of even keys stays well under this.
const UNEVEN: f64 = 3.0;
const PLAINLY_UNEVEN: f64 = 5.0;

pub(crate) struct Imbalance {
    pub cause: Cause,
    pub confidence: Confidence,
    pub bytes: i64,
    pub median_bytes: i64,
    /// One sentence with the numbers.
    pub summary: String,
    pub evidence: Vec<Evidence>,
}

impl Imbalance {
    pub fn of(facts: &StageFacts, outlier: &Outlier) -> Option<Self> {
        let (tasks, metrics) = (&facts.stage.tasks, &outlier.task.metrics);
        let (bytes, records) = (metrics.bytes_read(), metrics.records_read());
        let (median_bytes, median_records) =
            (tasks.median(Measure::BytesRead)?, tasks.median(Measure::RecordsRead)?);
        // Repeated keys compress well, so records can show what bytes hide.
        let (by_bytes, by_records) =
            (ratio(bytes, median_bytes.max(1)), ratio(records, median_records.max(1)));
        let factor = by_bytes.max(by_records);
        if factor < UNEVEN {
            return None;
        }
        let operators = facts.operators();
        let keys = Some(operators.keys())
            .filter(|keys| !keys.is_empty())
            .map(|keys| human::excerpt(&keys, 80));
        let cached = facts.stage.rdds.iter().any(|rdd| rdd.level.is_cached());
        let (cause, piece) = if metrics.shuffle_read_bytes() < metrics[Metric::InputBytes]
            || metrics.shuffle_read_bytes() == 0
        {
            (
                Cause::SkewedInput,
                if cached { "One cached or input partition" } else { "One input split" }.to_owned(),
            )
        } else if operators.joins() {
            (
                Cause::SkewedJoin,
                format!(
                    "One partition of the join{}",
                    keys.map(|keys| format!(" on {keys}")).unwrap_or_default()
                ),
            )
        } else {
            (
                Cause::SkewedGrouping,
                format!(
                    "One partition of the shuffle{}",
                    keys.map(|keys| format!(" by {keys}")).unwrap_or_default()
                ),
            )
        };
        let size = |bytes, records| match by_records > by_bytes {
            true => format!("{} ({})", human::counted(records, "record"), human::bytes(bytes)),
            false => human::bytes(bytes),
        };
        let of_task =
            |metric, value, unit| draft::evidence(facts.run, outlier.position, metric, value, unit);
        let sure = factor >= PLAINLY_UNEVEN && !(cached && cause == Cause::SkewedInput);
        Some(Self {
            cause,
            confidence: if sure { Confidence::High } else { Confidence::Medium },
            bytes,
            median_bytes,
            summary: format!(
                "{piece} holds {}; the median holds {}.",
                size(bytes, records),
                size(median_bytes, median_records)
            ),
            evidence: vec![
                of_task("task bytes read", bytes, Unit::Bytes),
                facts.evidence("median bytes read", median_bytes, Unit::Bytes),
                of_task("task records read", records, Unit::Count),
                facts.evidence("median records read", median_records, Unit::Count),
            ],
        })
    }
}
