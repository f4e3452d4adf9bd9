//! The commands that start Spark.

use anyhow::Result;
use sparkwhy_launch::{Echo, Job};
use sparkwhy_render::views;
use sparkwhy_report::Goal;

use crate::args::{Aim, Format, Submit};
use crate::{Status, output};

fn tell(line: &str) {
    output::tell(&format!("sparkwhy: {line}"));
}

pub fn run(submit: Submit, retries: u32, all: bool) -> Result<Status> {
    let Submit { logs, limits, files, output, command } = submit;
    let config = files.load(&limits)?;
    output.check_writable()?;
    let is_parsed = output.format != Format::Text && output.output.is_none();
    let echo = if is_parsed { Echo::ToStandardError } else { Echo::Unchanged };
    let supervised =
        sparkwhy_launch::run(Job::new(command, &logs, echo, &config, &tell)?, retries)?;
    // A scheduler would rerun a job that succeeded, were our own trouble to change the status.
    if let Err(error) = output.print(&supervised, |supervised| views::supervised(supervised, all)) {
        tell(&format!("{error:#}"));
    }
    Ok(supervised.attempts.last().map_or(0, |last| u8::try_from(last.exit_status).unwrap_or(1)))
}

pub fn tune(submit: Submit, aim: Aim, runs: u32) -> Result<()> {
    let Submit { logs, limits, files, output, command } = submit;
    let config = files.load(&limits)?;
    output.check_writable()?;
    let goal = match aim {
        Aim::Time => Goal::Time,
        Aim::Cost => Goal::Cost,
    };
    let tuning = sparkwhy_launch::tune(
        Job::new(command, &logs, Echo::Nowhere, &config, &tell)?,
        goal,
        runs,
    )?;
    output.print(&tuning, views::tuning)
}
