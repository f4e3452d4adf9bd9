//! A stage's tasks as dots, in which skew climbs to the right and a slow host floats above its peers.

use foldhash::{HashMap, HashSet};
use sparkwhy_model::{ExecutorIndex, Measure, Metric, Task, TaskStatus};
use sparkwhy_report::{Dot, Progress, Scatter, Unit, human};

use crate::facts::{Facts, StageFacts, ratio};

/// Dots in one cell of this grid would cover each other.
const GRID: (f64, f64) = (64.0, 36.0);
const ALIKE: f64 = 0.95;
const HOSTS_TOLD_APART: usize = 4;

pub(super) fn of(facts: &Facts, own: &StageFacts) -> Option<Scatter> {
    let (stage, run) = (own.stage, facts.run);
    // Tasks that all read the same would be drawn in one line.
    let varies = |measure| {
        stage.tasks.quantiles(measure, &[0.0, 1.0]).is_some_and(|range| {
            (own.tasks() == 1 || ratio(range[0], range[1]) < ALIKE) && range[1] > 0
        })
    };
    let (measure, unit, read): (_, _, fn(&Task) -> i64) = match () {
        () if varies(Measure::BytesRead) => {
            ("bytes read", Unit::Bytes, |task| task.metrics.bytes_read())
        }
        () if varies(Measure::RecordsRead) => {
            ("records read", Unit::Count, |task| task.metrics.records_read())
        }
        () if stage.totals.bytes_read().max(stage.totals.records_read()) > 0 && own.tasks() > 1 => {
            ("task number; all read alike", Unit::Text, |task| task.index.into())
        }
        () => ("task number", Unit::Text, |task| task.index.into()),
    };
    let (hosts, has_other_hosts, group_of) = groups(own);
    let dot = |executor: ExecutorIndex, amount: i64, ms: i64, progress| Dot {
        amount: amount.max(0),
        ms: ms.max(0),
        group: group_of.get(&executor).copied().unwrap_or(hosts.len().saturating_sub(1)),
        progress,
    };
    let outliers =
        stage.slowest.iter().chain(stage.failures.iter().map(|failure| &failure.attempt));
    let ended = outliers.map(|kept| kept.task).chain(stage.tasks.iter()).filter_map(|task| {
        let (ms, progress) = match task.status {
            TaskStatus::Succeeded => (task.metrics[Metric::RunTime], Progress::Succeeded),
            TaskStatus::Failed => (task.duration(), Progress::Failed),
            TaskStatus::Killed => (task.duration(), Progress::Unfinished),
            TaskStatus::Resubmitted => return None,
        };
        Some(dot(task.executor, read(&task), ms, progress))
    });
    let end = facts.span_of(own)?.1;
    let running = run.running_tasks.values().filter(|task| task.stage == stage.key).map(|task| {
        let amount = read(&Task { index: task.index, ..Task::default() });
        dot(task.executor, amount, end.saturating_sub(task.launched), Progress::Unfinished)
    });
    let mut running: Vec<_> = running.collect();
    running.sort_by_key(|dot| (dot.amount, dot.ms));
    let mut dots: Vec<_> = ended.chain(running).collect();
    let (widest, highest) =
        dots.iter().fold((0, 0), |(x, y), dot| (dot.amount.max(x), dot.ms.max(y)));
    let mut taken = HashSet::default();
    dots.retain(|dot| {
        let cell = (ratio(dot.amount, widest) * GRID.0, ratio(dot.ms, highest) * GRID.1);
        taken.insert((cell.0 as u8, cell.1 as u8, dot.group, dot.progress))
    });
    (!dots.is_empty()).then(|| Scatter {
        stage: own.reference(),
        measure: measure.into(),
        unit,
        hosts,
        has_other_hosts,
        dots,
        caption: caption(own),
    })
}

/// A few hosts are told apart. Of many, only the one that is slowest for what it read.
fn groups(own: &StageFacts) -> (Vec<String>, bool, HashMap<ExecutorIndex, usize>) {
    let shares = own.stage.tasks.by_executor();
    let host = |executor| own.run.executor(executor).host.as_str();
    let mut work = std::collections::BTreeMap::<_, (f64, f64)>::new();
    for share in &shares {
        let (time, amount) = work.entry(host(share.executor)).or_default();
        *time += share.run_time as f64;
        *amount += share.bytes_read.max(share.tasks.into()) as f64;
    }
    let pace = |host: &&str| work[host].0 / work[host].1;
    let mut named: Vec<_> = work.keys().copied().collect();
    let has_others = named.len() > HOSTS_TOLD_APART;
    if has_others {
        named = named
            .into_iter()
            .max_by(|one, other| pace(one).total_cmp(&pace(other)))
            .into_iter()
            .collect();
    }
    let group_of = shares.iter().filter_map(|share| {
        Some((share.executor, named.iter().position(|name| *name == host(share.executor))?))
    });
    let group_of = group_of.collect();
    let others = has_others.then(|| human::counted(work.len() as u64 - 1, "other host"));
    (
        named.into_iter().map(|name| human::excerpt(name, 260)).chain(others).collect(),
        has_others,
        group_of,
    )
}

fn caption(own: &StageFacts) -> String {
    let (Some(slowest), Some(median)) = (own.stage.slowest.first(), own.median(Metric::RunTime))
    else {
        return "No task succeeded.".into();
    };
    let metrics = &slowest.task.metrics;
    let took = human::duration(metrics[Metric::RunTime]);
    if own.tasks() == 1 {
        return format!("The one task that succeeded ran {took}.");
    }
    let beside = |value, measure, noun| {
        let median = own.median(measure).filter(|median| *median > 0)?;
        Some(format!(", on {} its {noun}", human::times(ratio(value, median))))
    };
    let read = beside(metrics.bytes_read(), Measure::BytesRead, "bytes")
        .or_else(|| beside(metrics.records_read(), Measure::RecordsRead, "records"));
    let kept = if own.stage.tasks.is_collapsed() { " Only its outliers were kept." } else { "" };
    format!(
        "The longest task ran {took}: {} the median's time{}.{kept}",
        human::times(ratio(metrics[Metric::RunTime], median.max(1))),
        read.unwrap_or_default()
    )
}
