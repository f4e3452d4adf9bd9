//! Which JVMs are worth a thread dump now.

use foldhash::HashMap;
use sparkwhy_diagnose::{overdue_tasks, waiting_since};
use sparkwhy_model::{Executor, Metric, Run};
use sparkwhy_report::{HEALTHY, human};

use crate::Monitor;
use crate::health::is_working;

const TIMES_THE_PEERS: i64 = 3;
const LEAST_SHUFFLE_BYTES: i64 = 32 << 20;
const IDLE_MS: i64 = 20_000;
/// Of a stage whose tasks are all long, which is no fault in itself.
const FIRST_WAVE_SAMPLED: usize = 3;

#[derive(Clone)]
pub(super) struct Trigger {
    pub executor: String,
    /// The same for as long as the matter is.
    pub subject: String,
    pub reason: String,
}

/// The most telling first.
pub(super) fn all(run: &Run, monitor: &Monitor) -> Vec<Trigger> {
    let trigger = |executor: &str, subject: String, reason| Trigger {
        executor: executor.to_owned(),
        subject,
        reason,
    };
    let (mut first_waves, mut sampled) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    let mut triggers = Vec::new();
    for overdue in overdue_tasks(run) {
        let (task, executor) = (overdue.task, &run.executor(overdue.task.executor).id);
        let reason = format!(
            "task {} of stage {} has run for {}",
            task.index,
            task.stage.id,
            human::duration(overdue.running)
        );
        let of_stage = sampled.entry(task.stage).or_default();
        if overdue.longest_sibling.is_some() {
            triggers.push(trigger(executor, format!("task {}", overdue.id), reason));
        } else if of_stage.len() < FIRST_WAVE_SAMPLED && !of_stage.contains(&task.executor) {
            of_stage.push(task.executor);
            first_waves.push(trigger(executor, format!("stage {}", task.stage.id), reason));
        }
    }
    for health in monitor.status.executors.iter().filter(|health| health.score < HEALTHY) {
        triggers.push(trigger(
            &health.executor,
            "health".into(),
            format!("its health is {}", health.score),
        ));
    }
    if let Some((executor, bytes, peers)) = heavy_writer(run, monitor) {
        let reason = format!(
            "it wrote {} of shuffle in a minute, and its peers up to {}",
            human::bytes(bytes),
            human::bytes(peers)
        );
        triggers.push(trigger(&executor.id, "shuffle".into(), reason));
    }
    if let Some(since) = waiting_since(run).filter(|since| run.now() - since >= IDLE_MS) {
        let reason = format!("no task has run for {}", human::duration(run.now() - since));
        triggers.push(trigger("driver", format!("idle since {since}"), reason));
    }
    triggers.extend(first_waves);
    triggers
}

/// With its bytes, and the 95th percentile of those of the others that had work.
fn heavy_writer<'a>(run: &'a Run, monitor: &Monitor) -> Option<(&'a Executor, i64, i64)> {
    let busy = run
        .executors
        .iter()
        .zip(&monitor.recent)
        .filter(|(executor, work)| is_working(executor) && work.task_ms > 0);
    let mut written: Vec<_> =
        busy.map(|(executor, work)| (executor, work.metrics[Metric::ShuffleWriteBytes])).collect();
    written.sort_by_key(|(_, bytes)| *bytes);
    let (executor, bytes) = written.pop()?;
    let (_, peers) = *written.get(written.len() * 95 / 100)?;
    (bytes >= LEAST_SHUFFLE_BYTES
        && bytes / TIMES_THE_PEERS > peers
        && is_past_a_first_wave(run, executor))
    .then_some((executor, bytes, peers))
}

/// A task may report its bytes only as it ends, so the first to end outdoes every peer. And the
/// dump of an executor without a task shows nothing.
fn is_past_a_first_wave(run: &Run, executor: &Executor) -> bool {
    let own =
        run.running_tasks.values().filter(|task| run.executor(task.executor).id == executor.id);
    own.filter_map(|task| run.stages.get(&task.stage)).any(|stage| stage.is_past_first_wave())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use sparkwhy_read::Feed;

    use super::*;

    const MIB: i64 = 1 << 20;

    /// Constructed: each executor's first task ends with these shuffle bytes, if it has any. Its
    /// second then runs, if the stage has more.
    fn suspects(written: &[Option<i64>], has_more: bool) -> Vec<String> {
        let mut lines = Vec::<Value>::new();
        for (id, bytes) in written.iter().enumerate() {
            let executor = id.to_string();
            let task = |event, id| json!({"Event": event, "Stage ID": 0, "Task Info": {"Task ID": id, "Index": id, "Executor ID": executor, "Launch Time": 1000, "Finish Time": 6000}});
            lines.extend([
                json!({"Event": "SparkListenerExecutorAdded", "Timestamp": 1000, "Executor ID": executor, "Executor Info": {"Total Cores": 1}}),
                task("SparkListenerTaskStart", id),
                json!({"Event": "SparkwhyDriverLoad", "Timestamp": 6000}),
                json!({"Event": "SparkListenerExecutorMetricsUpdate", "Executor ID": executor, "Metrics Updated": [{"Task ID": id, "Accumulator Updates": [{"Name": "internal.metrics.input.recordsRead", "Update": 9}]}]}),
            ]);
            if let Some(bytes) = bytes {
                let mut end = task("SparkListenerTaskEnd", id);
                end["Task End Reason"] = json!({"Reason": "Success"});
                end["Task Metrics"] =
                    json!({"Shuffle Write Metrics": {"Shuffle Bytes Written": bytes * MIB}});
                lines.push(end);
                lines.extend(has_more.then(|| task("SparkListenerTaskStart", id + written.len())));
            }
        }
        let (mut feed, mut monitor) = (Feed::new(false), Monitor::default());
        feed.start_part("listener".into());
        lines.iter().for_each(|line| feed.add_lines(format!("{line}\n").as_bytes()).unwrap());
        monitor.look(feed.run(), &Default::default());
        all(feed.run(), &monitor).into_iter().map(|trigger| trigger.executor).collect()
    }

    #[test]
    fn an_executor_that_writes_three_times_its_peers_is_captured() {
        assert_eq!(suspects(&[90, 400, 100].map(Some), true), ["1"]);
        for unremarkable in [&[90, 290, 100].map(Some)[..], &[0, 9, 0].map(Some), &[Some(400)]] {
            assert!(suspects(unremarkable, true).is_empty(), "{unremarkable:?}");
        }
    }

    #[test]
    fn the_first_to_end_a_task_is_not_captured_nor_one_that_is_done() {
        assert!(suspects(&[None, Some(400), None], true).is_empty());
        assert!(suspects(&[90, 400, 100].map(Some), false).is_empty());
    }
}
