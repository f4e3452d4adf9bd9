//! Makes fixes fit the run's version, the user's limits, each other and `lint`.

use sparkwhy_model::Run;
use sparkwhy_report::{Conf, Confidence, Finding, Fix, Layer, Override, Severity, Symptom, human};
use sparkwhy_settings::units::{MIB, spell_bytes};
use sparkwhy_settings::{Entry, Settings};

use crate::draft::{Draft, Harm};
use crate::{Limits, lint};

/// Keys that act on one thing, so that two findings' values for them could undo each other.
const FAMILIES: &[&[&str]] = &[
    &["shuffle.partitions", "initialPartitionNum", "advisoryPartitionSize", "default.parallelism"],
    &["executor.instances", "cores.max", "maxExecutors", "executor.cores", "task.cpus"],
    &["executor.memory", "pyspark.memory"],
];
const EXECUTOR_MEMORY: [&str; 3] =
    ["spark.executor.memory", "spark.executor.memoryOverhead", "spark.executor.pyspark.memory"];
const DRIVER_MEMORY: &str = "spark.driver.memory";
const STEP: i64 = 64 * MIB;

pub(crate) fn merge(
    run: &Run,
    findings: &mut [Finding],
    overridden: &[Override],
    limits: Limits,
) -> Conf {
    let (mut merged, has_failed) = (
        Conf::new(),
        findings.first().is_some_and(|first| {
            first.severity == Severity::Critical && first.rule == "failed-job"
        }),
    );
    let is_in_code = |key: &String| overridden.iter().any(|one| one.key == *key);
    for (place, finding) in findings.iter_mut().enumerate() {
        let had_settings = !finding.fix.conf.is_empty();
        let stage = finding.stages.first().and_then(|stage| run.attempts_of(stage.id).next());
        let settings = had_settings
            .then(|| stage.map_or_else(|| run.settings.clone(), |stage| run.settings_of(stage)));
        settings.iter().for_each(|settings| applicable(settings, &mut finding.fix, limits));
        let names_a_key = finding
            .fix
            .advice
            .iter()
            .any(|step| ["spark.", "setting", " --"].iter().any(|word| step.contains(word)));
        let memory_may_do = finding.confidence < Confidence::High
            && matches!(
                finding.symptom,
                Symptom::HeapOom
                    | Symptom::MemoryKill
                    | Symptom::HeartbeatTimeout
                    | Symptom::HighGc
                    | Symptom::Stalled
            );
        finding.fix.needs_code = !had_settings
            && !names_a_key
            && matches!(finding.layer, Some(Layer::Code | Layer::Data))
            && !memory_may_do;
        // A failed run is a poor guide to speed, and a retry should test one change.
        let counts = finding.severity > Severity::Info && (place == 0 || !has_failed);
        let conf = &finding.fix.conf;
        if counts
            && !conf
                .keys()
                .any(|key| is_in_code(key) || merged.keys().any(|taken| are_related(key, taken)))
        {
            merged.extend(conf.clone());
        }
    }
    merged
}

fn are_related(one: &str, other: &str) -> bool {
    one == other
        || FAMILIES.iter().any(|family| {
            [one, other].iter().all(|key| family.iter().any(|part| key.contains(part)))
        })
}

/// Leaves what this version has, what the limits allow, and what is not in force already.
pub(crate) fn applicable(settings: &Settings, fix: &mut Fix, limits: Limits) {
    fix.conf.retain(|key, value| {
        let is_absent = settings.version.is_some()
            && Entry::history(key).next().is_some()
            && !settings.supports(key);
        // With no settings recorded, the default need not be what was in force.
        !is_absent
            && (settings.is_empty() || lacks_a_unit(settings, key) || !settings.has(key, value))
    });
    hold_memory(settings, fix, limits);
    hold_executors(settings, fix, limits);
    mend(settings, fix, limits);
    if fix.conf.is_empty() {
        fix.arithmetic.clear();
    }
}

/// Parts of Spark read such a heap size as bytes, so it is never the same as one with a unit.
fn lacks_a_unit(settings: &Settings, key: &str) -> bool {
    key.ends_with(".memory") && settings.number(key).is_some()
}

fn hold_memory(settings: &Settings, fix: &mut Fix, limits: Limits) {
    let Some(most) = limits.memory else { return };
    for key in EXECUTOR_MEMORY.into_iter().chain([DRIVER_MEMORY]) {
        let changed = settings.with(&fix.conf);
        let Some(wanted) = changed.size(key).filter(|_| fix.conf.contains_key(key)) else {
            continue;
        };
        let fits = |bytes: &i64| {
            let container =
                || changed.overridden_by(&[(key.into(), spell_bytes(*bytes))]).executor_container();
            if key == DRIVER_MEMORY { Some(*bytes) } else { container() }
                .is_none_or(|needed| needed <= most)
        };
        if fits(&wanted) {
            continue;
        }
        let now = if key == EXECUTOR_MEMORY[1] {
            settings.executor_overhead()
        } else {
            settings.size(key)
        };
        let lesser = (1..64).rev().map(|part| wanted / 64 * part / STEP * STEP);
        match lesser.take_while(|bytes| *bytes > now.unwrap_or(0)).find(fits) {
            Some(bytes) => _ = fix.conf.insert(key.into(), spell_bytes(bytes)),
            // The other settings count on this memory.
            None => fix.conf.clear(),
        }
        fix.advice.push(format!(
            "{key} should be {}, which is more than the limit of {} allows.",
            spell_bytes(wanted),
            human::bytes(most)
        ));
    }
}

fn hold_executors(settings: &Settings, fix: &mut Fix, limits: Limits) {
    let Some(most) = limits.executors else { return };
    let cores = settings.with(&fix.conf).count("spark.executor.cores").unwrap_or(1);
    for (key, most) in [
        ("spark.executor.instances", most),
        ("spark.dynamicAllocation.maxExecutors", most),
        ("spark.cores.max", most.saturating_mul(cores)),
    ] {
        if fix.conf.get(key).and_then(|wanted| wanted.parse().ok()) > Some(most) {
            fix.conf.insert(key.into(), most.to_string());
            fix.conf.retain(|key, value| !settings.has(key, value));
            fix.advice.push(format!("The limit on executors holds {key} to {most}."));
        }
    }
}

/// A problem that the fix itself would bring is cured by `lint`'s own fix. If Spark would still not
/// start, no settings are offered.
fn mend(settings: &Settings, fix: &mut Fix, limits: Limits) {
    if fix.conf.is_empty() || settings.is_empty() {
        return;
    }
    // Some checks look only at stated values, and stating a default changes nothing.
    let unchanged: Conf = fix
        .conf
        .keys()
        .filter_map(|key| Some((key.clone(), settings.get(key)?.to_owned())))
        .collect();
    let known = lint::problems_of(&settings.with(&unchanged), limits);
    let brought = |conf: &Conf| {
        let mut problems = lint::problems_of(&settings.with(conf), limits);
        problems.retain(|new| {
            !known.iter().any(|old: &Draft| old.key == new.key && old.cause == new.cause)
        });
        problems
    };
    for problem in brought(&fix.conf).into_iter().filter(|problem| !problem.fix.conf.is_empty()) {
        fix.arithmetic.push(format!(
            "{} follows. Otherwise: {}",
            human::list(problem.fix.conf.keys(), 3),
            problem.summary
        ));
        fix.conf.extend(problem.fix.conf);
    }
    if brought(&fix.conf).iter().any(|problem| problem.harm == Harm::Stated(Severity::Critical)) {
        fix.conf.clear();
    }
}
