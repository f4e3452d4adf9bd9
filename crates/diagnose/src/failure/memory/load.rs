//! How much data the tasks that died had. They report no metrics, so it is pieced together.

use std::collections::{BTreeMap, BTreeSet};

use sparkwhy_model::{EndReason, ExecutorIndex, Measure, Metric, Stage, TaskStatus};
use sparkwhy_report::{Evidence, Unit};

use crate::facts::{Facts, StageFacts, ratio};
use crate::failure::{Incident, Origin};

const UNEVEN: f64 = 4.0;
const SAME_AGE: f64 = 1.2;

/// One stage, over all its attempts.
pub(super) struct Load<'f, 'a> {
    pub facts: &'f StageFacts<'a>,
    /// By partition, the executors on which it died.
    pub deaths: BTreeMap<u32, Vec<ExecutorIndex>>,
    pub succeeded: BTreeSet<u32>,
    /// Shuffle bytes for all its tasks together.
    pub shuffled: Option<i64>,
    /// Bytes of the files that it scans, or zero if it reads no data at all.
    scanned: Option<i64>,
}

pub(super) struct Sizes {
    pub largest: i64,
    pub median: i64,
    /// False where the median rests on few partitions.
    pub is_firm: bool,
    pub evidence: Vec<Evidence>,
}

impl<'f, 'a> Load<'f, 'a> {
    /// Of the stage whose tasks died with, or of, the incident.
    pub fn behind(facts: &'f Facts<'a>, incident: &Incident) -> Option<Self> {
        let died_there = |other: &&Incident| {
            let of_its_own = matches!(other.origin, Origin::Task(task) if !matches!(task.reason, EndReason::FetchFailed { .. }));
            of_its_own && (incident.executor.is_none() || other.executor == incident.executor)
        };
        let was_running = || facts.run.running_tasks.values().map(|task| task.stage).max();
        let key = incident
            .stage
            .filter(|_| incident.reading.is_memory())
            .or_else(|| facts.incidents.iter().rfind(died_there)?.stage)
            .or(incident.stage)
            .or_else(was_running)?;
        Some(Self::of(facts.stage(facts.run.attempts_of(key.id).next()?.key)?))
    }

    pub fn of(facts: &'f StageFacts<'a>) -> Self {
        let attempts = || facts.run.attempts_of(facts.stage.key.id);
        let mut deaths = BTreeMap::<_, Vec<_>>::new();
        for failure in attempts()
            .flat_map(|attempt| &attempt.failures)
            .filter(|failure| !matches!(failure.reason, EndReason::FetchFailed { .. }))
        {
            let task = &failure.attempt.task;
            deaths.entry(task.partition.unwrap_or(task.index)).or_default().push(task.executor);
        }
        let successes = attempts()
            .flat_map(|attempt| attempt.tasks.iter())
            .filter(|task| task.status == TaskStatus::Succeeded);
        let succeeded = successes.map(|task| task.partition.unwrap_or(task.index)).collect();
        Self { facts, deaths, succeeded, shuffled: shuffled_for(facts), scanned: scanned_by(facts) }
    }

    pub fn partitions(&self) -> i64 {
        self.facts.stage.task_count.max(1).into()
    }

    pub fn bytes_per_task(&self) -> Option<i64> {
        self.shuffled.or(self.scanned).map(|total| total / self.partitions())
    }

    /// The partition that died most often and never succeeded, with the executors that it died on.
    pub fn culprit(&self) -> Option<(u32, &[ExecutorIndex])> {
        let doomed =
            self.deaths.iter().filter(|(partition, _)| !self.succeeded.contains(partition));
        doomed
            .max_by_key(|(_, executors)| executors.len())
            .map(|(partition, executors)| (*partition, executors.as_slice()))
    }

    /// No task passed, and each died about as long after its launch as the others.
    pub fn all_die_at_one_age(&self) -> bool {
        let ages =
            || self.facts.stage.failures.iter().map(|failure| failure.attempt.task.duration());
        self.succeeded.is_empty()
            && ages()
                .max()
                .zip(ages().min())
                .is_some_and(|(most, least)| ratio(most, least) <= SAME_AGE)
    }

    pub fn deaths_follow_a_task(&self) -> bool {
        self.culprit().is_some_and(|(_, executors)| executors.len() >= 2)
    }

    /// Whether one partition dies wherever it goes while most others pass.
    pub fn one_partition_is_to_blame(&self) -> bool {
        self.deaths_follow_a_task() && self.succeeded.len() as i64 * 2 >= self.partitions()
    }

    /// The sizes, if a partition that did not succeed is far larger than the usual one.
    pub fn skew(&self) -> Option<Sizes> {
        let planned = self.sizes_from_plan();
        // Of two merged partitions, the last is merely what was left over.
        let is_firm = self.partitions() > 2
            && (planned.is_some() || self.succeeded.len() as i64 * 2 >= self.partitions())
            || self.shuffled.is_none() && self.one_partition_is_to_blame();
        let (largest, median, how) = planned.or_else(|| self.sizes_by_subtraction())?;
        let evidence = vec![
            self.facts.evidence(how, largest, Unit::Bytes),
            self.facts.evidence("median partition size", median, Unit::Bytes),
        ];
        (ratio(largest, median.max(1)) >= UNEVEN).then_some(Sizes {
            largest,
            median,
            is_firm,
            evidence,
        })
    }

    /// An adaptive read records the size of each partition before any task runs.
    fn sizes_from_plan(&self) -> Option<(i64, i64, &'static str)> {
        let sql = self.facts.run.sql_of(self.facts.stage)?;
        let metrics = self
            .facts
            .operators()
            .nodes()
            .flat_map(|node| &sql.plan.nodes[node.place].metrics)
            .filter(|metric| metric.name == "partition data size");
        let lists = metrics
            .filter_map(|metric| sql.driver_metrics.get(&metric.accumulator))
            .filter(|sizes| sizes.len() as i64 == self.partitions());
        let mut sizes = lists.cloned().reduce(|sum, side| {
            sum.iter().zip(&side).map(|(one, other)| one.saturating_add(*other)).collect()
        })?;
        let largest = sizes
            .iter()
            .zip(0..)
            .filter(|(_, partition)| !self.succeeded.contains(partition))
            .map(|(size, _)| *size)
            .max()?;
        sizes.sort_unstable();
        Some((largest, sizes[(sizes.len() - 1) / 2], "partition size in the adaptive plan"))
    }

    /// What was written and not read by a successful task belongs to the others.
    fn sizes_by_subtraction(&self) -> Option<(i64, i64, &'static str)> {
        let attempts = self.facts.run.attempts_of(self.facts.stage.key.id);
        let median = attempts
            .filter_map(|attempt| {
                attempt.tasks.median(if self.shuffled.is_some() {
                    Measure::ShuffleReadBytes
                } else {
                    Measure::BytesRead
                })
            })
            .next()?;
        let passed = self.succeeded.len() as i64;
        // A columnar scan reads only some of its files' bytes.
        let scanned =
            self.scanned.filter(|_| !self.facts.operators().includes(&["parquet", "orc"]));
        let unread = self.shuffled.or(scanned)?.saturating_sub(median.saturating_mul(passed));
        // Partitions that were never tried are taken to be of the usual size.
        let suspects =
            (self.deaths.keys().filter(|partition| !self.succeeded.contains(partition)).count()
                as i64)
                .max(1);
        let untried = (self.partitions() - passed - suspects).max(0);
        // Where most die, those that pass are the small ones, not the usual ones.
        (passed < self.partitions() && passed >= suspects).then(|| {
            (
                unread.saturating_sub(median.saturating_mul(untried)) / suspects,
                median,
                "bytes left for the unfinished partition",
            )
        })
    }
}

fn scanned_by(facts: &StageFacts) -> Option<i64> {
    let stage = facts.stage;
    let mut sources = stage.rdds.iter().filter(|rdd| rdd.parents.is_empty());
    if stage.parents.is_empty()
        && !stage.rdds.is_empty()
        && sources.all(|rdd| rdd.name == "ParallelCollectionRDD")
    {
        return Some(0);
    }
    let scans = facts.operators().nodes().filter(|_| stage.parents.is_empty());
    scans.filter_map(|node| node.metric("size of files read")).reduce(i64::saturating_add)
}

fn shuffled_for(facts: &StageFacts) -> Option<i64> {
    let written = |stage: Option<&Stage>| Some(stage?.totals[Metric::ShuffleWriteBytes]);
    let writers = facts.writers();
    writers.into_iter().map(written).reduce(|sum, more| Some(sum?.saturating_add(more?)))?
}

/// Without an event log: executors log how much each task sets out to fetch.
pub(super) fn skew_in_logs(facts: &Facts, incident: &Incident) -> Option<Sizes> {
    let logs = &facts.run.logs;
    let stage = incident.stage.map(|key| key.id).or_else(|| {
        logs.iter().filter_map(|log| log.fetch_sizes.keys().next_back().copied()).max()
    })?;
    let mut sizes: Vec<_> = logs
        .iter()
        .filter_map(|log| Some(log.fetch_sizes.get(&stage)?.iter().map(move |size| (*size, log))))
        .flatten()
        .collect();
    sizes.sort_by_key(|(size, _)| *size);
    let (largest, log) = *sizes.last()?;
    // In a join, half the fetches are of the larger side, so the usual size is taken from above the middle.
    let median = sizes[sizes.len() * 2 / 3].0;
    let evidence = Evidence {
        metric: "largest fetch".into(),
        value: largest.into(),
        unit: Unit::Bytes,
        source: log.source.clone(),
        line: None,
    };
    (ratio(largest, median.max(1)) >= UNEVEN).then(|| Sizes {
        largest,
        median,
        is_firm: false,
        evidence: vec![evidence],
    })
}
