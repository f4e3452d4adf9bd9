//! A JVM's dump has no Python frames, but Spark can have its workers print them to the executor's log.

use sparkwhy_model::{Executor, Run};
use sparkwhy_read::{Input, PYTHON_STACK_HEADING, Progress, ReadError, Watchlist, discover};
use sparkwhy_remote::{Fetched, Reach, fetch_logs};

/// What it takes to find one executor's log.
pub(super) struct ExecutorLog {
    run: Run,
    executor: Executor,
}

impl ExecutorLog {
    pub fn of(run: &Run, id: &str) -> Option<Self> {
        let executor = run.executors.iter().find(|one| one.id == id && !one.is_driver())?.clone();
        let (application, settings) = (run.application.clone(), run.settings.clone());
        Some(Self { run: Run { application, settings, ..Run::default() }, executor })
    }

    /// Nothing else of the log is kept, since each capture would repeat its errors.
    pub fn tracebacks(&self) -> Result<String, String> {
        let Fetched { files, problems } =
            fetch_logs(&self.run, false, &[&self.executor], Reach::Anywhere);
        if !problems.is_empty() {
            return Err(problems.join(" "));
        }
        printed(Input::RemoteFolder(files)).map_err(|error| error.to_string())
    }
}

fn printed(input: Input) -> Result<String, ReadError> {
    let mut text = String::new();
    for file in discover(vec![input])?.texts {
        let logs = file.read(&Watchlist::default(), &Progress::default())?.logs;
        text.extend(logs.iter().flat_map(|log| &log.python_stacks).filter_map(|stack| {
            Some(format!("{PYTHON_STACK_HEADING}{}\n{}\n", stack.after_task?, stack.frames))
        }));
    }
    Ok(text)
}
