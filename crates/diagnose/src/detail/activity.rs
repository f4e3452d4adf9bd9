//! How busy the cluster and each executor were, in equal slices of the run.

use std::cmp::Reverse;

use sparkwhy_model::{Executor, ExecutorIndex, Metric, Millis, Peak};
use sparkwhy_report::{ExecutorLine, Load, human};

use crate::facts::{Facts, StageFacts, length, ratio};
use crate::failure::was_lost;

const SLICES: usize = 240;
const EXECUTORS_TRACED: usize = 24;

#[derive(Clone)]
struct Slices {
    interval: (Millis, Millis),
    levels: Vec<f32>,
}

impl Slices {
    fn add(&mut self, (from, to): (Millis, Millis), level: f64) {
        let (start, end) = self.interval;
        let place = |at: Millis| {
            ratio(at.clamp(start, end).saturating_sub(start), length([self.interval]))
                * SLICES as f64
        };
        let (from, to) = (place(from), place(to));
        for (slice, sum) in
            self.levels.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize)
        {
            let covered = to.min(slice as f64 + 1.0) - from.max(slice as f64);
            *sum += (covered.max(0.0) * level) as f32;
        }
    }
}

/// `ranked` has the stages that matter most first.
pub(super) fn of(facts: &Facts, ranked: &[&StageFacts]) -> (Vec<Load>, Vec<ExecutorLine>) {
    let (run, interval) = (facts.run, facts.timeline.interval);
    if length([interval]) <= 0 {
        return Default::default();
    }
    let executors = of_note_first(facts, ranked);
    let empty = Slices { interval, levels: vec![0.0; SLICES] };
    let mut own = vec![None; run.executors.len()];
    executors
        .iter()
        .take(EXECUTORS_TRACED)
        .for_each(|(place, _)| own[*place] = Some(empty.clone()));
    let (mut slots, mut busy, mut collecting) = (empty.clone(), empty.clone(), empty);
    let mut add = |executor: ExecutorIndex, span, level: f64, gc: i64| {
        busy.add(span, level);
        collecting.add(span, ratio(gc, length([span])).min(level));
        own[executor.0 as usize].iter_mut().for_each(|own| own.add(span, level));
    };
    for stage in &facts.stages {
        for task in stage.stage.tasks.iter() {
            add(task.executor, (task.launched, task.finished), 1.0, task.metrics[Metric::GcTime]);
        }
        if let Some(span) = facts.span_of(stage).filter(|_| stage.stage.tasks.is_collapsed()) {
            for share in stage.stage.tasks.by_executor() {
                add(share.executor, span, ratio(share.run_time, length([span])), share.gc_time);
            }
        }
    }
    for task in run.running_tasks.values() {
        let gone = run.executor(task.executor).lifetime().1;
        add(task.executor, (task.launched, gone.min(interval.1)), 1.0, 0);
    }
    run.executors.iter().for_each(|executor| slots.add(executor.lifetime(), executor.slots.into()));
    let are_slots_stated = facts.timeline.most_slots() > 0;
    let load = (0..SLICES).map(|slice| {
        let (slots, busy) = (slots.levels[slice], busy.levels[slice]);
        // A task's time runs on until the driver has its result, when its slot is in use again.
        let busy = if are_slots_stated { busy.min(slots) } else { busy };
        Load { slots: slots.max(busy), busy, collecting: collecting.levels[slice].min(busy) }
    });
    let lines = executors.into_iter().map(|(place, executor)| {
        line(facts, executor, own[place].take().map(|own| own.levels).unwrap_or_default())
    });
    (load.collect(), lines.collect())
}

/// Those that ran the slowest tasks of the foremost stage, then the lost, then the busiest.
fn of_note_first<'a>(facts: &Facts<'a>, ranked: &[&StageFacts]) -> Vec<(usize, &'a Executor)> {
    let slowest = ranked.first().into_iter().flat_map(|stage| &stage.stage.slowest);
    let suspects: Vec<_> = slowest.map(|slow| slow.task.executor.0 as usize).collect();
    let workers = facts.run.executors.iter().enumerate();
    let mut workers: Vec<_> =
        workers.filter(|(_, one)| one.slots > 0 || one.tasks.started > 0).collect();
    workers.sort_by_cached_key(|(place, one)| {
        Reverse((suspects.contains(place), was_lost(one), one.task_time))
    });
    workers
}

fn line(facts: &Facts, executor: &Executor, busy: Vec<f32>) -> ExecutorLine {
    let ((start, end), (from, to)) = (facts.timeline.interval, executor.lifetime());
    ExecutorLine {
        id: human::excerpt(&executor.id, 40),
        host: human::excerpt(&executor.host, 260),
        slots: executor.slots,
        start: from.clamp(start, end).saturating_sub(start),
        end: to.clamp(start, end).saturating_sub(start),
        removal: executor.removal.as_ref().map(|removal| human::excerpt(&removal.reason, 200)),
        is_lost: was_lost(executor),
        tasks: executor.tasks.succeeded,
        failed_tasks: executor.tasks.failed,
        task_time: executor.task_time,
        gc_time: executor.totals[Metric::GcTime],
        bytes_read: executor.totals.bytes_read(),
        peak_heap: executor.peaks[Peak::JVMHeapMemory],
        busy,
    }
}
