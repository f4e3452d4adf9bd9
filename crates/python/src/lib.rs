//! `sparkwhy._core`: the engine and the command line, for the Python package in `python/`.

use std::ffi::OsString;
use std::io::Cursor;
use std::panic::catch_unwind;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyException;
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use sparkwhy_engine::{self as engine, Input, Places, Progress, Request, Scope, Sharing};
use sparkwhy_render::views;
use sparkwhy_report::Detailed;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(100);
/// As the binary ends. Python would end with 1, which is a gate's verdict.
const CRASHED: u8 = 101;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::create_exception!(
    sparkwhy,
    SparkwhyError,
    PyException,
    "The input could not be read or used."
);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Question {
    inputs: Vec<PathBuf>,
    /// Each one's application id, and where it writes its event log.
    sessions: Vec<(String, String)>,
    is_interactive: bool,
    text: Option<String>,
    app: Option<String>,
    attempt: Option<String>,
    sql: Option<u64>,
    job_group: Option<String>,
    since: Option<String>,
    config: Option<PathBuf>,
    fetch_logs: bool,
    anonymize: bool,
}

#[pyclass(frozen)]
struct Diagnosis {
    run: Detailed,
    stages: serde_json::Value,
}

#[pymethods]
impl Diagnosis {
    fn json(&self) -> String {
        format!("{:#}", serde_json::json!(self.run.report))
    }

    fn stages(&self) -> String {
        self.stages.to_string()
    }

    fn text(&self, everything: bool) -> String {
        views::diagnosis(&self.run.report, everything).to_plain()
    }

    fn markdown(&self, everything: bool) -> String {
        views::diagnosis(&self.run.report, everything).to_markdown()
    }

    fn html(&self) -> String {
        sparkwhy_render::page(&self.run)
    }
}

/// The diagnoses, worst first, and the notices.
#[pyfunction]
fn diagnose(python: Python<'_>, question: Question) -> PyResult<(Vec<Diagnosis>, Vec<String>)> {
    // Python sees an interrupt only when asked, and a kernel's restart would cost the user their session.
    python.detach(|| {
        let (sender, answered) = mpsc::channel();
        std::thread::spawn(move || sender.send(answer(question)).is_ok());
        loop {
            match answered.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
                Ok(answer) => return answer.map_err(SparkwhyError::new_err),
                Err(RecvTimeoutError::Timeout) => Python::attach(|python| python.check_signals())?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PanicException::new_err("sparkwhy crashed; see standard error"));
                }
            }
        }
    })
}

fn answer(question: Question) -> Result<(Vec<Diagnosis>, Vec<String>), String> {
    let Question { inputs: named, sessions, text, app, attempt, sql, job_group, .. } = question;
    let config = sparkwhy::load_config(question.config.as_deref(), &[])
        .map_err(|error| format!("{error:#}"))?;
    let since = question.since.as_deref().map(sparkwhy::moment).transpose()?;
    let places = Places { trusts_inputs: true, ..engine::places(&config) };
    let mut inputs = Vec::new();
    for path in &named {
        inputs.extend(engine::locate(path, &places).map_err(|error| error.to_string())?);
    }
    for (id, directory) in sessions {
        let own = Places { directories: vec![directory], ..Places::default() };
        inputs.extend(engine::find_application(&id, &own).map_err(|error| error.to_string())?);
    }
    inputs.extend(
        text.map(|text| Input::Stream { name: "text".into(), reader: Box::new(Cursor::new(text)) }),
    );
    let progress = Progress::default();
    let request = Request {
        inputs,
        application: app,
        attempt,
        fetch_logs: question.fetch_logs.into(),
        progress: &progress,
    };
    let sharing = if question.anonymize { Sharing::Anonymous } else { Sharing::AsRecorded };
    let answer = engine::diagnose_with_stages(
        request,
        &Scope { sql, job_group, since },
        sharing,
        question.is_interactive,
        &config,
    )
    .map_err(|error| error.to_string())?;
    Ok((
        answer.value.into_iter().map(|(run, stages)| Diagnosis { run, stages }).collect(),
        answer.notices,
    ))
}

#[pyfunction]
fn blank_stage() -> String {
    serde_json::json!(engine::blank_stage()).to_string()
}

/// The `sparkwhy` command, which gives its exit status.
#[pyfunction]
fn main(python: Python<'_>, arguments: Vec<OsString>) -> u8 {
    python.detach(|| catch_unwind(|| sparkwhy::main(arguments)).unwrap_or(CRASHED))
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{Diagnosis, SparkwhyError, blank_stage, diagnose, main};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
