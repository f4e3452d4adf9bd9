//! Adds the text logs that a run's event log points to.

use sparkwhy_model::{Process, Run, TextLog};
use sparkwhy_read::{Input, Progress};
use sparkwhy_remote::{Fetched, Reach};
use sparkwhy_report::Outcome;

use crate::texts::Texts;
use crate::{Config, Signatures};

/// Whether the driver's and the suspect executors' logs are brought from the cluster.
#[derive(Clone, Copy)]
pub enum Fetch<'a> {
    Never,
    Always,
    /// For a run that did not end well, from these hosts and by these commands alone.
    OfFailures {
        allowed: &'a [String],
        config: &'a Config,
    },
}

impl From<bool> for Fetch<'_> {
    fn from(is_wanted: bool) -> Self {
        if is_wanted { Self::Always } else { Self::Never }
    }
}

impl Fetch<'_> {
    /// A log that cannot be had is a gap in the input, and no error. The caller masks the secrets
    /// that only the run's settings show.
    pub fn attach_to(self, run: &mut Run, signatures: &Signatures, progress: &Progress) {
        let outcome = |config| sparkwhy_diagnose::diagnose(run, config).application.outcome;
        let reach = match self {
            Self::Always => Reach::Anywhere,
            Self::OfFailures { allowed, config }
                if !allowed.is_empty() && outcome(config) != Some(Outcome::Succeeded) =>
            {
                Reach::Only(allowed)
            }
            _ => return,
        };
        // A thread dump is of a process, and is not its log.
        let is_a_log = |log: &TextLog| log.dumps.is_empty() || log.milestones.started.is_some();
        let lacks =
            |process: Process| !run.logs.iter().any(|log| log.process == process && is_a_log(log));
        let mut suspects = sparkwhy_diagnose::suspects(run);
        suspects.retain(|executor| lacks(Process::Executor(Some(executor.id.to_string()))));
        let Fetched { files, problems } =
            sparkwhy_remote::fetch_logs(run, lacks(Process::Driver), &suspects, reach);
        run.input_problems.extend(problems);
        let texts = sparkwhy_read::discover(vec![Input::RemoteFolder(files)]).and_then(|found| {
            Texts::read(&found.texts, &[], signatures, progress, &mut Vec::new())
        });
        match texts {
            Ok(texts) => texts.attach_all_to(run),
            Err(error) => run.input_problems.push(error.to_string()),
        }
    }
}
