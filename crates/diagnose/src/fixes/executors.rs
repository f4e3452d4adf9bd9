use sparkwhy_report::{Fix, human};
use sparkwhy_settings::Manager;

use crate::draft::advice;
use crate::facts::StageFacts;

/// Asks for `wanted` executors like those that ran the stage, by whichever setting decides their number.
pub(crate) fn executors(stage: &StageFacts, wanted: i64) -> Fix {
    let (settings, now) = (&stage.run.settings, stage.executors().count() as i64);
    let cores = stage.executors().next().map_or(1, |executor| i64::from(executor.cores));
    if settings.manager() == Some(Manager::Local) {
        return advice([format!(
            "Run on {} instead of {}.",
            human::counted(wanted * cores, "core"),
            now * cores
        )]);
    }
    let mut fix = advice([format!(
        "Run on {} instead of {now}, if the cluster has them.",
        human::counted(wanted, "executor")
    )]);
    let (key, value) = match () {
        () if settings.is_on("spark.dynamicAllocation.enabled") => {
            ("spark.dynamicAllocation.maxExecutors", wanted)
        }
        () if settings.manager() == Some(Manager::Standalone) => {
            ("spark.cores.max", wanted * cores)
        }
        () => ("spark.executor.instances", wanted),
    };
    // A limit that was never reached is not what held the job back.
    let is_in_force = wanted > now
        && settings
            .stated(key)
            .and(settings.number(key))
            .map_or(key != "spark.executor.instances", |limit| limit >= value as f64);
    fix.conf.extend((!is_in_force).then(|| (key.to_owned(), value.to_string())));
    fix
}
