use sparkwhy_model::{Millis, Process};
use sparkwhy_report::{Cause, Confidence, Severity, Side, Symptom, human};
use sparkwhy_simulate::Change;

use crate::draft::{Draft, Harm};
use crate::facts::samples::{Chore, chore_in};
use crate::facts::{Facts, Spells, length, threads};
use crate::rules::cluster::driver_work::excess;
use crate::rules::{Check, Depth, Rule};

const LONG_WAIT_MS: i64 = 30_000;

pub(crate) const RULE: Rule = Rule {
    id: "driver-samples",
    causes: &[Cause::DriverBound, Cause::SlowListing, Cause::StuckTask],
    explanation: &[
        "While the executors wait, the thread dumps that `watch` takes of the driver agree on what it does: listing files, \
         committing output, asking the metastore, planning, or the job's own code. A deadlock in them is named at once.",
        "While the wait lasts, or no task has ended, it is a warning from 30 s. The replay leaves of it only what start-up and planning may take.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let logs = facts.run.logs.iter().filter(|log| log.process == Process::Driver);
    let latest = logs
        .clone()
        .next_back()
        .filter(|_| facts.run.is_current() && facts.run.running_tasks.is_empty());
    if let Some(deadlock) = latest.and_then(|log| threads::deadlock_in(log)) {
        return vec![deadlock.costing(Harm::Stated(Severity::Critical))];
    }
    let seen: Vec<_> = logs
        .flat_map(|log| {
            log.dumps.iter().filter_map(move |dump| Some((dump.at?, chore_in(log, dump)?)))
        })
        .collect();
    if seen.is_empty() {
        return Vec::new();
    }
    let in_gap = |(from, to): (Millis, Millis)| {
        let within: Vec<_> =
            seen.iter().filter(|(at, _)| (from..=to).contains(at)).map(|(_, what)| what).collect();
        let count = |chore| within.iter().filter(|(other, ..)| *other == chore).count();
        let (chore, location, evidence) = *within.iter().max_by_key(|(chore, ..)| count(*chore))?;
        if count(*chore) < 2 || count(*chore) * 2 <= within.len() {
            return None;
        }
        let (cause, doing, step) = described(*chore);
        let summary = format!(
            "No task runs for {}. In {} of {} the driver is {doing}.",
            human::duration(length([(from, to)])),
            count(*chore),
            human::counted(within.len() as u64, "thread dump")
        );
        // The dumps of a few seconds speak for the whole wait.
        let draft = Draft::new(cause, Symptom::Idle, Confidence::Medium, summary)
            .showing([evidence.clone()])
            .advising([step])
            .cured_as(Change {
                driver: Spells::from_iter([excess(facts, (from, to))]).iter().collect(),
                ..Change::default()
            });
        // No replay covers a wait that has not ended, or a run in which no task has.
        let lasts = facts.run.is_current() && to == facts.run.now();
        let is_unpriced = lasts || facts.run.ended_tasks == 0;
        let draft = if is_unpriced && to - from >= LONG_WAIT_MS {
            draft.costing(Harm::Stated(Severity::Warning))
        } else {
            draft
        };
        Some(Draft {
            side: Some(Side::Driver),
            location: location.clone(),
            identity: doing.into(),
            ..draft
        })
    };
    facts.timeline.waits_for_driver().iter().filter_map(in_gap).collect()
}

fn described(chore: Chore) -> (Cause, &'static str, &'static str) {
    const OWN_WORK: &str =
        "Move that work into Spark, or do it before the session starts or after it stops.";
    match chore {
        Chore::Listing => (
            Cause::SlowListing,
            "listing files",
            "Name the partitions that are needed in the path, or read through a catalog or a table format that knows its files.",
        ),
        Chore::Committing => (
            Cause::DriverBound,
            "committing output",
            "Write fewer files; on an object store, use its own committer or a table format, which rename nothing.",
        ),
        Chore::Metastore => (
            Cause::DriverBound,
            "asking the metastore",
            "Filter on partition columns with plain comparisons, so that the metastore prunes them.",
        ),
        Chore::Planning => (
            Cause::DriverBound,
            "planning a query",
            "Shorten the plan: one select instead of withColumn in a loop, or a checkpoint every few steps.",
        ),
        Chore::OwnCode => (Cause::DriverBound, "in the job's own code", OWN_WORK),
        Chore::Python => (Cause::DriverBound, "waiting for the job's Python code", OWN_WORK),
    }
}
