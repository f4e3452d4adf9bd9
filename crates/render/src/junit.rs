//! The gate's checks as test cases, for a CI server.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use sparkwhy_report::{Check, Judgement, Standing};

use crate::inert;

pub fn junit(judgement: &Judgement) -> String {
    let job = inert(judgement.comparison.after.name.as_deref().unwrap_or("job"));
    let case = |check: &Check| {
        let mut status = match check.status {
            Standing::Tripped => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Standing::Passed | Standing::Harmless => TestCaseStatus::success(),
        };
        status
            .set_message(inert(&check.summary))
            .set_description(inert(judgement.cause.as_deref().unwrap_or_default()));
        let mut case = TestCase::new(check.name.to_string(), status);
        case.set_classname(&job).set_system_out(inert(&check.summary));
        case
    };
    let mut suite = TestSuite::new(&job);
    suite.add_test_cases(judgement.checks.iter().map(case));
    let mut report = Report::new("sparkwhy gate");
    report.add_test_suite(suite);
    report.to_string().expect("text is written to memory")
}
