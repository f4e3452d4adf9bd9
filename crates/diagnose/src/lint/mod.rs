//! Checks settings before a run. One check to a file.

mod subject;
mod checks {
    pub mod adaptive;
    pub mod allocation;
    pub mod collector;
    pub mod conflicts;
    pub mod driver_limits;
    pub mod executor_shape;
    pub mod keys;
    pub mod partitions;
    pub mod retries;
    pub mod storage;
    pub mod values;
}

use std::cmp::Reverse;

use sparkwhy_model::Run;
use sparkwhy_report::{Application, Report, SCHEMA_VERSION, human};
use sparkwhy_settings::{Stated, Submission};

use crate::draft::{Draft, Harm};
use subject::Subject;
pub use subject::Target;

pub(crate) struct Check {
    pub id: &'static str,
    /// Paragraphs for `sparkwhy explain` and the reference.
    pub explanation: &'static [&'static str],
    check: fn(&Subject) -> Vec<Draft>,
}

pub(crate) const CHECKS: &[Check] = &[
    checks::values::CHECK,
    checks::conflicts::CHECK,
    checks::keys::CHECK,
    checks::allocation::CHECK,
    checks::executor_shape::CHECK,
    checks::driver_limits::CHECK,
    checks::partitions::CHECK,
    checks::adaptive::CHECK,
    checks::storage::CHECK,
    checks::collector::CHECK,
    checks::retries::CHECK,
];

pub fn lint(submission: &Submission, target: &Target) -> Report {
    report(&Subject::new(submission, None, target))
}

/// The settings that a recorded run had.
pub fn lint_run(run: &Run, target: &Target) -> Report {
    let source = run.sources.first().cloned().unwrap_or_default();
    let stated = |(key, value): (&str, &str)| Stated {
        key: key.into(),
        value: value.into(),
        source: source.clone(),
        line: None,
    };
    let is_python = |key| {
        run.settings.is_on(key)
            || run.settings.stated("spark.kubernetes.resource.type") == Some("python")
    };
    let submission = Submission {
        stated: run.settings.all_stated().map(stated).collect(),
        is_python: is_python("spark.yarn.isPython")
            || run.settings.stated("spark.serializer.objectStreamReset").is_some(),
        spark_version: run.application.spark_version.clone(),
        problems: run.input_problems.clone(),
        ..Submission::default()
    };
    let mut report = report(&Subject::new(&submission, Some(run), target));
    report.application.id = run.application.id.clone();
    report
}

fn report(subject: &Subject) -> Report {
    let findings = CHECKS.iter().flat_map(|check| {
        (check.check)(subject).into_iter().filter_map(|draft| match draft.harm {
            Harm::Stated(severity) => Some(draft.into_finding(check.id, severity, None)),
            _ => None,
        })
    });
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let submission = subject.submission;
    let mut sources: Vec<_> = submission.stated.iter().map(|one| one.source.clone()).collect();
    sources.dedup();
    Report {
        schema: SCHEMA_VERSION,
        application: Application {
            name: subject
                .settings
                .stated("spark.app.name")
                .map(str::to_owned)
                .or_else(|| submission.application.clone()),
            spark_version: Some(subject.version.to_string()),
            ..Application::default()
        },
        conf: crate::merged_conf(&findings),
        findings,
        memory: subject.memory(),
        not_checked: not_checked(subject),
        input_problems: submission.problems.clone(),
        sources,
        ..Report::default()
    }
}

fn not_checked(subject: &Subject) -> Vec<String> {
    let variable: Vec<_> =
        subject.stated().filter(|one| one.is_variable()).map(|one| &one.key).collect();
    let is_before_a_run = subject.run.is_none();
    let gaps = [
        subject.version_is_assumed.then(|| {
            format!(
                "Other versions than Spark {}, which was assumed; --spark-version picks yours.",
                subject.version
            )
        }),
        (is_before_a_run && !variable.is_empty()).then(|| {
            format!("The values of {}, which a variable fills in.", human::list(variable, 5))
        }),
        is_before_a_run.then(|| "What the cluster's defaults and the job's own code set.".into()),
        subject.target.max_memory.is_none().then(|| {
            "Whether an executor fits its node or queue (give --max-memory and --max-cores).".into()
        }),
    ];
    gaps.into_iter().flatten().collect()
}
