//! Checks the settings in scripts, properties files, manifests and event logs.

use sparkwhy_diagnose::{Target, lint_run};
use sparkwhy_read::{Discovery, Input, ReadError, ReadOptions, Written};
use sparkwhy_report::Report;

use crate::{Answer, Error, Request};

/// One report for each command, manifest or recorded run. Properties files lie under the first two.
pub fn lint(request: Request, target: &Target) -> Result<Answer<Vec<Report>>, Error> {
    request.whole(|request| lint_all(request, target))
}

fn lint_all(request: Request, target: &Target) -> Result<Answer<Vec<Report>>, Error> {
    let Discovery { event_logs, texts, skipped } = sparkwhy_read::discover(request.inputs)?;
    let mut notices: Vec<_> = skipped.iter().map(ToString::to_string).collect();
    let (mut defaults, mut submissions) = (Vec::new(), Vec::new());
    for file in texts.iter().filter(|file| file.named || event_logs.is_empty()) {
        match file.read_settings() {
            Ok(Written::Defaults(more)) => defaults.push(more),
            Ok(Written::Submissions(more)) => submissions.extend(more),
            Err(error @ ReadError::NotSettings { .. }) if !file.named => {
                notices.push(error.to_string())
            }
            Err(error) => return Err(error.into()),
        }
    }
    if submissions.is_empty() {
        submissions.extend(defaults.pop());
    }
    let mut reports = Vec::new();
    for mut submission in submissions {
        for under in defaults.iter().rev() {
            submission.stated.splice(..0, under.stated.iter().cloned());
            submission.problems.extend_from_slice(&under.problems);
        }
        reports.push(sparkwhy_diagnose::lint(&submission, target));
    }
    for log in &event_logs {
        let (runs, _) = log.read(ReadOptions::default(), request.progress)?;
        for run in runs {
            match run.settings.is_empty() {
                true => notices.push(format!("{} records no settings.", run.sources.join(", "))),
                false => reports.push(lint_run(&run, target)),
            }
        }
    }
    match reports.is_empty() {
        true => Err(Error::NoSettings(
            notices.into_iter().take(5).map(|notice| notice + "\n").collect(),
        )),
        false => Ok(Answer { value: reports, notices }),
    }
}

/// A script with these settings in its command.
pub fn rewrite(script: Input, report: &Report) -> Result<String, Error> {
    match &sparkwhy_read::discover(vec![script])?.texts[..] {
        [only] => Ok(only.rewritten(&report.conf, report.renamed_keys())?),
        _ => {
            Err(Error::Absent("expected one script with a spark-submit command to rewrite".into()))
        }
    }
}
