//! From a run to a report: facts are computed once, pure rules turn them into drafts, and the
//! drafts are merged and ranked. Nothing here does I/O.

mod coverage;
mod draft;
mod explain;
mod facts;
mod failure;
mod fixes;
mod ranking;
mod rules;
mod signatures;
pub mod tables;
mod trace;

use sparkwhy_model::Run;
use sparkwhy_report::{Application, Report, SCHEMA_VERSION, Severity, StageSummary};

pub use explain::explanations;
use facts::Facts;
pub use signatures::{SignatureError, Signatures};

const LONGEST_STAGES_SHOWN: usize = 5;

pub fn diagnose(run: &Run, signatures: &Signatures) -> Report {
    let facts = Facts::of(run, signatures);
    let drafts = rules::ALL
        .iter()
        .flat_map(|rule| (rule.check)(&facts).into_iter().map(|draft| (rule.id, draft)));
    let (findings, retry) = ranking::rank(drafts.collect(), &facts);
    // Later entries win, so the more important finding has the last word on a key.
    let worth_applying = findings.iter().rev().filter(|finding| finding.severity > Severity::Info);
    Report {
        schema: SCHEMA_VERSION,
        application: application(&facts),
        conf: worth_applying.flat_map(|finding| finding.fix.conf.clone()).collect(),
        findings,
        retry,
        longest_stages: longest_stages(&facts),
        not_checked: coverage::not_checked(&facts),
        input_problems: coverage::input_problems(run),
        sources: run.sources.clone(),
    }
}

fn application(facts: &Facts) -> Application {
    let (run, application) = (facts.run, &facts.run.application);
    Application {
        id: application.id.clone(),
        name: application.name.clone(),
        spark_version: application.spark_version.clone(),
        started_at: application.started.and_then(draft::timestamp),
        duration_ms: application.duration(),
        attempt: application.attempt.clone(),
        outcome: facts.ending.outcome.map(|(outcome, _)| outcome),
        outcome_basis: facts.ending.outcome.map(|(_, basis)| basis),
        jobs: run.jobs.len() as u64 + run.retired.jobs,
        failed_jobs: facts.ending.failed_jobs,
        stages: run.stages.len() as u64 + run.retired.stages,
        tasks: run.ended_tasks,
    }
}

fn longest_stages(facts: &Facts) -> Vec<StageSummary> {
    let mut stages: Vec<_> = facts.stages.iter().collect();
    stages.sort_by_key(|stage| std::cmp::Reverse(stage.wall));
    let summary = |facts: &facts::StageFacts| StageSummary {
        stage: facts.reference(),
        name: facts.stage.name.clone(),
        duration_ms: facts.wall,
        tasks: facts.stage.task_count,
        ratios: facts.ratios,
    };
    stages.into_iter().take(LONGEST_STAGES_SHOWN).map(summary).collect()
}
