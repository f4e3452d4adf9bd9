//! Runs a job, and again with the fix for as long as it fails in a way that settings cure.

use sparkwhy_report::{Attempt, Cause, Conf, Report, Supervised, human};

use crate::{Error, Job, process, signals};

/// The exit statuses after SIGHUP, SIGINT and SIGTERM.
const STOPPED: [i32; 3] = [129, 130, 143];

/// A job that succeeded is never run again, however slow it was.
pub fn run(mut job: Job, retries: u32) -> Result<Supervised, Error> {
    if retries > 0 {
        process::refuse_input_that_runs_out()?;
    }
    let (mut conf, mut attempts) = (Conf::new(), Vec::new());
    loop {
        let ran = job.attempt(&conf, None, None)?;
        let (report, has_failed) = (ran.examined.report, ran.attempt.exit_status != 0);
        attempts.push(ran.attempt);
        conf.extend(report.conf.clone());
        let obstacle =
            (has_failed && retries > 0).then(|| obstacle(&report, &attempts, &conf, retries));
        if obstacle != Some(None) {
            return Ok(Supervised {
                report,
                attempts,
                not_retried: obstacle.flatten(),
                command: job.shown_with(&conf),
            });
        }
        let cause = report.verdict().map_or(Cause::Unknown, |verdict| verdict.cause);
        (job.tell)(&format!(
            "Attempt {} failed: {cause}. Running it again with {}",
            attempts.len(),
            sparkwhy_engine::spelling::as_flags(&report.conf).join(" ")
        ));
    }
}

fn obstacle(report: &Report, attempts: &[Attempt], next: &Conf, retries: u32) -> Option<String> {
    let tried = &attempts.last()?.conf;
    let verdict = report.verdict();
    let is_needed = |key: &&String| {
        tried.contains_key(*key)
            || verdict.is_some_and(|verdict| verdict.fix.conf.contains_key(*key))
    };
    let in_code: Vec<_> = report.overridden.iter().map(|one| &one.key).filter(is_needed).collect();
    Some(match verdict.map_or(Cause::Unknown, |verdict| verdict.cause) {
        _ if signals::interrupted() || STOPPED.contains(&attempts.last()?.exit_status) => {
            "It was told to stop.".into()
        }
        _ if !in_code.is_empty() => {
            format!("The job's code sets {}, so the command cannot.", human::list(in_code, 4))
        }
        Cause::Unknown => "The cause is unknown, so there is no fix to apply.".into(),
        cause if report.conf.is_empty() => {
            format!("No change of settings within the limits is known to cure {cause}.")
        }
        _ if attempts.iter().any(|attempt| attempt.conf == *next) => {
            "The fix has been tried already.".into()
        }
        _ if attempts.len() > retries as usize => format!("--retry {retries} is used up."),
        _ => return None,
    })
}
