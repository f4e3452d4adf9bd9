//! A run as a graph of steps, each of which waits for others, then for the driver, then runs tasks.

use std::ops::Range;

use foldhash::HashMap;
use sparkwhy_model::{Job, Millis, Run, Stage, StageStatus};

use crate::change::{self, LONGEST_MS};
use crate::slots::{self, SlotEvent};

pub struct Workload<'a> {
    /// In order of scheduling priority. The first is the application's start, the last its end.
    pub(crate) steps: Vec<Step<'a>>,
    /// In recorded order.
    pub(crate) slot_events: Vec<SlotEvent>,
    /// The time from the application's start to its end.
    pub recorded_ms: i64,
}

#[derive(Default)]
pub(crate) struct Step<'a> {
    pub work: Work<'a>,
    /// When the last of those that it waits for was really over.
    pub ready: Millis,
    /// The driver's time between that and its own start.
    pub delay: i64,
    pub waits_for: u32,
    pub followers: Vec<u32>,
    /// Those that are timed from its start.
    pub slot_events: Range<usize>,
}

impl Step<'_> {
    pub fn started(&self) -> Millis {
        self.ready.saturating_add(self.delay)
    }
}

#[derive(Default)]
pub(crate) enum Work<'a> {
    #[default]
    None,
    ApplicationStart,
    JobStart,
    /// `tail` is the time from the last task's end to the stage's.
    Stage {
        stage: &'a Stage,
        durations: Vec<i64>,
        tail: i64,
    },
}

/// A step, and when it was really over.
#[derive(Clone, Copy)]
struct Done {
    step: u32,
    at: Millis,
}

pub(crate) fn between(from: Millis, to: Millis) -> i64 {
    to.saturating_sub(from).clamp(0, LONGEST_MS)
}

impl<'a> Workload<'a> {
    /// `None` when no task ended.
    pub fn of(run: &'a Run) -> Option<Self> {
        let (start, end) = run.application.interval().filter(|_| run.ended_tasks > 0)?;
        let mut workload =
            Self { steps: Vec::new(), slot_events: Vec::new(), recorded_ms: between(start, end) };
        let mut stages_of = HashMap::<_, Vec<&Stage>>::default();
        for stage in run.stages.values().filter(|stage| stage.started().is_some()) {
            stages_of
                .entry(stage.job.filter(|job| run.jobs.contains_key(job)))
                .or_default()
                .push(stage);
        }
        // A stage whose job's start was lost is a job of its own.
        let orphans = stages_of.remove(&None).unwrap_or_default();
        let of_job = |job: &'a Job| {
            let stages = stages_of.remove(&Some(job.id)).unwrap_or_default();
            let submitted = job
                .submitted
                .or_else(|| stages.iter().filter_map(|stage| stage.started()).min())?;
            Some((submitted.clamp(start, end), Some(job), stages))
        };
        let mut jobs: Vec<_> = run.jobs.values().filter_map(of_job).collect();
        jobs.extend(
            orphans.into_iter().filter_map(|stage| Some((stage.started()?, None, vec![stage]))),
        );
        jobs.sort_by_key(|(submitted, ..)| *submitted);

        // The log does not say which jobs the driver waited for, so each follows all that had ended.
        let mut all_ended = workload.add(Work::ApplicationStart, &[], start);
        let mut open = std::collections::BinaryHeap::new();
        let mut finished = HashMap::default();
        for (submitted, job, stages) in jobs {
            while let Some(std::cmp::Reverse((at, step))) =
                open.peek().copied().filter(|std::cmp::Reverse((at, _))| *at <= submitted)
            {
                open.pop();
                all_ended = workload.add(Work::None, &[all_ended, Done { step, at }], at);
            }
            let started = workload.add(Work::JobStart, &[all_ended], submitted);

            let mut parts = workload.add_stages(stages, started, end, &mut finished);
            let last = parts.iter().map(|part| part.at).max().unwrap_or(submitted);
            let ended = job.and_then(|job| job.end.as_ref()?.at).unwrap_or(last).min(end);
            parts.push(started);
            let done = workload.add(Work::None, &parts, ended);
            open.push(std::cmp::Reverse((done.at, done.step)));
        }
        let last: Vec<_> = open
            .into_iter()
            .map(|std::cmp::Reverse((at, step))| Done { step, at })
            .chain([all_ended])
            .collect();
        workload.add(Work::None, &last, end);
        workload.slot_events = slots::events(run, &mut workload.steps);
        Some(workload)
    }

    /// `finished` has the latest attempt of each stage so far, since jobs can share stages.
    fn add_stages(
        &mut self,
        mut stages: Vec<&'a Stage>,
        job: Done,
        log_end: Millis,
        finished: &mut HashMap<u32, Done>,
    ) -> Vec<Done> {
        stages.sort_by_key(|stage| stage.started());
        let mut failed = None;
        let mut add = |stage: &'a Stage| {
            let submitted = stage.started().unwrap_or(job.at).clamp(job.at.min(log_end), log_end);
            let ended = stage.completed.unwrap_or(log_end).min(log_end);
            // A failed stage sends Spark back to those before it.
            let earlier = stage
                .parents
                .iter()
                .chain([&stage.key.id])
                .filter_map(|id| finished.get(id).copied());
            let before: Vec<_> =
                earlier.chain(failed).filter(|done| done.at <= submitted).chain([job]).collect();
            let tail = between(stage.last_finish.unwrap_or(submitted).max(submitted), ended);
            let work = Work::Stage { stage, durations: change::recorded(stage), tail };
            let done = Done { at: ended, ..self.add(work, &before, submitted) };
            finished.insert(stage.key.id, done);
            failed = if stage.status == StageStatus::Failed { Some(done) } else { failed };
            done
        };
        stages.into_iter().map(&mut add).collect()
    }

    fn add(&mut self, work: Work<'a>, after: &[Done], at: Millis) -> Done {
        let step = self.steps.len() as u32;
        after.iter().for_each(|earlier| self.steps[earlier.step as usize].followers.push(step));
        let ready = after.iter().map(|earlier| earlier.at).max().unwrap_or(at);
        self.steps.push(Step {
            work,
            ready,
            delay: between(ready, at),
            waits_for: after.len() as u32,
            ..Step::default()
        });
        Done { step, at: at.max(ready) }
    }
}
