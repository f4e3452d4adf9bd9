//! What a hot key, a lost executor or twice the data would do to the run's time.

use sparkwhy_model::{Measure, Metric};
use sparkwhy_report::{Risk, human};
use sparkwhy_simulate::{Change, Edit};

use crate::draft::{advice, computed};
use crate::facts::{Facts, StageFacts, ratio};

const LEAST_SKEW: f64 = 2.0;

pub(super) fn skew(facts: &Facts) -> Option<Risk> {
    let skew = |stage: &StageFacts| {
        let most = stage.largest(Measure::RecordsRead);
        Some(ratio(most, stage.median(Measure::RecordsRead)?)).filter(|skew| *skew >= LEAST_SKEW)
    };
    let shuffled = facts
        .stages
        .iter()
        .filter(|stage| stage.stage.totals.shuffle_read_bytes() > 0 && stage.tasks() >= 4);
    let (stage, skew) = shuffled
        .filter_map(|stage| Some((stage, skew(stage)?)))
        .max_by_key(|(stage, _)| stage.wall)?;
    let keys = Some(stage.operators().keys()).filter(|keys| !keys.is_empty());
    Some(Risk {
        title: "A hot key sets the pace".into(),
        summary: format!(
            "The largest partition of stage {}{} holds {} the median's rows. One task reads it, however many executors there are.",
            stage.reference(),
            keys.map(|keys| format!(", on {keys},")).unwrap_or_default(),
            human::times(skew)
        ),
        growth: None,
        sign: format!(
            "The stage's skew ratio rises from {:.1}, and its last task runs on alone.",
            stage.ratios.skew_ratio
        ),
        check: format!("sparkwhy stages LATER --stage {}", stage.stage.key.id),
        fix: advice([if stage.operators().joins() {
            "Filter out null and placeholder keys before the join, broadcast the small side, or salt the hot keys."
        } else {
            "Aggregate in two steps, first by the key and a salt, or partition by a finer key."
        }]),
    })
}

pub(super) fn lost_executor(facts: &Facts) -> Option<Risk> {
    let settings = &facts.run.settings;
    let executors = facts
        .run
        .executors
        .iter()
        .filter(|executor| executor.slots > 0 && !executor.is_driver())
        .count() as i64;
    let tries = settings.count("spark.task.maxFailures").filter(|_| executors > 0)?;
    let writers =
        facts.stages.iter().filter(|stage| stage.stage.totals[Metric::ShuffleWriteBytes] > 0);
    let at_stake = writers
        .fold(0, |sum, stage| stage.stage.successful_run_time.saturating_add(sum))
        / executors;
    let (summary, fix) = match () {
        () if tries < 2 => (
            "A task has only one try, so the loss of any executor ends the job.".to_owned(),
            computed("spark.task.maxFailures", "4".into(), "Spark's default.".into()),
        ),
        () if at_stake == 0 || settings.is_on("spark.shuffle.service.enabled") => return None,
        () => (
            format!(
                "Each executor alone holds shuffle files that took up to {} of core time to make, and are made again if it goes.",
                human::duration(at_stake)
            ),
            advice([
                "On machines that can be taken away, use an external shuffle service, or decommissioning where the cluster gives notice.",
            ]),
        ),
    };
    Some(Risk {
        title: "An executor is lost".into(),
        summary,
        growth: None,
        sign: "FetchFailed errors, and stages that run a second attempt.".into(),
        check: "sparkwhy executors LATER".into(),
        fix,
    })
}

pub(super) fn run_time(facts: &Facts) -> Option<Risk> {
    let stages = facts.stages.iter().map(|stage| (stage.stage.key, Edit::Scale(2.0)));
    let mut change = Change { stages: stages.collect(), ..Change::default() };
    let doubled =
        (facts.can_predict() && facts.run.streams.is_empty()).then(|| facts.replay(&change))?;
    change.slots = Some(2.0);
    let [now, doubled, helped] =
        [facts.baseline, doubled, facts.replay(&change)].map(|replay| replay.wall_ms);
    let helps = helped - now < (doubled - now) / 2;
    let remedy = if helps {
        "Add executors as the data grows."
    } else {
        "More executors would hardly help: cut its longest stages into more tasks first."
    };
    Some(Risk {
        title: "The run outgrows its time".into(),
        summary: format!(
            "If every task took twice as long, a replay of this run would take {} instead of {}; with twice the executors, {}.",
            human::duration(doubled),
            human::duration(now),
            human::duration(helped)
        ),
        growth: None,
        sign: "The gate's run-time check trips, with data as the cause.".into(),
        check: "sparkwhy gate LATER --baseline FILE".into(),
        fix: advice([remedy]),
    })
}
