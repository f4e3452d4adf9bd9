use sparkwhy_model::{Extent, Peak};
use sparkwhy_report::{Cause, Confidence, Severity, Symptom, Unit, human};
use sparkwhy_settings::units::{GIB, spell_bytes};

use crate::draft::{Draft, Harm, computed};
use crate::facts::{Facts, ratio};
use crate::rules::{Check, Depth, Rule};

const SMALLEST_HEAP: i64 = 4 * GIB;
const MOST_USED: f64 = 1.0 / 3.0;
const WARNING_GIB_HOURS: f64 = 100.0;

pub(crate) const RULE: Rule = Rule {
    id: "unused-memory",
    causes: &[Cause::OverProvisioned],
    explanation: &[
        "No executor's heap was ever sampled above a third of its 4 GiB or more, and nothing \
         spilled.",
        "Samples are seconds apart and include garbage. The advice leaves twice the peak. It is a \
         warning from 100 GiB-hours.",
    ],
    depth: Depth::Activity,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let workers = || {
        facts.run.executors.iter().filter(|executor| executor.cores > 0 && !executor.is_driver())
    };
    let peak = workers().map(|executor| executor.peaks[Peak::JVMHeapMemory]).max().unwrap_or(0);
    let heap = facts.run.settings.executor_heap().unwrap_or(0);
    let was_strained = facts
        .stages
        .iter()
        .any(|stage| stage.stage.spilled_tasks > 0 || stage.stage.counts.failed > 0);
    let stage = facts.stages.first().filter(|_| {
        peak > 0
            && heap >= SMALLEST_HEAP
            && ratio(peak, heap) < MOST_USED
            && !was_strained
            && facts.run.extent == Extent::Whole
    });
    let draft = stage.map(|stage| {
        let wanted = (peak.saturating_mul(2) / GIB + 1).max(2) * GIB;
        let spare = ratio(heap - wanted, GIB) * ratio(facts.baseline.held_ms, workers().next().map_or(1, |executor| executor.slots.into())) / 3_600_000.0;
        let summary = format!("The executors' heaps of {} were never seen above {}.", human::bytes(heap), human::bytes(peak));
        let draft = Draft::new(Cause::OverProvisioned, Symptom::Idle, Confidence::Medium, summary)
            .showing([stage.evidence("peak heap", peak, Unit::Bytes)])
            .advising(["Ask for less memory. Overhead is a share of the heap, so a job with Python should state it."])
            .with(computed("spark.executor.memory", spell_bytes(wanted), format!("2 × {}, rounded up, and at least 2 GiB.", human::bytes(peak))));
        Draft { identity: "memory".into(), ..draft }.costing(Harm::Spare(if spare >= WARNING_GIB_HOURS { Severity::Warning } else { Severity::Info }))
    });
    draft.into_iter().collect()
}
