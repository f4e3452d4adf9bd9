//! From a run to a report: facts are computed once, pure rules turn them into drafts, and the
//! drafts are merged and ranked. Nothing here does I/O.

mod account;
mod comparison;
mod config;
mod coverage;
mod detail;
mod draft;
mod experiments;
mod explain;
mod facts;
mod failure;
mod fixes;
mod gate;
mod history;
mod lint;
mod pace;
mod profile;
mod ranking;
mod risks;
mod rules;
mod running;
mod signatures;
mod suspects;
pub mod tables;
mod trace;
mod zones;

use sparkwhy_model::{LogRecord, Run, TextLog};
use sparkwhy_report::{
    Application, Bundle, Detailed, Goal, Origin, Record, Report, SCHEMA_VERSION, StageSummary,
};

pub use comparison::compare;
pub use config::{Config, ConfigError, Limits};
pub use detail::progress_of;
pub use draft::timestamp;
pub use experiments::Experiment;
pub use explain::explanations;
use facts::{Facts, Plans, StageFacts, length};
pub use facts::{ratio, ratios};
use failure::{Incidents, Reading, Recorded};
pub use gate::{
    BaselineError, Refusal, Tolerances, Window, baseline, judge, judge_so_far, parse_length,
    parse_moment,
};
pub use history::job_pattern;
pub use lint::{Target, lint, lint_run};
pub use pace::{Pace, paces};
pub use profile::{Profile, Profiled, median};
pub use running::{Overdue, overdue_tasks, waiting_since};
pub use signatures::Signatures;
pub use suspects::suspects;

const LONGEST_STAGES_SHOWN: usize = 5;
const PLANS_BUNDLED: usize = 200;
const OPERATORS_BUNDLED: usize = 10_000;

pub fn diagnose(run: &Run, config: &Config) -> Report {
    diagnose_then(run, config, |_, report| report)
}

/// With a goal, also the changes of settings that are worth a trial.
pub fn diagnose_for(run: &Run, goal: Option<Goal>, config: &Config) -> (Report, Vec<Experiment>) {
    diagnose_then(run, config, |facts, report| {
        let experiments = goal.map(|goal| experiments::of(facts, &report, goal, config.limits));
        (report, experiments.unwrap_or_default())
    })
}

pub fn diagnose_in_detail(run: &Run, config: &Config) -> Detailed {
    diagnose_then(run, config, detail::of)
}

/// The findings are those of the whole run, whatever the window.
pub fn profile(run: &Run, window: Option<Window>, config: &Config) -> Profiled {
    diagnose_then(run, config, |facts, report| Profiled {
        profile: Profile::of(facts, &report, window),
        report,
    })
}

/// `now` stands in for a start that the logs do not give.
pub fn record(run: &Run, origin: Origin, now: jiff::Timestamp, config: &Config) -> Record {
    diagnose_then(run, config, |facts, report| history::record(facts, report, origin, now))
}

/// Without a baseline, the run is its own.
pub fn bundle(run: &Run, baseline: Option<&Profile>, config: &Config) -> Result<Bundle, Refusal> {
    diagnose_then(run, config, |facts, report| {
        let own = Profile::of(facts, &report, None);
        baseline.map_or(Ok(()), |baseline| gate::require_same_job(baseline, &own))?;
        Ok(Bundle {
            baseline: baseline.map_or_else(|| own.abridged().to_json(), Profile::to_json),
            risks: risks::of(facts, &report),
            plans: detail::plans::of(facts, &report, PLANS_BUNDLED, OPERATORS_BUNDLED),
            report,
        })
    })
}

fn diagnose_then<T>(run: &Run, config: &Config, finish: impl FnOnce(&Facts, Report) -> T) -> T {
    let recorded = Recorded::of(run);
    let incidents = Incidents::of(run, &recorded, &config.signatures);
    let plans = Plans::of(run);
    let facts = Facts::of(run, &plans, &incidents, config);
    let ranking::Ranking { mut findings, ignored, retry } = ranking::rank(&facts, config);
    let overridden = fixes::overridden(run, &findings);
    let conf = fixes::merge(run, &mut findings, &overridden, config.limits);
    let report = Report {
        schema: SCHEMA_VERSION,
        application: application(&facts, recorded.failed_jobs),
        conf,
        overridden,
        memory: None,
        findings,
        retry,
        account: account::of(&facts, config.prices.as_ref()),
        ignored,
        longest_stages: longest_stages(&facts),
        not_checked: coverage::not_checked(&facts),
        input_problems: coverage::input_problems(run),
        sources: sources(run),
    };
    finish(&facts, report)
}

/// Whether a text is a log at all. With `trust_words`, a known error's words are enough.
pub fn is_evidence(log: &TextLog, signatures: &Signatures, trust_words: bool) -> bool {
    let tells = |record: &LogRecord| {
        let reading = Reading::of(&record.text, signatures);
        let opens_with_error = reading.trace.links.first().is_some_and(|link| link.class.is_some())
            || record.text.starts_with("#\n# ");
        (trust_words || opens_with_error) && (reading.signature.is_some() || reading.is_trace())
    };
    log.recognised || log.records.iter().any(tells)
}

fn application(facts: &Facts, failed_jobs: u64) -> Application {
    let (run, application) = (facts.run, &facts.run.application);
    Application {
        id: application.id.clone(),
        name: application.name.clone(),
        spark_version: application.spark_version.clone(),
        started_at: application.started.and_then(draft::timestamp),
        duration_ms: application.duration().or_else(|| logged_duration(run)),
        attempt: application.attempt.clone(),
        outcome: facts.ending.outcome.map(|(outcome, _)| outcome),
        outcome_basis: facts.ending.outcome.map(|(_, basis)| basis),
        jobs: run.jobs.len() as u64 + run.retired.jobs,
        failed_jobs,
        stages: run.stages.len() as u64 + run.retired.stages,
        tasks: run.ended_tasks,
    }
}

fn longest_stages(facts: &Facts) -> Vec<StageSummary> {
    // Only a watched driver's clock shows that a stage went on past its last task to end.
    let elapsed = |own: &StageFacts| match facts.run.live.driver {
        Some(_) => length(facts.span_of(own)),
        None => own.wall,
    };
    let mut stages: Vec<_> = facts.stages.iter().collect();
    stages.sort_by_key(|own| std::cmp::Reverse(elapsed(own)));
    let summary = |own: &StageFacts| StageSummary {
        stage: own.reference(),
        name: own.stage.name.clone(),
        duration_ms: elapsed(own),
        tasks: own.stage.task_count,
        ratios: own.ratios,
    };
    stages.into_iter().take(LONGEST_STAGES_SHOWN).map(summary).collect()
}

fn sources(run: &Run) -> Vec<String> {
    let mut names: Vec<_> =
        run.sources.iter().chain(run.logs.iter().map(|log| &log.source)).cloned().collect();
    names.dedup();
    names
}

fn logged_duration(run: &Run) -> Option<i64> {
    let milestones = &failure::driver_log(run)?.milestones;
    Some(milestones.end.at?.millis - milestones.started?.at?.millis)
        .filter(|duration| *duration >= 0)
}
