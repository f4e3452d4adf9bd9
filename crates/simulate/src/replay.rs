//! Spark's scheduler in brief: a free slot takes the next task of the earliest job.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::workload::{Step, Work};
use crate::{Change, Workload};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Replay {
    pub wall_ms: i64,
    /// Slot time spent in tasks.
    pub busy_ms: i64,
    /// Slot time held, busy or not.
    pub held_ms: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    /// Applies the slot events up to this one.
    Slots(usize),
    Start(u32),
    Finish(u32),
}

#[derive(Default)]
struct Progress<'w> {
    arrived: u32,
    durations: Cow<'w, [i64]>,
    launched: usize,
    ended: usize,
}

struct Scheduler<'w> {
    workload: &'w Workload<'w>,
    change: &'w Change,
    progress: Vec<Progress<'w>>,
    timers: BinaryHeap<Reverse<(i64, Timer)>>,
    /// Steps with tasks to launch.
    queue: BinaryHeap<Reverse<u32>>,
    /// When each running task ends, and its step.
    running: BinaryHeap<Reverse<(i64, u32)>>,
    slot_events_applied: usize,
    recorded_slots: i64,
    most_slots: i64,
    awaiting_idleness: i64,
    slots: usize,
    outcome: Replay,
}

impl Workload<'_> {
    pub fn replay(&self, change: &Change) -> Replay {
        let mut scheduler = Scheduler {
            workload: self,
            change,
            progress: self.steps.iter().map(|_| Progress::default()).collect(),
            timers: [Reverse((0, Timer::Start(0)))].into(),
            queue: BinaryHeap::new(),
            running: BinaryHeap::new(),
            slot_events_applied: 0,
            recorded_slots: 0,
            most_slots: self.most_slots(),
            awaiting_idleness: 0,
            slots: 0,
            outcome: Replay::default(),
        };
        while scheduler.advance() {}
        scheduler.outcome
    }

    fn most_slots(&self) -> i64 {
        let totals = self.slot_events.iter().scan(0, |total, event| {
            *total += event.slots;
            Some(*total)
        });
        totals.max().unwrap_or(0)
    }
}

impl Scheduler<'_> {
    /// Handles the next thing that happens. False once the application has ended.
    fn advance(&mut self) -> bool {
        let timer_at = self.timers.peek().map(|Reverse((at, _))| *at);
        match self.running.peek() {
            Some(&Reverse((at, step))) if timer_at.is_none_or(|timer| at <= timer) => {
                self.running.pop();
                self.wait_until(at);
                self.end_task(step);
            }
            _ => match self.timers.pop() {
                Some(Reverse((at, timer))) => {
                    self.wait_until(at);
                    match timer {
                        Timer::Slots(last) => self.apply_slot_events(last + 1),
                        Timer::Start(step) => self.start(step),
                        Timer::Finish(step) if step as usize + 1 == self.progress.len() => {
                            return false;
                        }
                        Timer::Finish(step) => self.finish(step),
                    }
                }
                // Tasks outlast the last executor, so one is kept for them.
                None if !self.queue.is_empty() => {
                    self.recorded_slots =
                        self.workload.slot_events.last().map_or(1, |last| last.slots.abs());
                    self.count_slots();
                }
                None => return false,
            },
        }
        self.launch();
        true
    }

    fn wait_until(&mut self, at: i64) {
        let outcome = &mut self.outcome;
        outcome.held_ms = outcome.held_ms.saturating_add(
            (at - outcome.wall_ms).saturating_mul(self.slots.max(self.running.len()) as i64),
        );
        outcome.wall_ms = at;
    }

    fn set_timer(&mut self, delay: i64, timer: Timer) {
        self.timers.push(Reverse((self.outcome.wall_ms.saturating_add(delay.max(0)), timer)));
    }

    fn start(&mut self, step: u32) {
        let workload = self.workload;
        let Step { work, slot_events, .. } = &workload.steps[step as usize];
        // It finds the executors that it really found, however early it starts.
        self.apply_slot_events(slot_events.start);
        for place in slot_events.clone() {
            let event = workload.slot_events[place];
            let at_once = self.change.no_wait_for_slots && event.slots > 0;
            self.set_timer(if at_once { 0 } else { event.delay }, Timer::Slots(place));
        }
        let Work::Stage { stage, durations, tail } = work else {
            return self.set_timer(0, Timer::Finish(step));
        };
        let edited = self.change.stages.get(&stage.key).map(|edit| edit.apply(stage).into());
        let durations = edited.unwrap_or(Cow::Borrowed(&durations[..]));
        match durations.is_empty() {
            true => self.set_timer(*tail, Timer::Finish(step)),
            false => self.queue.push(Reverse(step)),
        }
        self.progress[step as usize].durations = durations;
    }

    fn finish(&mut self, step: u32) {
        let workload = self.workload;
        for &follower in &workload.steps[step as usize].followers {
            let (next, progress) =
                (&workload.steps[follower as usize], &mut self.progress[follower as usize]);
            progress.arrived += 1;
            if progress.arrived == next.waits_for {
                let saved = self.change.driver_saving(next.ready, next.started());
                self.set_timer(next.delay.saturating_sub(saved), Timer::Start(follower));
            }
        }
    }

    fn end_task(&mut self, step: u32) {
        let progress = &mut self.progress[step as usize];
        progress.ended += 1;
        if progress.ended == progress.durations.len()
            && let Work::Stage { tail, .. } = self.workload.steps[step as usize].work
        {
            progress.durations = Cow::default();
            self.set_timer(tail, Timer::Finish(step));
        }
    }

    fn launch(&mut self) {
        while self.running.len() < self.slots
            && let Some(&Reverse(step)) = self.queue.peek()
        {
            let progress = &mut self.progress[step as usize];
            let duration = progress.durations[progress.launched];
            progress.launched += 1;
            if progress.launched == progress.durations.len() {
                self.queue.pop();
            }
            self.outcome.busy_ms = self.outcome.busy_ms.saturating_add(duration);
            self.running.push(Reverse((self.outcome.wall_ms.saturating_add(duration), step)));
        }
        if self.awaiting_idleness != 0 && !self.change.no_releases && self.queue.is_empty() {
            self.recorded_slots += std::mem::take(&mut self.awaiting_idleness);
            self.count_slots();
        }
    }

    fn apply_slot_events(&mut self, until: usize) {
        for event in
            self.workload.slot_events.get(self.slot_events_applied..until).unwrap_or_default()
        {
            *if event.when_idle {
                &mut self.awaiting_idleness
            } else {
                &mut self.recorded_slots
            } += event.slots;
            self.slot_events_applied = until;
        }
        self.count_slots();
    }

    fn count_slots(&mut self) {
        // A smaller cluster is a lower limit, which does not bind while few executors are wanted.
        let (factor, recorded) = (self.change.slots.unwrap_or(1.0), self.recorded_slots as f64);
        let scaled = match factor < 1.0 {
            true => recorded.min(self.most_slots as f64 * factor),
            false => recorded * factor,
        }
        .round();
        self.slots = (scaled as usize).max(usize::from(self.recorded_slots > 0));
    }
}
