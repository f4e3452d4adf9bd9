//! Jobs and causes by what they cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use sparkwhy_report::{Cause, CauseSummary, JobSummary, RunSummary, Tally};

#[derive(Clone, Copy)]
pub enum Order {
    Failures,
    Waste,
}

#[derive(Default)]
pub struct Ranking<'a> {
    pub totals: Tally,
    jobs: HashMap<&'a str, Job<'a>>,
    causes: BTreeMap<Cause, Tally>,
}

struct Job<'a> {
    totals: Tally,
    latest: &'a RunSummary,
    /// Its failed runs, and all its runs, with each verdict.
    causes: BTreeMap<Cause, (u64, u64)>,
}

impl<'a> Ranking<'a> {
    /// `runs` come latest first.
    pub fn of(runs: impl IntoIterator<Item = &'a RunSummary>) -> Self {
        let mut ranking = Self::default();
        for run in runs {
            let first = || Job { totals: Tally::default(), latest: run, causes: BTreeMap::new() };
            let job = ranking.jobs.entry(&run.job).or_insert_with(first);
            job.totals.add(run);
            ranking.totals.add(run);
            if let Some(cause) = run.cause {
                let (failed, all) = job.causes.entry(cause).or_default();
                (*failed, *all) = (*failed + u64::from(run.has_failed()), *all + 1);
                ranking.causes.entry(cause).or_default().add(run);
            }
        }
        ranking
    }

    pub fn job_count(&self) -> usize {
        self.jobs.len()
    }

    pub fn jobs(&self, order: Order) -> impl Iterator<Item = JobSummary> {
        let mut jobs: Vec<_> = self.jobs.iter().collect();
        jobs.sort_unstable_by_key(|(name, Job { totals, .. })| {
            // Floats of 0 or more are in the order of their bits.
            let waste = totals.wasted_core_hours.to_bits();
            let cost = match order {
                Order::Failures => (totals.failures, waste),
                Order::Waste => (waste, totals.failures),
            };
            (Reverse(cost), **name)
        });
        jobs.into_iter().map(|(name, job)| JobSummary {
            job: (*name).into(),
            totals: job.totals,
            cause: job.causes.iter().max_by_key(|(_, runs)| **runs).map(|(cause, _)| *cause),
            latest: job.latest.into(),
        })
    }

    pub fn causes(&self) -> Vec<CauseSummary> {
        let mut jobs = BTreeMap::<Cause, u64>::new();
        self.jobs
            .values()
            .flat_map(|job| job.causes.keys())
            .for_each(|cause| *jobs.entry(*cause).or_default() += 1);
        let summary = |(cause, totals): (&Cause, &Tally)| CauseSummary {
            cause: *cause,
            jobs: jobs[cause],
            totals: *totals,
        };
        let mut causes: Vec<_> = self.causes.iter().map(summary).collect();
        causes.sort_by_key(|cause| Reverse((cause.totals.runs, cause.totals.failures)));
        causes
    }
}
