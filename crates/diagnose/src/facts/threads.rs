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

fn frames(thread: &Thread) -> impl Iterator<Item = Frame<'_>> {
    thread.stack.lines().filter_map(Frame::java)
}

fn evidence(log: &TextLog, thread: &Thread) -> Evidence {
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
    let (log, dump) = run
        .logs
        .iter()
        .find_map(|log| Some((log, log.dumps.iter().rfind(|dump| !dump.deadlocked.is_empty())?)))?;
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
enum Doing {
    Computing,
    WaitingOnIo,
    Blocked,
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
    let mut samples = BTreeMap::<_, (u64, _)>::new();
    for (log, thread) in all().filter(|(_, thread)| !has_tasks || is_task(thread)) {
        let top = frames(thread).next().map_or("", |frame| frame.method);
        let doing = match thread.state.as_str() {
            "RUNNABLE" if !has_tasks && WAITS_FOR_WORK.iter().any(|word| top.contains(word)) => {
                continue;
            }
            "RUNNABLE" if WAITS_ON_IO.iter().any(|word| top.contains(word)) => Doing::WaitingOnIo,
            "RUNNABLE" => Doing::Computing,
            // Outside a task, a thread that waits is idle.
            _ if has_tasks => Doing::Blocked,
            _ => continue,
        };
        if let Some(frame) = frames(thread).find(Frame::is_users) {
            samples.entry((frame.method, doing)).or_insert((0, (log, thread, frame))).0 += 1;
        }
    }
    let total: u64 = samples.values().map(|(count, _)| count).sum();
    let ((method, doing), (count, (log, thread, frame))) =
        samples.into_iter().max_by_key(|(_, (count, _))| *count)?;
    let (cause, symptom, verb, step) = match doing {
        Doing::Computing => (
            Cause::SlowUdf,
            Symptom::Slow,
            "computing",
            "Make that code cheaper, or replace it with built-in functions.",
        ),
        Doing::WaitingOnIo => (
            Cause::SlowSource,
            Symptom::Slow,
            "waiting on the network",
            "Batch the calls, reuse connections, and give them a timeout.",
        ),
        Doing::Blocked => (
            Cause::StuckTask,
            Symptom::Stalled,
            "blocked or waiting",
            "See what it waits for, and give the wait a timeout.",
        ),
    };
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
