//! The line that a task's Python function is on, by the tracebacks in its executor's log.

use sparkwhy_model::{Process, PythonStack, Run, TextLog};
use sparkwhy_report::{Evidence, Unit, human};

use crate::draft::Draft;
use crate::facts::StageFacts;
use crate::trace::Frame;

const INTERVAL: &str = "spark.python.worker.tracebackDumpIntervalSeconds";
const INTERVAL_IN_SQL: &str = "spark.sql.execution.pyspark.udf.tracebackDumpIntervalSeconds";

pub(super) struct PythonLine<'a> {
    function: &'a str,
    frame: Frame<'a>,
    tracebacks: usize,
    evidence: Evidence,
}

impl<'a> PythonLine<'a> {
    /// A traceback does not name its task, so the latest of every worker on that executor must agree.
    pub fn of(run: &'a Run, task: i64) -> Option<Self> {
        let executor = run.running_tasks.get(&task)?.executor;
        let process = Process::Executor(Some(run.executor(executor).id.to_string()));
        let workers = run.running_tasks.values().filter(|one| one.executor == executor).count();
        // More tasks may have run when the log was read.
        let round = workers.max(run.executor(executor).slots as usize);
        let of_log = |log: &'a TextLog| {
            let since_its_start =
                log.python_stacks.iter().rev().take_while(|stack| stack.after_task >= Some(task));
            let latest: Vec<_> =
                since_its_start.filter(|stack| !is_idle(stack)).take(round + 1).collect();
            Some((log, latest)).filter(|(_, latest)| latest.len() > workers)
        };
        let (log, latest) = run
            .logs
            .iter()
            .filter(|log| log.process == process)
            .rev()
            .find_map(|log| of_log(log))?;
        let (function, frame) = own_calls(latest[0]).find(|(function, frame)| {
            let is_same = |(name, other): (_, Frame)| (name, other.file) == (*function, frame.file);
            latest.iter().all(|stack| own_calls(stack).any(is_same))
        })?;
        let evidence = Evidence {
            metric: "Python traceback".into(),
            value: function.into(),
            unit: Unit::Text,
            source: log.source.clone(),
            line: Some(latest[0].line),
        };
        Some(Self { function, frame, tracebacks: latest.len(), evidence })
    }

    pub fn added_to(self, draft: Draft) -> Draft {
        let summary = format!(
            "{} The last {} of its executor's Python workers are in {}.",
            draft.summary,
            human::counted(self.tracebacks as u64, "traceback"),
            self.function
        );
        let (location, identity) = (self.frame.location(), self.function.to_owned());
        Draft { summary, location, identity, ..draft }.showing([self.evidence]).advising([
            "Look there for a loop that some input never leaves, or a call without a timeout.",
        ])
    }
}

/// A worker that is kept for reuse goes on printing while it waits for a task.
fn is_idle(stack: &PythonStack) -> bool {
    stack.frames.lines().next().is_some_and(|innermost| innermost.ends_with(" in read_int"))
        && calls(stack).all(|(_, frame)| !frame.is_users())
}

/// Innermost first.
fn calls(stack: &PythonStack) -> impl Iterator<Item = (&str, Frame<'_>)> {
    stack.frames.lines().map_while(|line| {
        let (place, function) = line.trim_start().rsplit_once(" in ")?;
        Some((function, Frame::python(place)?))
    })
}

/// A function that has called back into Spark only waits for its next row.
fn own_calls(stack: &PythonStack) -> impl Iterator<Item = (&str, Frame<'_>)> {
    calls(stack)
        .filter(|(_, frame)| !frame.is_standard_library())
        .take_while(|(_, frame)| frame.is_users())
}

pub(super) fn how_to_find(stage: &StageFacts) -> String {
    let settings = stage.run.settings_of(stage.stage);
    let by_py_spy = "run `py-spy dump` on that executor's Python worker";
    let is_on = |key| settings.time(key).is_some_and(|interval| interval > 0);
    let way = if !settings.supports(INTERVAL) {
        by_py_spy.to_owned()
    } else if is_on(INTERVAL) || is_on(INTERVAL_IN_SQL) {
        "see the tracebacks in that executor's standard error, which --fetch-logs reads".to_owned()
    } else {
        format!(
            "{by_py_spy}, or start the job with --conf {INTERVAL}=5 and give sparkwhy --fetch-logs"
        )
    };
    format!("A JVM's dump does not show Python's frames. For the line, {way}.")
}
