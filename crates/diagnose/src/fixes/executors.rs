use sparkwhy_report::{Fix, human};
use sparkwhy_settings::Manager;

use sparkwhy_settings::units::GIB;

use crate::draft::{advice, computed};
use crate::facts::StageFacts;

const MOST_SLOTS: i64 = 4;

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

/// Fewer executors, or one with fewer cores.
pub(crate) fn share_of_slots(stage: &StageFacts, share: f64) -> Fix {
    let workers = || {
        stage
            .run
            .executors
            .iter()
            .filter(|executor| executor.slots > 0 && executor.removal.is_none())
    };
    let wanted = workers().count().max(stage.executors().count()) as f64 * share;
    let mut fix = executors(stage, (wanted.ceil() as i64).max(1));
    let slots =
        workers().next().filter(|executor| wanted < 1.0 && executor.slots == executor.cores);
    if let Some(cores) =
        slots.map(|executor| (f64::from(executor.slots) * wanted).ceil().to_string())
    {
        fix.advice.push(format!("{cores} of its cores are enough."));
        fix.conf.entry("spark.cores.max".into()).and_modify(|all| all.clone_from(&cores));
        fix.conf.insert("spark.executor.cores".into(), cores);
    }
    fix
}

/// Gives each task more of an executor's heap. Where speed matters, twice the executors make up for
/// it; otherwise the memory stays as it is.
pub(crate) fn fewer_cores(stage: &StageFacts, heap: i64, is_for_speed: bool) -> Option<Fix> {
    let (settings, executor) =
        (&stage.run.settings, stage.run.executors.iter().find(|executor| executor.slots > 0)?);
    let (slots, cores) = (i64::from(executor.slots), i64::from(executor.cores));
    let wanted = (heap / GIB).clamp(1, (slots / 2).clamp(1, MOST_SLOTS));
    let arithmetic = format!(
        "{} / {} = {} for each, instead of {}.",
        human::bytes(heap),
        human::counted(wanted, "task"),
        human::bytes(heap / wanted),
        human::bytes(heap / slots.max(1))
    );
    if executor.is_driver() {
        return Some(computed("spark.task.cpus", (cores / wanted).to_string(), arithmetic));
    }
    let each = wanted * (cores / slots.max(1)).max(1);
    let mut fix = computed("spark.executor.cores", each.to_string(), arithmetic);
    let now = stage
        .run
        .executors
        .iter()
        .filter(|other| other.slots > 0 && other.removal.is_none())
        .count() as i64;
    match (settings.manager(), is_for_speed) {
        (Some(Manager::Standalone), _) => {
            let now =
                settings.count("spark.cores.max").map_or(now, |all| all / cores.max(1)).max(1);
            fix.conf.insert(
                "spark.cores.max".into(),
                (now * if is_for_speed { 2 } else { 1 } * each).to_string(),
            );
        }
        (_, true) if !settings.is_on("spark.dynamicAllocation.enabled") => {
            _ = fix.conf.insert("spark.executor.instances".into(), (now.max(1) * 2).to_string())
        }
        _ => {}
    }
    Some(fix)
}
