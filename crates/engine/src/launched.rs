//! Reads a run whose command and exit status are known.

use std::path::{Path, PathBuf};

use sparkwhy_model::Run;
use sparkwhy_read::Written;
use sparkwhy_report::{Goal, Report};
use sparkwhy_settings::Submission;

use crate::{Config, Error, Experiment, Input, Launch, Progress, Request};

pub struct Examined {
    pub report: Report,
    /// The most promising first. Empty without a goal.
    pub experiments: Vec<Experiment>,
}

fn request(paths: Vec<PathBuf>, progress: &Progress) -> Request<'_> {
    Request::of(paths.into_iter().map(Input::Path).collect(), progress)
}

/// Of several contexts in one driver, the last. The exit status is evidence even where the logs hold none.
pub fn examine(
    logs: Vec<PathBuf>,
    launch: Launch,
    goal: Option<Goal>,
    config: &Config,
) -> Examined {
    let progress = Progress::default();
    let read =
        request(logs, &progress).each_run(Default::default(), Some(&config.signatures), |run| run);
    let mut run = match read {
        Ok(runs) => {
            runs.value.into_iter().max_by_key(|run| run.application.started).unwrap_or_default()
        }
        Err(Error::NoLog { .. }) => Run::default(),
        Err(error) => Run { input_problems: vec![error.to_string()], ..Run::default() },
    };
    run.launched_as(launch);
    let (report, experiments) = sparkwhy_diagnose::diagnose_for(&run, goal, config);
    Examined { report, experiments }
}

/// Whether an event log is that of a run with this setting.
pub fn has_setting(log: &Path, key: &str, value: &str) -> bool {
    let progress = Progress::default();
    let found = request(vec![log.into()], &progress)
        .each_run(Default::default(), None, |run| run.settings.stated(key) == Some(value));
    found.is_ok_and(|found| found.value.contains(&true))
}

/// What a properties file states. It is for Spark to complain of one that cannot be read.
pub fn defaults_in(file: &Path) -> Option<Submission> {
    match sparkwhy_read::discover(vec![Input::Path(file.into())])
        .ok()?
        .texts
        .first()?
        .read_settings()
    {
        Ok(Written::Defaults(defaults)) => Some(defaults),
        _ => None,
    }
}
