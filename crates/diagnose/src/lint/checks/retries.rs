use sparkwhy_report::{Cause, Severity, Symptom};

use crate::draft::Draft;
use crate::lint::{Check, Subject};

/// Each with the most that rides out lost machines without hiding a bug.
const ATTEMPTS: &[(&str, i64, &str)] = &[
    ("spark.task.maxFailures", 10, "task"),
    ("spark.stage.maxConsecutiveAttempts", 10, "stage"),
    ("spark.yarn.maxAppAttempts", 4, "application"),
];
const SKIPS: &[&str] = &[
    "spark.sql.files.ignoreCorruptFiles",
    "spark.sql.files.ignoreMissingFiles",
    "spark.files.ignoreCorruptFiles",
    "spark.files.ignoreMissingFiles",
];

pub(crate) const CHECK: Check = Check {
    id: "hidden-failures",
    explanation: &[
        "So many attempts that a fault repeats for hours before it shows, or input files that are skipped in silence.",
        "The limits are 10 attempts of a task or a stage, and 4 of the application.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let attempts = ATTEMPTS.iter().filter_map(|(key, most, what)| {
        let count = subject.stated_count(key).filter(|count| count > most)?;
        let summary = format!("A failing {what} runs {count} times before anyone hears of it.");
        Some(
            subject
                .ineffective(key, Severity::Warning, summary)
                .advising(["Find out why it fails, and allow fewer."])
                .setting(key, most.to_string()),
        )
    });
    let skips = SKIPS.iter().filter(|key| subject.settings.is_on(key)).map(|key| {
        subject
            .flag(
                key,
                Severity::Warning,
                Cause::BadInputData,
                Symptom::TaskException,
                "The job succeeds with rows missing when a file cannot be read.".into(),
            )
            .advising(["Keep it only where the output's row count is checked."])
    });
    attempts.chain(skips).collect()
}
