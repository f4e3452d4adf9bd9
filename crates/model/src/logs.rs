//! What is kept of a text log: its errors, its milestones, and any GC log or dump inside it.

use std::collections::BTreeMap;

use crate::{GcLog, HeapHistogram, Millis, ThreadDump};

/// One process's output. A file such as `yarn logs` prints holds several.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TextLog {
    /// The file's name, as evidence cites it.
    pub source: String,
    pub process: Process,
    pub application: Option<String>,
    pub attempt: Option<String>,
    pub application_name: Option<String>,
    pub spark_version: Option<String>,
    /// Whether it has the form of a log or trace. If not, only its words can show that it is one.
    pub recognised: bool,
    /// Distinct warnings, errors and other text, in order of first appearance.
    pub records: Vec<LogRecord>,
    /// Distinct records dropped from the middle to bound memory.
    pub dropped_records: u64,
    pub milestones: Milestones,
    /// By stage, a sample of the shuffle bytes that an executor's tasks set out to fetch.
    pub fetch_sizes: BTreeMap<u32, Vec<i64>>,
    /// The driver's spells of listing files: how long each took, and when it ended.
    pub listings: Vec<(i64, Mark)>,
    pub gc: GcLog,
    pub dumps: Vec<ThreadDump>,
    pub histogram: Option<HeapHistogram>,
    /// The latest, oldest first.
    pub python_stacks: Vec<PythonStack>,
}

/// Where one of an executor's Python workers was. It states neither its task nor the time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PythonStack {
    pub line: u64,
    /// The highest id of a task that the executor had started by then, if its log says.
    pub after_task: Option<i64>,
    /// The main thread's `File "…", line 8 in f` lines, innermost first.
    pub frames: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Process {
    #[default]
    Unknown,
    Driver,
    /// With its id, where that is known.
    Executor(Option<String>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct LogRecord {
    pub kind: RecordKind,
    /// The message and any trace, without the log's own header and prefixes.
    pub text: String,
    pub first: Mark,
    /// Its latest repeat, which may differ from it in numbers.
    pub last: Mark,
    pub count: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKind {
    Info,
    /// Text under no log header: what a process printed, or a paste.
    Bare,
    Warning,
    Error,
    /// The cluster manager's account of a pod.
    PodStatus,
}

/// A line, and the last time that the log had stated by then.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub line: u64,
    pub at: Option<LogTime>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogTime {
    /// Without a zone, the wall clock read as if it were UTC.
    pub millis: Millis,
    pub zoned: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Milestones {
    /// The process announcing itself, so the log is there from its beginning.
    pub started: Option<Mark>,
    /// Whether a task has finished since the last job began.
    pub job_made_progress: bool,
    /// That job's action, such as `collect`.
    pub last_job_name: Option<String>,
    pub last_job_started: Option<Mark>,
    pub last_job_succeeded: Option<Mark>,
    /// The first sign that the SparkContext is being stopped.
    pub stopping: Option<Mark>,
    /// The JVM was exiting, on a signal or because its main program had, with the context still open.
    pub shutdown_hook: Option<Mark>,
    pub stopped: Option<Mark>,
    /// The cluster manager's last word: whether the application succeeded.
    pub final_status: Option<(bool, Mark)>,
    pub end: Mark,
}

impl TextLog {
    /// Visits every text that a user's own words or data can reach, so that it can be masked.
    pub fn edit_texts(&mut self, edit: impl FnMut(&mut String)) {
        let names = self.dumps.iter_mut().flat_map(|dump| {
            dump.threads.iter_mut().map(|thread| &mut thread.name).chain(&mut dump.deadlocked)
        });
        self.records
            .iter_mut()
            .map(|record| &mut record.text)
            .chain(&mut self.application_name)
            .chain(names)
            .for_each(edit);
    }
}
