//! Memory over time, from GC logs and from the peaks of stages.

use std::cmp::Reverse;

use sparkwhy_model::{Collection, Millis, Peak, Process};
use sparkwhy_report::{MemoryOverTime, Series};

use crate::facts::{Facts, Heap, StageFacts};
use crate::fixes::memory::task_heap;

const HEAPS_DRAWN: usize = 6;
const STAGES_DRAWN: usize = 200;

pub(super) fn of(facts: &Facts, ranked: &[&StageFacts]) -> MemoryOverTime {
    let mut heaps: Vec<_> = Heap::all(facts.run).collect();
    heaps.sort_by_key(|heap| Reverse(heap.gc.total_pause));
    let mut after_collections: Vec<_> =
        heaps.iter().filter_map(|heap| after_collections(facts, heap)).take(HEAPS_DRAWN).collect();
    after_collections.sort_by(|one, other| one.name.cmp(&other.name));
    let peaks = [
        ("heap", Peak::JVMHeapMemory),
        ("execution", Peak::OnHeapExecutionMemory),
        ("cache and broadcasts", Peak::OnHeapStorageMemory),
        ("Python", Peak::ProcessTreePythonRSSMemory),
    ];
    let series = peaks.into_iter().map(|(name, peak)| {
        let sampled = ranked.iter().filter(|stage| stage.stage.peaks[peak] > 0).take(STAGES_DRAWN);
        let ends = sampled.filter_map(|stage| {
            let (from, to) = facts.span_of(stage)?;
            Some([from, to].map(|at| (at - facts.timeline.interval.0, stage.stage.peaks[peak])))
        });
        let points = ends.flatten().collect();
        Series { name: name.into(), points }
    });
    MemoryOverTime {
        heap_limit: task_heap(&facts.run.settings).map(|(_, bytes)| bytes),
        after_collections,
        stage_peaks: series.filter(|series| !series.points.is_empty()).collect(),
    }
}

fn after_collections(facts: &Facts, heap: &Heap) -> Option<Series> {
    let (run, gc) = (facts.run, heap.gc);
    let start = run.application.interval().map(|(start, _)| start);
    let (name, born): (_, Option<Millis>) = match &heap.log.process {
        Process::Driver => ("driver".to_owned(), start),
        Process::Executor(Some(id)) => {
            let executor = run.executors.iter().find(|executor| executor.id == id);
            (format!("executor {id}"), executor.and_then(|executor| executor.added).or(start))
        }
        _ => (heap.log.source.clone(), start),
    };
    let time = |one: &Collection| match (one.at, start) {
        (Some(at), Some(start)) => Some(at.saturating_sub(start)),
        (_, Some(start)) => Some(born?.saturating_sub(start).saturating_add(one.uptime?)),
        (_, None) => one.uptime.or_else(|| Some(one.at?.saturating_sub(gc.first?.at?))),
    };
    let collections = gc.first.iter().chain(&gc.full).chain(&gc.recent);
    let mut points: Vec<_> =
        collections.filter_map(|one| Some((time(one)?.max(0), one.heap?.0))).collect();
    points.sort_unstable();
    points.dedup();
    (!points.is_empty()).then_some(Series { name, points })
}
