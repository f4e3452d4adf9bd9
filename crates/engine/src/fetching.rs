//! Adds the text logs that a run's event log points to.

use sparkwhy_model::{Process, Run};
use sparkwhy_read::{EventLog, Input, Progress};
use sparkwhy_remote::Fetched;

use crate::Signatures;
use crate::texts::Texts;

/// A log that cannot be had is a gap in the input, and no error.
pub(crate) fn attach_fetched(
    run: &mut Run,
    log: &EventLog,
    signatures: &Signatures,
    progress: &Progress,
) {
    let lacks = |process: Process| !run.logs.iter().any(|log| log.process == process);
    let mut suspects = sparkwhy_diagnose::suspects(run);
    suspects.retain(|executor| lacks(Process::Executor(Some(executor.id.to_string()))));
    let Fetched { files, problems } =
        sparkwhy_remote::fetch_logs(run, lacks(Process::Driver), &suspects);
    run.input_problems.extend(problems);
    let texts = sparkwhy_read::discover(vec![Input::RemoteFolder(files)]).and_then(|found| {
        Texts::read(&found.texts, std::slice::from_ref(log), signatures, progress, &mut Vec::new())
    });
    match texts {
        Ok(texts) => texts.attach_to(run, log),
        Err(error) => run.input_problems.push(error.to_string()),
    }
}
