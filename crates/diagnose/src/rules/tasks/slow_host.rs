use std::collections::BTreeSet;

use sparkwhy_model::{ExecutorIndex, ExecutorShare};
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_simulate::Edit;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

const SLOWER: f64 = 2.0;
const SAME_DATA: f64 = 1.5;
/// What the first two waves of tasks on a new executor can lose.
const WARM_UP_MS: i64 = 5000;

pub(crate) const RULE: Rule = Rule {
    id: "slow-host",
    causes: &[Cause::SlowHost],
    explanation: &[
        "Tasks on a few hosts, or one executor, take at least twice as long as the others do on the \
         same amount of data.",
        "Medians are compared, so one hot key does not count. The host must have run two tasks or more, and if no more than two waves, \
         they must each have lost 5 s, which warm-up does not explain. Time lost to GC does not count.",
        "The replay runs that host's tasks at the others' speed.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let shares = stage.stage.tasks.by_executor();
    let host = |share: &ExecutorShare| &facts.run.executor(share.executor).host;
    let mean = |share: &ExecutorShare| share.run_time / i64::from(share.tasks);
    let worst = shares.iter().max_by_key(|share| mean(share))?;
    let executors = |keep: &dyn Fn(&ExecutorShare) -> bool| -> Vec<_> {
        shares.iter().filter(|share| keep(share)).map(|share| share.executor).collect()
    };
    let mut means: Vec<_> = shares.iter().map(mean).collect();
    let typical = *means.select_nth_unstable((shares.len() - 1) / 2).1;
    let slow_hosts: BTreeSet<_> = shares
        .iter()
        .filter(|share| share.tasks >= 2 && ratio(mean(share), typical) >= SLOWER)
        .chain([worst])
        .map(host)
        .collect();
    let (place, slow, usual, suspects) = [
        (
            format!(
                "{} {}",
                if slow_hosts.len() > 1 { "hosts" } else { "host" },
                human::list(&slow_hosts, 4)
            ),
            executors(&|share| slow_hosts.contains(host(share))),
        ),
        (format!("host {}", host(worst)), executors(&|share| host(share) == host(worst))),
        (
            format!("executor {} (host {})", facts.run.executor(worst.executor).id, host(worst)),
            vec![worst.executor],
        ),
    ]
    .into_iter()
    .find_map(|(place, suspects)| {
        compare(stage, &shares, &suspects).map(|(slow, usual)| (place, slow, usual, suspects))
    })?;
    let count: u32 = shares
        .iter()
        .filter(|share| suspects.contains(&share.executor))
        .map(|share| share.tasks)
        .sum();
    let summary = format!(
        "Tasks on {place} take {} where the others take {}, on the same amount of data.",
        human::duration(slow),
        human::duration(usual)
    );
    let confidence =
        if count >= 4 && slow >= 3 * usual { Confidence::High } else { Confidence::Medium };
    let can_speculate = !facts.run.settings.is_on("spark.speculation");
    let draft = Draft::new(Cause::SlowHost, Symptom::LongTail, confidence, summary)
        .showing([stage.evidence("median task time there", slow, Unit::Ms), stage.evidence("median task time elsewhere", usual, Unit::Ms)])
        .advising(["Take that host out of the cluster, and check its disks and its other tenants."])
        .advising(can_speculate.then_some("Speculation reruns its stragglers elsewhere; use it only if the tasks' side effects may happen twice."))
        .setting("spark.speculation", can_speculate.then(|| "true".into()))
        // Spark 4 waits for 90% of the tasks, and for three times their median.
        .setting("spark.speculation.quantile", can_speculate.then(|| "0.75".into()))
        .setting("spark.speculation.multiplier", can_speculate.then(|| "1.5".into()))
        .cured_as(stage.edited(Edit::ScaleOn(suspects, ratio(usual, slow))))
        .in_stage(stage);
    Some(Draft { identity: place, location: None, ..draft })
}

/// The median task time of the suspects and of the others, if the suspects are slow.
fn compare(
    stage: &StageFacts,
    shares: &[ExecutorShare],
    suspects: &[ExecutorIndex],
) -> Option<(i64, i64)> {
    let sum = |there: bool, amount: fn(&ExecutorShare) -> i64| {
        shares
            .iter()
            .filter(|share| suspects.contains(&share.executor) == there)
            .map(amount)
            .fold(0, i64::saturating_add)
    };
    let tasks = |there| sum(there, |share| share.tasks.into());
    let mean = |there, amount| ratio(sum(there, amount), tasks(there));
    let without_gc: fn(&ExecutorShare) -> i64 =
        |share| share.run_time.saturating_sub(share.gc_time);
    let has_equal_data = mean(true, |share| share.bytes_read)
        <= SAME_DATA * mean(false, |share| share.bytes_read) + 1024.0
        && mean(true, |share| share.records_read)
            <= SAME_DATA * mean(false, |share| share.records_read) + 1.0;
    if tasks(true) < 2
        || tasks(false) < tasks(true)
        || !has_equal_data
        || mean(true, without_gc) < SLOWER * mean(false, without_gc)
    {
        return None;
    }
    let median = |there: bool| {
        let own = stage
            .stage
            .tasks
            .attempts()
            .filter(|task| task.succeeded && suspects.contains(&task.executor) == there);
        let mut times: Vec<_> = own.map(|task| task.duration).collect();
        let middle = times.len().checked_sub(1).map(|last| last / 2);
        middle.map_or(mean(there, |share| share.run_time) as i64, |middle| {
            *times.select_nth_unstable(middle).1
        })
    };
    let (slow, usual) = (median(true), median(false));
    let slots: i64 =
        suspects.iter().map(|suspect| i64::from(stage.run.executor(*suspect).slots)).sum();
    let least_loss = if tasks(true) > 2 * slots { 0 } else { WARM_UP_MS };
    (ratio(slow, usual.max(1)) >= SLOWER && slow.saturating_sub(usual) >= least_loss)
        .then_some((slow, usual))
}
