//! Settings that cure a failure by its cause, whichever error led to that.

use sparkwhy_report::{Cause, Confidence, Fix, Severity, Side, Symptom, human};
use sparkwhy_settings::Settings;
use sparkwhy_settings::units::{MIB, spell_bytes};

use super::memory;
use crate::draft::{Draft, Harm, computed};
use crate::facts::Facts;
use crate::lint;

const THRESHOLDS: [&str; 2] =
    ["spark.sql.autoBroadcastJoinThreshold", "spark.sql.adaptive.autoBroadcastJoinThreshold"];
const USUAL_THRESHOLD: i64 = 10 * MIB;
const TRACKING: &str = "spark.dynamicAllocation.shuffleTracking.enabled";
const TIMES_FEWER_ROWS: i64 = 32;

pub(crate) fn for_failure(facts: &Facts, draft: Draft) -> Draft {
    let settings = &facts.run.settings;
    if settings.is_empty() || draft.harm != Harm::Fatal {
        return draft;
    }
    let more = match draft.cause {
        Cause::InvalidConfig | Cause::NoResources | Cause::Unknown => return by_lint(facts, draft),
        _ if !draft.fix.conf.is_empty() => None,
        Cause::BroadcastTooLarge => {
            usual_thresholds(settings).or_else(|| room_for_a_variable(facts, &draft))
        }
        Cause::DriverHeapTooSmall => memory::larger_driver(settings, 2),
        Cause::LargeRowGroups => smaller_batches(facts, &draft),
        Cause::CacheThrash => unprotected_cache(settings),
        Cause::ExecutorsReleasedEarly => later_releases(settings),
        Cause::ExecutorKilled => usual_retries(settings),
        _ => None,
    };
    draft.with(more)
}

/// Settings with which Spark cannot start explain a run in which no task did.
fn by_lint(facts: &Facts, draft: Draft) -> Draft {
    let has_run = facts.stages.iter().any(|stage| stage.stage.counts.started > 0);
    let mut refusals = lint::problems_of(&facts.run.settings, facts.limits);
    refusals.retain(|problem| {
        problem.harm == Harm::Stated(Severity::Critical)
            && (problem.cause == draft.cause || !has_run && draft.cause == Cause::Unknown)
    });
    let draft = match refusals.first().filter(|_| draft.cause == Cause::Unknown) {
        Some(first) => {
            let summary =
                format!("{}: {}", first.key.as_deref().unwrap_or_default(), first.summary);
            Draft { key: first.key.clone(), ..draft }
                .blame(first.cause, Confidence::Medium, sparkwhy_report::Retry::Futile, summary)
                .fixed_by(Fix::default())
        }
        None => draft,
    };
    refusals.into_iter().fold(draft, |draft, refusal| draft.with(refusal.fix))
}

fn usual_thresholds(settings: &Settings) -> Option<Fix> {
    let raised = THRESHOLDS
        .into_iter()
        .filter(|key| settings.stated(key).is_some() && settings.size(key) > Some(USUAL_THRESHOLD));
    let conf: sparkwhy_report::Conf =
        raised.map(|key| (key.into(), spell_bytes(USUAL_THRESHOLD))).collect();
    (!conf.is_empty()).then(|| Fix {
        conf,
        arithmetic: vec!["Spark's default, from which it was raised.".into()],
        ..Fix::default()
    })
}

/// The driver held the whole of it, so it is no larger than the driver's heap.
fn room_for_a_variable(facts: &Facts, draft: &Draft) -> Option<Fix> {
    let stage = facts
        .stages
        .last()
        .filter(|_| draft.side == Some(Side::Executor) && draft.symptom == Symptom::HeapOom)?;
    let ((key, heap), driver) =
        (memory::task_heap(&facts.run.settings)?, facts.run.settings.size(memory::DRIVER_HEAP)?);
    let most = driver.min(heap.saturating_mul(3));
    let sum = format!(
        "{} + at most {} for a copy of what the driver's heap could hold",
        human::bytes(heap),
        human::bytes(most)
    );
    (!stage.operators().joins()).then(|| memory::sized(key, heap.saturating_add(most), sum))
}

fn smaller_batches(facts: &Facts, draft: &Draft) -> Option<Fix> {
    let stage = facts
        .run
        .attempts_of(draft.stages.first()?.id)
        .next()
        .and_then(|stage| facts.stage(stage.key))?;
    let format = ["parquet", "orc"].into_iter().find(|format| {
        stage.operators().scan().is_some_and(|scan| scan.name.to_lowercase().contains(format))
    })?;
    let key = if format == "orc" {
        "spark.sql.orc.columnarReaderBatchSize"
    } else {
        "spark.sql.parquet.columnarReaderBatchSize"
    };
    let now = facts.run.settings_of(stage.stage).count(key).filter(|rows| *rows > 1)?;
    let arithmetic = format!(
        "{} rows / {TIMES_FEWER_ROWS}: a batch did not fit, and its buffers double as they grow.",
        human::count(now)
    );
    Some(computed(key, (now / TIMES_FEWER_ROWS).max(1).to_string(), arithmetic))
}

fn unprotected_cache(settings: &Settings) -> Option<Fix> {
    let protected = settings.executor_memory()?.storage;
    let arithmetic = format!(
        "Tasks may then evict the {} of cache that are now protected.",
        human::bytes(protected)
    );
    Some(computed("spark.memory.storageFraction", "0".into(), arithmetic))
}

fn later_releases(settings: &Settings) -> Option<Fix> {
    let timeouts = [
        "spark.dynamicAllocation.shuffleTracking.timeout",
        "spark.dynamicAllocation.cachedExecutorIdleTimeout",
    ];
    let stated =
        timeouts.into_iter().filter(|key| settings.stated(key).is_some()).map(|key| (key, "365d"));
    let tracks = (!settings.is_on("spark.shuffle.service.enabled")).then_some((TRACKING, "true"));
    let conf = stated.chain(tracks).map(|(key, value)| (key.into(), value.into())).collect();
    settings.is_on("spark.dynamicAllocation.enabled").then(|| Fix { conf, ..Fix::default() })
}

fn usual_retries(settings: &Settings) -> Option<Fix> {
    let key = "spark.task.maxFailures";
    let now = settings.count(key).filter(|tries| *tries < 4)?;
    Some(computed(
        key,
        "4".into(),
        format!("Spark's default. With {now}, the loss of one executor can end the job."),
    ))
}
