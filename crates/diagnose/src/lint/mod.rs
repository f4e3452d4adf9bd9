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
use sparkwhy_report::{Application, Conf, Finding, Report, SCHEMA_VERSION, Severity, human};
use sparkwhy_settings::{Settings, Stated, Submission};

use crate::Limits;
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
    let is_python = run.settings.is_on("spark.yarn.isPython")
        || run.settings.stated("spark.kubernetes.resource.type") == Some("python")
        || run.settings.stated("spark.serializer.objectStreamReset").is_some();
    let submission = Submission {
        is_python,
        problems: run.input_problems.clone(),
        ..submission_of(&run.settings, run.sources.first().map_or("", String::as_str))
    };
    let mut report = report(&Subject::new(&submission, Some(run), target));
    report.application.id = run.application.id.clone();
    report
}

/// What would be wrong with a run under these settings.
pub(crate) fn problems_of(settings: &Settings, limits: Limits) -> Vec<Draft> {
    let (submission, target) =
        (submission_of(settings, "the settings"), Target { limits, ..Target::default() });
    let subject = Subject::new(&submission, None, &target);
    let drafts = CHECKS.iter().flat_map(|check| (check.check)(&subject));
    drafts.filter(|draft| draft.harm != Harm::Stated(Severity::Info)).collect()
}

fn submission_of(settings: &Settings, source: &str) -> Submission {
    let stated = |(key, value): (&str, &str)| Stated {
        key: key.into(),
        value: value.into(),
        source: source.into(),
        line: None,
    };
    Submission {
        stated: settings.all_stated().map(stated).collect(),
        is_python: settings.is_python,
        spark_version: settings.version.map(|version| version.to_string()),
        ..Submission::default()
    }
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
        conf: merged(subject, &findings),
        findings,
        memory: subject.memory(),
        not_checked: not_checked(subject),
        input_problems: submission.problems.clone(),
        sources,
        ..Report::default()
    }
}

/// The gravest finding has the last word on a key. A value that one cure brings in, such as that of a
/// misspelt key, can need a cure of its own.
fn merged(subject: &Subject, findings: &[Finding]) -> Conf {
    let grave = findings.iter().rev().filter(|finding| finding.severity > Severity::Info);
    let mut conf: Conf = grave.flat_map(|finding| finding.fix.conf.clone()).collect();
    if !conf.is_empty() {
        let mut left = problems_of(&subject.settings.with(&conf), subject.target.limits);
        left.retain(|problem| problem.key.as_ref().is_some_and(|key| conf.contains_key(key)));
        conf.extend(left.into_iter().flat_map(|problem| problem.fix.conf));
    }
    conf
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
        subject.target.limits.memory.is_none().then(|| {
            "Whether an executor fits its node or queue (give --max-memory and --max-cores).".into()
        }),
    ];
    gaps.into_iter().flatten().collect()
}
