//! Whether one task had far more data than its siblings, and what that says of the cause.

use sparkwhy_model::{Measure, Metric, Outlier};
use sparkwhy_report::{Cause, Confidence, Evidence, Unit, human};

use super::{StageFacts, ratio};
use crate::draft;

/// Hash partitioning of even keys stays well under this.
const UNEVEN: f64 = 3.0;
/// Adaptive execution merges small partitions up to one size, so the median task holds several.
const UNEVEN_IF_MERGED: f64 = 2.0;
const PLAINLY_UNEVEN: f64 = 5.0;
/// Less than both is too little for its amount to matter.
const FEWEST_BYTES: i64 = 64 << 10;
const FEWEST_RECORDS: i64 = 50;

pub(crate) struct Imbalance {
    pub cause: Cause,
    pub confidence: Confidence,
    pub factor: f64,
    pub bytes: i64,
    pub median_bytes: i64,
    /// One sentence with the numbers.
    pub summary: String,
    pub evidence: Vec<Evidence>,
}

impl Imbalance {
    pub fn of(facts: &StageFacts, outlier: &Outlier) -> Option<Self> {
        let metrics = &outlier.task.metrics;
        let (bytes, records) = (metrics.bytes_read(), metrics.records_read());
        let (median_bytes, median_records) =
            (facts.median(Measure::BytesRead)?, facts.median(Measure::RecordsRead)?);
        // Repeated keys compress well, so records can show what bytes hide.
        let (by_bytes, by_records) =
            (ratio(bytes, median_bytes.max(1)), ratio(records, median_records.max(1)));
        let factor = by_bytes.max(by_records);
        let least =
            if facts.operators().reads_merged_partitions() { UNEVEN_IF_MERGED } else { UNEVEN };
        if factor < least || bytes < FEWEST_BYTES && records < FEWEST_RECORDS {
            return None;
        }
        let from_shuffle = metrics.shuffle_read_bytes() >= metrics[Metric::InputBytes].max(1);
        let (cause, piece) = skew_kind(facts, from_shuffle);
        let size = |bytes, records| match by_records > by_bytes {
            true => format!("{} ({})", human::counted(records, "record"), human::bytes(bytes)),
            false => human::bytes(bytes),
        };
        let of_task =
            |metric, value, unit| draft::evidence(facts.run, outlier.position, metric, value, unit);
        let sure = factor >= PLAINLY_UNEVEN
            && (from_shuffle || !facts.reads_cache() && facts.stage.counts.succeeded >= 4);
        Some(Self {
            cause,
            confidence: if sure { Confidence::High } else { Confidence::Medium },
            factor,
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

/// The cause, and the subject of a sentence about the outsized piece.
pub(crate) fn skew_kind(facts: &StageFacts, from_shuffle: bool) -> (Cause, String) {
    let operators = facts.operators();
    let keyed = |word| {
        Some(operators.keys())
            .filter(|keys| !keys.is_empty())
            .map(|keys| format!(" {word} {}", human::excerpt(&keys, 80)))
            .unwrap_or_default()
    };
    match (from_shuffle, operators.joins()) {
        (false, _) => (
            Cause::SkewedInput,
            if facts.reads_cache() { "One cached or input partition" } else { "One input split" }
                .to_owned(),
        ),
        (true, true) => (Cause::SkewedJoin, format!("One partition of the join{}", keyed("on"))),
        (true, false) => {
            (Cause::SkewedGrouping, format!("One partition of the shuffle{}", keyed("by")))
        }
    }
}
