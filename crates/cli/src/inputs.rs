//! The user's inputs, as the engine takes them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sparkwhy_engine::{Answer, Error, Input, Request};

use crate::args::{Logs, Output};
use crate::{output, progress};

pub fn input(path: PathBuf) -> Input {
    match path == Path::new("-") {
        true => Input::Stream { name: "stdin".into(), reader: Box::new(std::io::stdin()) },
        false => Input::Path(path),
    }
}

pub fn keep_apart(inputs: &[PathBuf], target: Option<&Path>) -> Result<()> {
    let Some(target) = target.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    ensure!(
        !inputs
            .iter()
            .any(|input| input.canonicalize().is_ok_and(|input| target.starts_with(input))),
        "the output would overwrite a file among the inputs; choose another place for it"
    );
    Ok(())
}

/// Calls the engine on the user's inputs, and passes its notices on.
pub fn ask<T>(
    logs: Logs,
    output: &Output,
    call: impl FnOnce(Request) -> Result<Answer<T>, Error>,
) -> Result<T> {
    keep_apart(&logs.inputs, output.output.as_deref())?;
    let inputs = logs.inputs.into_iter().map(input).collect();
    let answer = progress::while_reading(|progress| {
        call(Request { inputs, application: logs.app, attempt: logs.attempt, progress })
    })?;
    answer.notices.iter().for_each(|notice| output::tell(&format!("note: {notice}")));
    Ok(answer.value)
}
