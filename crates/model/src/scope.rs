//! The part of a shared or long-lived application that is to be diagnosed.

use crate::{Job, Millis, Run};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scope {
    /// A query, with those that run inside it.
    pub sql: Option<u64>,
    pub job_group: Option<String>,
    pub since: Option<Millis>,
}

/// How much of the application a [`Scope`] left in a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Whole,
    /// Everything from some time on.
    Tail,
    /// Some of its work. Other work may have filled the gaps, and the driver's log.
    Selection,
}

impl Scope {
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    /// The run as if it had done nothing else. `None` if nothing in it is in scope.
    pub fn narrow(&self, mut run: Run) -> Option<Run> {
        if self.is_whole() {
            return Some(run);
        }
        let is_recent = |at: Option<Millis>| self.since.is_none() || at >= self.since;
        run.sql.retain(|id, sql| {
            (self.sql.is_none() || self.sql == Some(*id) || self.sql == sql.root)
                && is_recent(sql.started)
        });
        let is_wanted = |job: &Job| {
            (self.sql.is_none() || job.sql_execution.is_some_and(|id| run.sql.contains_key(&id)))
                && (self.job_group.is_none() || self.job_group == job.group)
                && is_recent(job.submitted)
        };
        run.jobs.retain(|_, job| is_wanted(job));
        if self.job_group.is_some() {
            let used: foldhash::HashSet<_> =
                run.jobs.values().filter_map(|job| job.sql_execution).collect();
            run.sql.retain(|id, _| used.contains(id));
        }
        run.stages.retain(|_, stage| stage.job.is_some_and(|job| run.jobs.contains_key(&job)));
        run.running_tasks.retain(|_, task| run.stages.contains_key(&task.stage));
        run.streams.retain(|id, stream| {
            stream.batches.retain(|batch| is_recent(batch.started));
            // A stream's jobs have its run id as their group.
            self.sql.is_none() && self.job_group.as_ref().is_none_or(|group| group == id)
        });

        let starts = run
            .jobs
            .values()
            .map(|job| job.submitted)
            .chain(run.sql.values().map(|sql| sql.started));
        let start = starts.flatten().min()?;
        run.application.started = Some(start);
        run.application.span = run.application.span.map(|(_, last)| (start, last));
        run.extent = Extent::Tail;
        if self.sql.is_some() || self.job_group.is_some() {
            end_with_its_work(&mut run, start);
        }
        run.ended_tasks = run
            .stages
            .values()
            .map(|stage| {
                u64::from(
                    stage.counts.succeeded + stage.counts.failed + stage.counts.killed
                        - stage.counts.resubmitted,
                )
            })
            .sum();
        run.retired = Default::default();
        Some(run)
    }
}

fn end_with_its_work(run: &mut Run, start: Millis) {
    let mut ends = run
        .jobs
        .values()
        .map(|job| job.end.as_ref()?.at)
        .chain(run.sql.values().map(|sql| Some(sql.end.as_ref()?.at)));
    let end = ends.try_fold(start, |latest, end| Some(latest.max(end?))).or(run.application.ended);
    let application = &mut run.application;
    application.span = application.span.map(|(_, last)| (start, end.unwrap_or(last)));
    (application.ended, application.exit_code) = (end, None);
    for executor in &mut run.executors {
        executor.removal.take_if(|removal| end.is_some_and(|end| removal.at > end));
    }
    run.logs.retain(|log| log.process != crate::Process::Driver);
    run.extent = Extent::Selection;
}
