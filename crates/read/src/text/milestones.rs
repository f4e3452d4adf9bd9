//! The informational lines that say whose log this is and how far the process got.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;
use sparkwhy_model::{Mark, Process, TextLog};

const FETCH_SIZES_KEPT: usize = 256;
const STAGES_KEPT: usize = 64;
const LISTINGS_KEPT: usize = 10_000;
const SHORTEST_LISTING_MS: i64 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phrase {
    /// The line may hold an error although it is not logged as one.
    Trouble,
    /// The commonest lines, at which the search can stop.
    Routine,
    DriverStart,
    ExecutorStart,
    ExecutorCommand,
    Name,
    Application,
    TaskStart,
    Fetch,
    TaskFinished,
    Listing,
    JobStart,
    JobFinished,
    ShutdownHook,
    Stopping,
    Stopped,
    FinalStatus,
}

/// With more than 32, the search is half as fast.
const PHRASES: &[(&str, Phrase)] = {
    use Phrase::*;
    &[
        ("Running task ", TaskStart),
        ("Getting ", Fetch),
        ("Finished task ", TaskFinished),
        ("It took ", Listing),
        ("Got job ", JobStart),
        (" finished: ", JobFinished),
        ("Running Spark version ", DriverStart),
        ("Starting executor ID ", ExecutorStart),
        ("Spark Executor Command:", ExecutorCommand),
        ("Submitted application", Name),
        ("with app ID ", Application),
        ("ApplicationAttemptId: ", Application),
        ("Application report for ", Application),
        ("Application-Id ", Application),
        ("Logging events to ", Application),
        ("Invoking stop() from shutdown hook", ShutdownHook),
        ("SparkContext is stopping", Stopping),
        ("Stopped Spark web UI", Stopping),
        ("Driver commanded a shutdown", Stopping),
        ("Successfully stopped SparkContext", Stopped),
        ("Final app status: ", FinalStatus),
        ("final status: ", FinalStatus),
        ("Final-State ", FinalStatus),
        ("Exception", Trouble),
        ("Error", Trouble),
        (" failed", Trouble),
        ("Lost ", Trouble),
        ("killed", Trouble),
        ("exited", Trouble),
        ("idle timeout", Trouble),
        ("iagnostics", Trouble),
    ]
};

/// The first phrase in a message, and the text after it.
#[inline]
pub(super) fn find(message: &str) -> Option<(Phrase, &str)> {
    let after_logger = || message.get(memchr::memchr(b':', message.as_bytes())? + 2..);
    opening(message).or_else(|| opening(after_logger()?)).or_else(|| search(message))
}

/// The lines that Spark logs for every task and block, which make up most of any large log.
#[inline]
fn opening(message: &str) -> Option<(Phrase, &str)> {
    use Phrase::*;
    let among = |openings: &[(&str, Phrase)]| {
        openings.iter().find_map(|(text, phrase)| Some((*phrase, message.strip_prefix(text)?)))
    };
    match message.as_bytes().first()? {
        b'A' => among(&[
            ("Added ", Routine),
            ("Adding task set", Routine),
            ("Asked to send map", Routine),
        ]),
        b'B' => among(&[("Block broadcast_", Routine)]),
        b'C' => among(&[
            ("Code generated in", Routine),
            ("Created broadcast", Routine),
            ("Changing ", Routine),
        ]),
        b'F' => among(&[
            ("Finished task ", TaskFinished),
            ("Found block ", Routine),
            ("File Output Committer", Routine),
        ]),
        b'G' => among(&[("Got assigned task", Routine), ("Getting ", Fetch)]),
        b'R' => among(&[
            ("Running task ", TaskStart),
            ("Reading ", Routine),
            ("Removed ", Routine),
            ("Registering ", Routine),
        ]),
        b'S' => among(&[
            ("Starting task ", Routine),
            ("Started ", Routine),
            ("Submitting ", Routine),
            ("Saved output", Routine),
        ]),
        b'T' => among(&[("Times: ", Routine)]),
        _ => None,
    }
}

fn search(message: &str) -> Option<(Phrase, &str)> {
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostFirst)
            .build(PHRASES.iter().map(|(text, _)| text))
            .expect("the phrases are few")
    });
    FINDER.find(message).map(|found| (PHRASES[found.pattern()].1, &message[found.end()..]))
}

/// The process that announces itself on this line.
pub(super) fn announced(phrase: Phrase, rest: &str) -> Option<Process> {
    match phrase {
        Phrase::DriverStart => Some(Process::Driver),
        Phrase::ExecutorStart if word(rest) == "driver" => Some(Process::Driver),
        Phrase::ExecutorStart => Some(Process::Executor(Some(word(rest).to_owned()))),
        Phrase::ExecutorCommand => Some(Process::Executor(
            rest.split_once("--executor-id").map(|(_, id)| word(id).to_owned()),
        )),
        _ => None,
    }
}

/// `stage` is that of the task that started last, to which a fetch is taken to belong.
pub(super) fn note(
    log: &mut TextLog,
    stage: &mut Option<u32>,
    phrase: Phrase,
    rest: &str,
    mark: impl FnOnce() -> Mark,
) {
    let milestones = &mut log.milestones;
    match phrase {
        Phrase::Trouble | Phrase::Routine => {}
        Phrase::TaskStart => {
            let mut words = rest.as_bytes().split(|byte| *byte == b' ');
            let digits = words
                .nth(3)
                .map(|word| word.iter().take(9).take_while(|byte| byte.is_ascii_digit()));
            *stage = digits.map(|digits| {
                digits.fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
            });
        }
        Phrase::Fetch => stage
            .zip(fetch_size(rest))
            .into_iter()
            .for_each(|(stage, bytes)| note_fetch(log, stage, bytes)),
        Phrase::TaskFinished => milestones.job_made_progress = true,
        Phrase::Listing => {
            let took =
                rest.split_once(" ms to list leaf files").and_then(|(ms, _)| ms.parse().ok());
            let is_kept =
                |ms: &i64| *ms >= SHORTEST_LISTING_MS && log.listings.len() < LISTINGS_KEPT;
            log.listings.extend(took.filter(is_kept).map(|ms| (ms, mark())));
        }
        Phrase::JobStart => {
            milestones.job_made_progress = false;
            milestones.last_job_started = Some(mark());
            milestones.last_job_name = rest
                .split_once('(')
                .and_then(|(_, name)| name.split_once(" at "))
                .map(|(action, _)| word(action).to_owned());
        }
        Phrase::JobFinished if rest.contains(", took ") => {
            milestones.last_job_succeeded = Some(mark())
        }
        Phrase::JobFinished => {}
        Phrase::DriverStart => {
            // A second context starts afresh.
            (milestones.stopping, milestones.stopped) = (None, None);
            milestones.started.get_or_insert_with(mark);
            log.spark_version = Some(word(rest).to_owned());
        }
        Phrase::ExecutorStart => _ = milestones.started.get_or_insert_with(mark),
        Phrase::Name if let Some(name) = rest.strip_prefix(": ") => {
            log.application_name = Some(name.trim().chars().take(200).collect())
        }
        Phrase::Name | Phrase::Application | Phrase::ExecutorCommand
            if log.application.is_none() =>
        {
            log.application = application_in(rest)
        }
        Phrase::Name | Phrase::Application | Phrase::ExecutorCommand => {}
        Phrase::ShutdownHook if milestones.stopping.is_none() => {
            milestones.shutdown_hook = Some(mark());
            milestones.stopping = milestones.shutdown_hook;
        }
        Phrase::ShutdownHook | Phrase::Stopping => _ = milestones.stopping.get_or_insert_with(mark),
        Phrase::Stopped => milestones.stopped = Some(mark()),
        Phrase::FinalStatus => {
            if let status @ ("SUCCEEDED" | "FAILED" | "KILLED") = word(rest) {
                milestones.final_status = Some((status == "SUCCEEDED", mark()));
            }
        }
    }
}

fn note_fetch(log: &mut TextLog, stage: u32, bytes: i64) {
    let sizes = log.fetch_sizes.entry(stage).or_default();
    if sizes.len() == FETCH_SIZES_KEPT {
        // The latest are those of the tasks that died.
        sizes.drain(..FETCH_SIZES_KEPT / 2);
    }
    sizes.push(bytes);
    if log.fetch_sizes.len() > STAGES_KEPT {
        log.fetch_sizes.pop_first();
    }
}

/// From `8 (3.5 KiB) non-empty blocks`.
fn fetch_size(rest: &str) -> Option<i64> {
    let mut words = rest.split(' ').skip(1);
    let (number, unit) = (words.next()?.strip_prefix('(')?, words.next()?);
    super::gc::bytes(number, unit.bytes().next()?)
}

fn word(text: &str) -> &str {
    let mut words = text.split([' ', '\t', '"', ',', ':']);
    words.find(|word| !word.is_empty() && word.len() < 80).unwrap_or_default()
}

/// The first application id, or that of the first container or attempt id.
pub(super) fn application_in(text: &str) -> Option<String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        let yarn = r"(?:application|appattempt|container(?:_e[0-9]+)?)_([0-9]{10,13}_[0-9]+)";
        Regex::new(&format!(
            "{yarn}|app-[0-9]{{14}}-[0-9]{{4,}}|local-[0-9]{{13}}|spark-[0-9a-f]{{32}}"
        ))
        .expect("tests compile the pattern")
    });
    let found = ID.captures(text)?;
    Some(
        found.get(1).map_or_else(
            || found[0].to_owned(),
            |number| format!("application_{}", number.as_str()),
        ),
    )
}

/// What a path says of the process, for files such as a GC log whose content does not.
pub(super) fn process_in_path(path: &str) -> Process {
    static EXECUTOR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(?:exec(?:utor)?s?[-_./]?|app-[0-9]{14}-[0-9]+/)([0-9]+)(?:[._-][a-z0-9._-]*|/[a-z0-9._-]+)?$").expect("tests compile the pattern")
    });
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    match EXECUTOR.captures(path) {
        _ if file.contains("driver") => Process::Driver,
        Some(found) => Process::Executor(Some(found[1].to_owned())),
        None if file.contains("executor") => Process::Executor(None),
        None => Process::Unknown,
    }
}
