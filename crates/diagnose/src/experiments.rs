//! Changes of settings that `tune` tries: the diagnosis first, then executors, partitions, memory
//! and cores where the run gives a reason to.

use sparkwhy_model::{Metric, Peak};
use sparkwhy_report::{Activity, Conf, Fix, Goal, Report, Severity, WhatIf, human};
use sparkwhy_settings::units::{GIB, MIB, round_up_memory};

use crate::Limits;
use crate::facts::{Facts, StageFacts, ratio};
use crate::fixes::{self, memory};

/// What the replay must promise for a size to be tried.
const LEAST_GAIN: f64 = 0.1;
const STRAINED: f64 = 0.1;
const SMALLEST_HEAP: i64 = 512 * MIB;
const LONG_TASK_MS: i64 = 2000;

#[derive(Debug, Clone)]
pub struct Experiment {
    pub purpose: String,
    pub conf: Conf,
}

type Idea = Option<(String, Fix)>;

pub(crate) fn of(facts: &Facts, report: &Report, goal: Goal, limits: Limits) -> Vec<Experiment> {
    let Some(stage) =
        facts.stages.iter().filter(|stage| stage.tasks() > 0).max_by_key(|stage| stage.wall)
    else {
        return Vec::new();
    };
    let found = report
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Info || finding.saving.is_some());
    let cures = found.map(|finding| Some((format!("cure {}", finding.cause), finding.fix.clone())));
    let ideas = [
        cluster_size(stage, report, goal),
        partitions(facts),
        heap(facts, stage, goal),
        cores(stage, goal),
    ];
    let experiment = |(purpose, mut fix): (String, Fix)| {
        fixes::applicable(&facts.run.settings, &mut fix, limits);
        let is_in_code = report.overridden.iter().any(|one| fix.conf.contains_key(&one.key));
        (!fix.conf.is_empty() && !is_in_code).then_some(Experiment { purpose, conf: fix.conf })
    };
    cures.chain(ideas).flatten().filter_map(experiment).collect()
}

fn cluster_size(stage: &StageFacts, report: &Report, goal: Goal) -> Idea {
    let curve = &report.account.as_ref()?.what_if;
    let measure = |point: &WhatIf| {
        if goal == Goal::Time { point.duration_ms as f64 } else { point.core_hours }
    };
    let now = measure(curve.iter().find(|point| point.factor == 1.0)?);
    let near = curve.iter().filter(|point| [0.5, 2.0].contains(&point.factor));
    let best = near
        .min_by(|one, other| measure(one).total_cmp(&measure(other)))
        .filter(|best| measure(best) <= now * (1.0 - LEAST_GAIN))?;
    let wanted = (stage.executors().count() as f64 * best.factor).ceil() as i64;
    let purpose = format!("{}, by the replay", human::counted(wanted, "executor"));
    Some((purpose, fixes::executors(stage, wanted.max(1))))
}

fn partitions(facts: &Facts) -> Idea {
    let shuffles = facts
        .stages
        .iter()
        .filter(|stage| stage.tasks() > 0 && stage.stage.totals.shuffle_read_bytes() > 0);
    let stage = shuffles
        .max_by_key(|stage| stage.wall)
        .filter(|stage| ratio(stage.wall, facts.working_time) >= LEAST_GAIN)?;
    let (waves, is_long) =
        (stage.tasks() / stage.slots(), stage.median(Metric::RunTime)? >= LONG_TASK_MS);
    match waves {
        _ if stage.stage.spilled_tasks > 0 => {
            Some(("more partitions, against spill".into(), fixes::more_partitions(stage, 4)))
        }
        ..2 if is_long => {
            Some(("more partitions, to even out the end".into(), fixes::more_partitions(stage, 4)))
        }
        8.. if !is_long => {
            Some(("fewer partitions".into(), fixes::fewer_partitions(stage, stage.slots() * 2)))
        }
        _ => None,
    }
}

fn is_strained(stage: &StageFacts) -> bool {
    stage.spending().share(Activity::Gc) + stage.spending().share(Activity::Spill) >= STRAINED
}

fn heap(facts: &Facts, stage: &StageFacts, goal: Goal) -> Idea {
    let (key, now) = memory::task_heap(&facts.run.settings)?;
    if is_strained(stage) {
        return Some((
            "a larger heap, against GC and spill".into(),
            memory::roomier_heap(facts.run)?,
        ));
    }
    // A sampled peak includes garbage, which a smaller heap collects sooner.
    let peak = stage
        .executors()
        .map(|executor| executor.peaks[Peak::JVMHeapMemory])
        .max()
        .filter(|peak| *peak > 0)?;
    let wanted = round_up_memory(peak.min(now / 2).max(peak / 3 * 2).max(SMALLEST_HEAP));
    (goal == Goal::Cost && wanted <= now / 4 * 3)
        .then(|| ("a smaller heap".into(), memory::sized(key, wanted, String::new())))
}

fn cores(stage: &StageFacts, goal: Goal) -> Idea {
    let (_, heap) = memory::task_heap(&stage.run.settings)?;
    let slots = i64::from(stage.executors().next()?.slots);
    let fix = fixes::fewer_cores(stage, heap, goal == Goal::Time)
        .filter(|_| is_strained(stage) && slots > 1 && heap / slots < 2 * GIB)?;
    Some(("fewer tasks in each heap".into(), fix))
}
