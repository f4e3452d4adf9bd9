use std::cell::OnceCell;

use serde_json::Value;
use sparkwhy_model::{Executor, Measure, Metric, Run, Stage};
use sparkwhy_report::{Evidence, Location, Ratios, Saving, StageRef, Unit};

use super::Operators;
use crate::{draft, trace};

pub(crate) struct StageFacts<'a> {
    pub run: &'a Run,
    pub stage: &'a Stage,
    pub wall: i64,
    /// Its part of the run's wall time, which is less than `wall` when other stages ran beside it.
    pub wall_share: f64,
    pub ratios: Ratios,
    operators: OnceCell<Operators<'a>>,
}

/// Zero where the denominator is.
pub(crate) fn ratio(numerator: i64, denominator: i64) -> f64 {
    if denominator > 0 { numerator as f64 / denominator as f64 } else { 0.0 }
}

pub(crate) fn ratios(stage: &Stage) -> Ratios {
    let longest = stage.slowest.first().map_or(0, |slowest| slowest.task.metrics[Metric::RunTime]);
    let of_run_time = |metric| ratio(stage.totals[metric], stage.totals[Metric::RunTime]);
    Ratios {
        skew_ratio: ratio(
            longest.saturating_mul(stage.counts.succeeded.into()),
            stage.successful_run_time,
        ),
        gc_pressure: of_run_time(Metric::GcTime),
        serialization_overhead: of_run_time(Metric::DeserializeTime),
    }
}

impl<'a> StageFacts<'a> {
    pub(super) fn of(run: &'a Run, stage: &'a Stage, wall_share: f64) -> Self {
        Self {
            run,
            stage,
            wall: stage.duration().unwrap_or(0),
            wall_share,
            ratios: ratios(stage),
            operators: OnceCell::new(),
        }
    }

    pub fn reference(&self) -> StageRef {
        StageRef { id: self.stage.key.id, attempt: self.stage.key.attempt }
    }

    pub fn operators(&self) -> &Operators<'a> {
        self.operators.get_or_init(|| Operators::of(self.run, self.stage))
    }

    pub fn location(&self) -> Option<Location> {
        let of_query =
            self.run.sql_of(self.stage).map(|sql| (sql.description.as_str(), &*sql.call_stack));
        let sites =
            [(self.stage.name.as_str(), &*self.stage.call_stack)].into_iter().chain(of_query);
        sites
            .into_iter()
            .find_map(|(call_site, call_stack)| trace::locate_call(call_site, call_stack))
    }

    /// Names the stage by what it does, since ids and line numbers shift between runs.
    pub fn identity(&self) -> String {
        let operations = self.stage.rdds.iter().map(|rdd| rdd.operation.as_str());
        let words =
            [self.stage.name.as_str()].into_iter().chain(operations).collect::<Vec<_>>().join(" ");
        (words + &self.operators().keys()).replace(|c: char| c.is_ascii_digit(), "")
    }

    /// Spark's median is the upper of two middle values, which among a few tasks can be the outlier itself.
    pub fn median(&self, measure: impl Into<Measure>) -> Option<i64> {
        let quantile = if self.stage.counts.succeeded <= 4 { 0.49 } else { 0.5 };
        Some(self.stage.tasks.quantiles(measure, &[quantile])?[0])
    }

    /// Time spent in tasks, of which deserialization is not part of Spark's "run time".
    pub fn task_time(&self) -> i64 {
        self.stage.totals[Metric::RunTime]
            .saturating_add(self.stage.totals[Metric::DeserializeTime])
    }

    /// What removing `core_ms`, spread evenly over the tasks, would save.
    pub fn saving_of(&self, core_ms: i64) -> Saving {
        let core_ms = core_ms.min(self.task_time());
        Saving { wall_ms: (self.wall_share * ratio(core_ms, self.task_time())) as i64, core_ms }
    }

    /// The executors that were there halfway through the stage.
    pub fn executors(&self) -> impl Iterator<Item = &'a Executor> {
        let halfway = self.stage.started().unwrap_or(0).saturating_add(self.wall / 2);
        let present = move |executor: &&Executor| {
            executor.slots > 0
                && executor.added <= Some(halfway)
                && executor.removal.as_ref().is_none_or(|removal| removal.at > halfway)
        };
        self.run.executors.iter().filter(present)
    }

    /// How many tasks could run at once. The oldest logs state no cores, so it is at least as many as did.
    pub fn slots(&self) -> i64 {
        let stated = self.executors().map(|executor| i64::from(executor.slots)).sum::<i64>();
        stated.max(ratio(self.task_time(), self.wall).ceil() as i64).max(1)
    }

    pub fn evidence(&self, metric: &str, value: impl Into<Value>, unit: Unit) -> Evidence {
        draft::evidence(self.run, self.stage.position, metric, value, unit)
    }
}
