//! The user's inputs, as the engine takes them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sparkwhy_engine::{self as engine, Answer, Config, Error, Input, Places, Request};

use crate::args::{Logs, Output};
use crate::{config, output, progress};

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

/// Without a `config`, the default file is read, and only if an input is no local path.
pub fn located(named: Vec<PathBuf>, config: Option<&Config>) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in named {
        if path == Path::new("-") || path.exists() {
            inputs.push(input(path));
            continue;
        }
        let places = match config {
            Some(config) => engine::places(config),
            None => engine::places(&config::load(None, &[])?),
        };
        inputs.extend(engine::locate(&path, &Places { trusts_inputs: true, ..places })?);
    }
    Ok(inputs)
}

/// Calls the engine on the user's inputs, and passes its notices on.
pub fn ask<T>(
    logs: Logs,
    config: Option<&Config>,
    output: &Output,
    call: impl FnOnce(Request) -> Result<Answer<T>, Error>,
) -> Result<T> {
    keep_apart(&logs.inputs, output.output.as_deref())?;
    let inputs = located(logs.inputs, config)?;
    let answer = progress::while_reading(|progress| {
        call(Request {
            application: logs.app,
            attempt: logs.attempt,
            ..Request::of(inputs, progress)
        })
    })?;
    answer.notices.iter().for_each(|notice| output::tell(&format!("note: {notice}")));
    Ok(answer.value)
}
