//! From inputs to results: the one entry that every interface calls.

mod error;
mod fetching;
mod launched;
mod lint;
mod load;
mod places;
mod release;
mod sharing;
mod texts;

use std::cmp::Reverse;

pub use error::Error;
pub use fetching::Fetch;
pub use launched::{Examined, defaults_in, examine, has_setting};
pub use lint::{lint, rewrite};
pub use load::{Answer, Request};
pub use places::places;
pub use release::{baseline, bundle, compare, gate};
pub use sharing::Sharing;
pub use sparkwhy_diagnose::{
    Config, ConfigError, Experiment, Limits, Profile, Signatures, Target, Window, parse_length,
    parse_moment,
};
pub use sparkwhy_model::{Launch, STANDARD_QUANTILES, Scope};
pub use sparkwhy_read::{CommandLine, Input, Progress};
pub use sparkwhy_remote::{Places, find_application, locate};
pub use sparkwhy_settings::{Settings, Version, spelling, units};

use sparkwhy_diagnose::tables;
use sparkwhy_model::Run;
use sparkwhy_report::{
    Detailed, ExecutorRow, Explanation, Origin, Outcome, QueryPlan, Record, Report, StageRow,
};

/// One report for each attempt of each application, worst first.
pub fn diagnose(
    request: Request,
    scope: &Scope,
    sharing: Sharing,
    config: &Config,
) -> Result<Answer<Vec<Report>>, Error> {
    let diagnose = |run| sharing.of(run, |run| sparkwhy_diagnose::diagnose(run, config));
    worst_first(request, scope, config, diagnose, |report| report)
}

/// As [`diagnose`], with what a page draws.
pub fn diagnose_in_detail(
    request: Request,
    scope: &Scope,
    sharing: Sharing,
    config: &Config,
) -> Result<Answer<Vec<Detailed>>, Error> {
    let diagnose = |run| sharing.of(run, |run| sparkwhy_diagnose::diagnose_in_detail(run, config));
    worst_first(request, scope, config, diagnose, |detailed| &detailed.report)
}

/// As [`diagnose_in_detail`], with the rows of [`stages`] from the same reading of the log.
pub fn diagnose_with_stages(
    request: Request,
    scope: &Scope,
    sharing: Sharing,
    is_interactive: bool,
    config: &Config,
) -> Result<Answer<Vec<(Detailed, serde_json::Value)>>, Error> {
    let both = |run: &Run| {
        (sparkwhy_diagnose::diagnose_in_detail(run, config), serde_json::json!(stage_rows(run)))
    };
    worst_first(
        request,
        scope,
        config,
        |run| sharing.of(Run { is_interactive, ..run }, both),
        |(detailed, _)| &detailed.report,
    )
}

/// What the history keeps of each attempt of each application.
pub fn records(
    request: Request,
    origin: Origin,
    config: &Config,
) -> Result<Answer<Vec<Record>>, Error> {
    request.each_run(Default::default(), Some(&config.signatures), |run| {
        sparkwhy_diagnose::record(&run, origin, jiff::Timestamp::now(), config)
    })
}

/// Gives a table with no rows its columns.
pub fn blank_stage() -> StageRow {
    tables::stage(&Run::default(), &Default::default(), None)
}

fn stage_rows(run: &Run) -> Vec<StageRow> {
    run.stages.values().map(|stage| tables::stage(run, stage, None)).collect()
}

fn worst_first<T: Send>(
    request: Request,
    scope: &Scope,
    config: &Config,
    diagnose: impl Fn(Run) -> T + Sync,
    report: fn(&T) -> &Report,
) -> Result<Answer<Vec<T>>, Error> {
    let Answer { value, notices } =
        request.each_run(Default::default(), Some(&config.signatures), |run| {
            scope.narrow(run).map(&diagnose)
        })?;
    let mut answer = Answer { value: value.into_iter().flatten().collect::<Vec<_>>(), notices };
    if answer.value.is_empty() {
        return Err(Error::Absent("no job or query in an event log matches --sql, --job-group and --since; `sparkwhy plan` lists the queries".into()));
    }
    answer.value.sort_by_key(|result| {
        let report = report(result);
        let verdict = report.verdict().map(|finding| {
            (finding.severity, finding.saving.map_or(i64::MAX, |saving| saving.wall_ms))
        });
        Reverse((
            report.application.outcome == Some(Outcome::Failed),
            verdict,
            report.application.outcome,
        ))
    });
    Ok(answer)
}

pub fn stages(request: Request) -> Result<Answer<Vec<StageRow>>, Error> {
    request.one_run(|run| Ok(stage_rows(run)))
}

/// The attempts of one stage, with the distribution of each task metric.
pub fn stage(request: Request, id: u32, quantiles: &[f64]) -> Result<Answer<Vec<StageRow>>, Error> {
    request.one_run(|run| {
        let attempts: Vec<_> =
            run.attempts_of(id).map(|stage| tables::stage(run, stage, Some(quantiles))).collect();
        if attempts.is_empty() {
            Err(Error::Absent(format!("no stage {id} ran; `sparkwhy stages` lists those that did")))
        } else {
            Ok(attempts)
        }
    })
}

pub fn executors(request: Request) -> Result<Answer<Vec<ExecutorRow>>, Error> {
    request.one_run(|run| Ok(tables::executors(run)))
}

/// Every query's final plan, or that of one.
pub fn plans(request: Request, only: Option<u64>) -> Result<Answer<Vec<QueryPlan>>, Error> {
    request.one_run(|run| match only {
        None => Ok(run.sql.values().map(|sql| tables::plan(run, sql)).collect()),
        Some(id) => {
            let sql = run.sql.get(&id).ok_or_else(|| {
                Error::Absent(format!("there is no query {id}; `sparkwhy plan` lists them"))
            })?;
            Ok(vec![tables::plan(run, sql)])
        }
    })
}

/// What has this id. Without one, every cause, symptom and rule.
pub fn explain(id: Option<&str>, signatures: &Signatures) -> Result<Vec<Explanation>, Error> {
    let known = sparkwhy_diagnose::explanations(signatures);
    let Some(id) = id.map(|id| id.trim().to_lowercase().replace('_', "-")) else {
        return Ok(known.into_iter().filter(|one| one.kind != "signature").collect());
    };
    if known.iter().any(|one| one.id == id) {
        return Ok(known.into_iter().filter(|one| one.id == id).collect());
    }
    let likeness = |one: &&Explanation| (strsim::jaro_winkler(&one.id, &id) * 1000.0) as u32;
    let nearest = known.iter().rev().max_by_key(likeness).map_or("", |one| &one.id);
    Err(Error::Absent(format!(
        "nothing has the id `{id}`; the nearest is `{nearest}`, and `sparkwhy explain` lists them"
    )))
}
