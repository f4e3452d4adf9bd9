//! What thread dumps show: a deadlock, and where the job's own code spends its time.

use std::collections::{BTreeMap, BTreeSet};

use sparkwhy_model::{Process, Run, TextLog, Thread};
use sparkwhy_report::{Cause, Confidence, Evidence, Retry, Side, Symptom, Unit, human};

use crate::draft::{Draft, advice};
use crate::trace::Frame;

/// The JVM calls these states runnable.
const WAITS_ON_IO: &[&str] = &["Socket", "sun.nio.ch.Net.", "EPoll", "KQueue", "Selector", "Inet"];
const WAITS_FOR_WORK: &[&str] =
    &["ccept", "EPoll", "KQueue", "Selector", "PollArray", "FileInputStream"];

pub(super) fn frames(thread: &Thread) -> impl Iterator<Item = Frame<'_>> {
    thread.stack.lines().filter_map(Frame::java)
}

pub(super) fn evidence(log: &TextLog, thread: &Thread) -> Evidence {
    Evidence {
        metric: "thread".into(),
        value: thread.name.as_str().into(),
        unit: Unit::Text,
        source: log.source.clone(),
        line: Some(thread.line),
    }
}

fn placed(draft: Draft, log: &TextLog, frame: Option<Frame>) -> Draft {
    let side = match log.process {
        Process::Driver => Some(Side::Driver),
        Process::Executor(_) => Some(Side::Executor),
        Process::Unknown => None,
    };
    Draft {
        side,
        location: frame.and_then(|frame| frame.location()),
        identity: frame.map(|frame| frame.method.to_owned()).unwrap_or_default(),
        ..draft
    }
}

pub(crate) fn deadlock(run: &Run) -> Option<Draft> {
    run.logs.iter().find_map(|log| deadlock_in(log))
}

pub(crate) fn deadlock_in(log: &TextLog) -> Option<Draft> {
    let dump = log.dumps.iter().rfind(|dump| !dump.deadlocked.is_empty())?;
    let threads: Vec<_> =
        dump.threads.iter().filter(|thread| dump.deadlocked.contains(&thread.name)).collect();
    let own: Vec<_> =
        threads.iter().filter_map(|thread| frames(thread).find(Frame::is_users)).collect();
    let places: BTreeSet<_> = own
        .iter()
        .filter_map(Frame::location)
        .map(|place| format!("{}:{}", place.file, place.line))
        .collect();
    let at =
        if places.is_empty() { String::new() } else { format!(" at {}", human::list(places, 3)) };
    let names = human::list(dump.deadlocked.iter().map(|name| format!("\"{name}\"")), 3);
    let mut draft = Draft::new(
        Cause::StuckTask,
        Symptom::Stalled,
        Confidence::High,
        format!("Threads {names} are in a deadlock{at}: each waits for a lock that another holds."),
    );
    draft.retry = Retry::Unknown;
    let draft = draft
        .showing(threads.iter().take(8).map(|thread| evidence(log, thread)))
        .fixed_by(advice(["Take the locks in one order everywhere, or use one lock."]));
    Some(placed(draft, log, own.first().copied()))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Doing {
    Computing,
    WaitingOnIo,
    Blocked,
}

impl Doing {
    pub fn of(thread: &Thread) -> Self {
        match thread.state.as_str() {
            "RUNNABLE" if is_on_top(thread, WAITS_ON_IO) => Self::WaitingOnIo,
            "RUNNABLE" => Self::Computing,
            _ => Self::Blocked,
        }
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Computing => "computing",
            Self::WaitingOnIo => "waiting on the network",
            Self::Blocked => "blocked or waiting",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Computing => "Make that code cheaper, or replace it with built-in functions.",
            Self::WaitingOnIo => "Batch the calls, reuse connections, and give them a timeout.",
            Self::Blocked => "See what it waits for, and give the wait a timeout.",
        }
    }
}

fn is_on_top(thread: &Thread, words: &[&str]) -> bool {
    frames(thread).next().is_some_and(|top| words.iter().any(|word| top.method.contains(word)))
}

/// Outside a task, a thread that waits is idle.
pub(super) fn is_at_work(thread: &Thread) -> bool {
    thread.state == "RUNNABLE" && !is_on_top(thread, WAITS_FOR_WORK)
}

/// A task that is blocked, or waits on the network, in the job's own code.
pub(crate) fn waiting_task(run: &Run) -> Option<Draft> {
    let mut draft = hottest_frame(run)
        .filter(|draft| draft.cause != Cause::SlowUdf && draft.side != Some(Side::Driver))?;
    draft.fix.advice.truncate(1);
    Some(Draft { cause: Cause::StuckTask, symptom: Symptom::Stalled, ..draft })
}

/// The user's frame that the most samples of working threads are in.
pub(crate) fn hottest_frame(run: &Run) -> Option<Draft> {
    let dumps = || run.logs.iter().flat_map(|log| log.dumps.iter().map(move |dump| (log, dump)));
    let all =
        || dumps().flat_map(|(log, dump)| dump.threads.iter().map(move |thread| (log, thread)));
    let is_task = |thread: &Thread| {
        thread.stack.contains("TaskRunner.run")
            || thread.name.starts_with("Executor task launch worker for")
    };
    let has_tasks = all().any(|(_, thread)| is_task(thread));
    // The rule `driver-samples` reads the captures of a driver, against the run's timeline.
    if !has_tasks && run.has_event_log() && dumps().all(|(_, dump)| dump.at.is_some()) {
        return None;
    }
    let mut samples = BTreeMap::<_, (u64, _)>::new();
    for (log, thread) in
        all().filter(|(_, thread)| if has_tasks { is_task(thread) } else { is_at_work(thread) })
    {
        if let Some(frame) = frames(thread).find(Frame::is_users) {
            samples
                .entry((frame.method, Doing::of(thread)))
                .or_insert((0, (log, thread, frame)))
                .0 += 1;
        }
    }
    let total: u64 = samples.values().map(|(count, _)| count).sum();
    let ((method, doing), (count, (log, thread, frame))) =
        samples.into_iter().max_by_key(|(_, (count, _))| *count)?;
    let (cause, symptom) = match doing {
        Doing::Computing => (Cause::SlowUdf, Symptom::Slow),
        Doing::WaitingOnIo => (Cause::SlowSource, Symptom::Slow),
        Doing::Blocked => (Cause::StuckTask, Symptom::Stalled),
    };
    let (verb, step) = (doing.verb(), doing.remedy());
    let dumps = dumps().count() as u64;
    let summary = format!(
        "In {}, {count} of {} in the job's own code {} {verb} in {method}.",
        human::counted(dumps, "thread dump"),
        human::counted(total, "sample"),
        if count == 1 { "is" } else { "are" }
    );
    let confidence =
        if dumps >= 3 && count * 2 >= total { Confidence::Medium } else { Confidence::Low };
    let more = (dumps < 3).then_some("One moment proves little: take five dumps a few seconds apart, and diagnose them together.");
    let draft = Draft::new(cause, symptom, confidence, summary)
        .showing([evidence(log, thread)])
        .fixed_by(advice([step].into_iter().chain(more)));
    Some(placed(draft, log, Some(frame)))
}
