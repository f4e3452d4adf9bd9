//! Sends each line to whichever reader it is for, and starts a new log where the process changes.

use sparkwhy_model::{Mark, Process, RecordKind, TextLog};

use super::dump::Dumps;
use super::gc::GcParser;
use super::header::{self, Header};
use super::milestones::{self, Phrase};
use super::pod::Pod;
use super::python_stacks::PythonStacks;
use super::records::Records;
use super::{Watchlist, histogram, json, tidy};
use crate::mask;

/// Past this, later processes of one file share a log.
const MOST_PROCESSES: usize = 20_000;
/// A line inside JSON inside a wrapper, and so on.
const DEEPEST_WRAPPING: u8 = 4;

pub(super) struct Scanner<'a> {
    path: &'a str,
    watchlist: &'a Watchlist,
    finished: Vec<TextLog>,
    section: Section,
    line: u64,
    /// The text before the level on the latest line that had one. It is parsed only on demand.
    stamp: String,
    /// The level of the line just before, when that had a header and was not kept.
    passed_over: Option<Option<RecordKind>>,
    /// Inside one of YARN's launch scripts and listings, which hold the environment and no errors.
    skipping: bool,
}

#[derive(Default)]
struct Section {
    log: TextLog,
    /// Whether the content, rather than the file's name, said whose log it is.
    announced: bool,
    container: String,
    stage: Option<u32>,
    records: Records,
    gc: GcParser,
    dumps: Dumps,
    python_stacks: PythonStacks,
    pod: Option<Pod>,
}

impl<'a> Scanner<'a> {
    pub fn new(path: &'a str, watchlist: &'a Watchlist) -> Self {
        let mut scanner = Self {
            path,
            watchlist,
            finished: Vec::new(),
            section: Section::default(),
            line: 0,
            stamp: String::new(),
            passed_over: None,
            skipping: false,
        };
        scanner.section.log.process = milestones::process_in_path(path);
        scanner
    }

    pub fn lines(&self) -> u64 {
        self.line
    }

    pub fn scan(&mut self, chunk: &str) {
        let is_raw_terminal = memchr::memchr2(b'\x1b', b'\r', chunk.as_bytes()).is_some();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk.as_bytes())
            .chain((!chunk.ends_with('\n')).then_some(chunk.len()))
        {
            let line = &chunk[start..end];
            (start, self.line) = (end + 1, self.line + 1);
            if is_raw_terminal {
                // A progress bar redraws itself after a carriage return.
                tidy::uncoloured(line).split('\r').for_each(|piece| self.take(piece, 0));
            } else {
                self.take(line, 0);
            }
        }
    }

    fn take(&mut self, line: &str, depth: u8) {
        if line.is_empty() {
            return;
        }
        if self.section.dumps.is_in_thread() && line.starts_with(['\t', ' ']) && !self.skipping {
            self.section.dumps.add(line, self.line);
            return;
        }
        if line.starts_with("\tat ") {
            if !self.section.records.continue_frames(line) {
                self.take_bare(line, depth);
            }
            return;
        }
        if line.starts_with('[') && self.section.gc.add_unified(line, self.line) {
            return;
        }
        let may_nest = depth < DEEPEST_WRAPPING;
        if may_nest && line.starts_with('{') && self.take_json(line, depth) {
            return;
        }
        let header = Header::of(line);
        if may_nest
            && let Some(lines) = tidy::unfolded(line, header.map_or(line, |header| header.after))
        {
            return tidy::uncoloured(&lines).lines().for_each(|line| self.take(line, depth + 2));
        }
        match header {
            Some(header) => self.take_headed(header, depth),
            None => self.take_bare(line, depth),
        }
    }

    fn take_json(&mut self, line: &str, depth: u8) -> bool {
        if let Some((time, message)) = json::plain_info(line) {
            self.restamp(time);
            self.take_message(Some(RecordKind::Info), message, || message);
            return true;
        }
        let Some(json::JsonLine { kind, time, text }) = json::parse(line) else { return false };
        self.restamp(&time);
        let mut lines = text.lines();
        if let Some(kind) = kind {
            let message = lines.next().unwrap_or_default();
            self.take_message(kind, message, || message);
        }
        lines.for_each(|line| self.take(line, depth + 1));
        true
    }

    fn take_headed(&mut self, header: Header, depth: u8) {
        match header.wrapped() {
            // The wrapper's own errors count as they are; its other lines relay the job's.
            Some(inner) if header.kind != Some(RecordKind::Error) && depth < DEEPEST_WRAPPING => {
                self.section.log.recognised = true;
                self.take(inner, depth + 1);
            }
            _ => {
                self.restamp(header.before);
                self.take_message(header.kind, header.after, || header.message());
            }
        }
    }

    #[inline]
    fn restamp(&mut self, stamp: &str) {
        if stamp.len() > 8 {
            stamp.clone_into(&mut self.stamp);
            self.section.log.recognised = true;
        }
    }

    fn mark(line: u64, stamp: &str) -> Mark {
        Mark { line, at: header::time_in(stamp) }
    }

    /// `searched` holds the message, which is costlier to cut out exactly.
    #[inline]
    fn take_message<'m>(
        &mut self,
        kind: Option<RecordKind>,
        searched: &str,
        message: impl FnOnce() -> &'m str,
    ) {
        self.end_pod();
        self.section.dumps.end_thread();
        let phrase = kind.and_then(|_| self.note_milestone(searched));
        let watched = || self.watchlist.0.as_ref().is_some_and(|words| words.is_match(searched));
        match kind.filter(|kind| {
            *kind > RecordKind::Info
                || matches!(phrase, Some(Phrase::Trouble | Phrase::FinalStatus))
                || watched()
        }) {
            Some(kind) => {
                self.passed_over = None;
                self.section.records.open(kind, Self::mark(self.line, &self.stamp), message());
            }
            None => {
                self.passed_over = Some(kind);
                // What follows a debug line must not resume an earlier record.
                if kind.is_none() {
                    self.section.records.close()
                } else {
                    self.section.records.interrupt()
                }
            }
        }
    }

    #[inline]
    fn note_milestone(&mut self, text: &str) -> Option<Phrase> {
        let (phrase, rest) = milestones::find(text)?;
        // Spark 4's executors state their version too, before their first task.
        let is_new_executor = || {
            self.section.announced
                && self.section.stage.is_none()
                && self.section.log.process != Process::Driver
        };
        if let Some(process) = milestones::announced(phrase, rest)
            .filter(|process| *process != Process::Driver || !is_new_executor())
        {
            if self.section.announced && self.section.log.process != process {
                self.next_section();
            }
            (self.section.log.process, self.section.announced) = (process, true);
            self.section.log.recognised = true;
        }
        if phrase == Phrase::TaskStart {
            self.section.python_stacks.note_task(rest);
        }
        let Section { log, stage, .. } = &mut self.section;
        milestones::note(log, stage, phrase, rest, || Self::mark(self.line, &self.stamp));
        Some(phrase)
    }

    fn take_bare(&mut self, line: &str, depth: u8) {
        let number = self.line;
        let is_frame = line.starts_with("\tat ");
        if !is_frame
            && (self.section.gc.add_legacy(line, number)
                || histogram::add(&mut self.section.log.histogram, line, number))
        {
            return;
        }
        // All that a JVM which never collected writes to its GC log.
        self.section.log.recognised |= line.starts_with("  eden space ");
        let cleaned =
            if is_frame || !line.contains('[') { line.into() } else { tidy::uncoloured(line) };
        let text = tidy::unprefixed(&cleaned);
        if text.len() < line.len() && depth < DEEPEST_WRAPPING {
            return self.take(text, depth + 1);
        }
        if !is_frame && self.take_divider(text)
            || self.skipping
            || text.trim().is_empty()
            || self.section.dumps.add(text, number)
            || self.section.python_stacks.add(text, number)
        {
            return;
        }
        if let Some(pod) = &mut self.section.pod {
            return pod.add(text, number, &mut self.section.log);
        }
        if !is_frame {
            self.note_milestone(text);
        }
        let (passed_over, stamp) = (self.passed_over, &self.stamp);
        let mut opened = false;
        self.section.records.add(text, |uncaught| {
            // A trace under an informational line is that line's, and one under a debug line is noise.
            let kind = if uncaught {
                Some(RecordKind::Bare)
            } else {
                passed_over.unwrap_or(Some(RecordKind::Bare))
            };
            opened = kind.is_some();
            Some((kind?, Self::mark(number, stamp)))
        });
        self.passed_over = passed_over.filter(|_| !opened);
    }

    /// The lines with which `yarn logs` and `kubectl describe` set off one process or file from the next.
    fn take_divider(&mut self, text: &str) -> bool {
        if let Some(container) =
            text.strip_prefix("Container: container_").and_then(|rest| rest.split(' ').next())
        {
            if self.section.container != container {
                self.start_container(container);
            }
        } else if let Some(file) = text.strip_prefix("LogType:") {
            self.skipping = ["launch_container", "directory.info", "container-localizer"]
                .iter()
                .any(|name| file.trim().starts_with(name));
        } else if let Some(pod) = Pod::starting_at(text, self.line) {
            self.next_section();
            self.section.pod = Some(pod);
        } else if ![
            "End of LogType",
            "LogContents:",
            "Log Contents:",
            "LogLength:",
            "Log Upload Time:",
            "LogLastModifiedTime:",
            "LogAggregationType:",
        ]
        .iter()
        .any(|label| text.starts_with(label))
        {
            return false;
        }
        self.section.records.close();
        self.passed_over = None;
        true
    }

    fn start_container(&mut self, container: &str) {
        self.next_section();
        let Section { log, container: current, .. } = &mut self.section;
        let mut numbers = container.rsplit('_').map(|number| number.parse::<u32>().ok());
        // YARN starts the application master first, and in cluster mode the driver runs in it.
        log.process =
            if numbers.next() == Some(Some(1)) { Process::Driver } else { Process::Executor(None) };
        log.attempt = numbers.next().flatten().map(|attempt| attempt.to_string());
        log.application = milestones::application_in(&format!("container_{container}"));
        log.recognised = true;
        container.clone_into(current);
    }

    #[inline]
    fn end_pod(&mut self) {
        if self.section.pod.is_some()
            && let Some(pod) = self.section.pod.take()
        {
            self.section.log.records.extend(pod.finish());
        }
    }

    fn next_section(&mut self) {
        if self.finished.len() < MOST_PROCESSES {
            self.finish_section();
        }
    }

    fn finish_section(&mut self) {
        self.end_pod();
        let Section { mut log, mut records, gc, dumps, python_stacks, .. } =
            std::mem::take(&mut self.section);
        log.records.extend(records.finish());
        (log.gc, log.dumps, log.dropped_records) = (gc.finish(), dumps.finish(), records.dropped);
        log.python_stacks = python_stacks.finish();
        log.milestones.end = Self::mark(self.line, &std::mem::take(&mut self.stamp));
        log.recognised |= records.saw_trace
            || log.gc != Default::default()
            || !log.dumps.is_empty()
            || !log.python_stacks.is_empty()
            || log.histogram.is_some();
        log.application = log.application.or_else(|| milestones::application_in(self.path));
        log.source = source_name(self.path).to_owned();
        log.edit_texts(|text| mask::mask_forms(text, &mut |_| {}));
        if log.recognised || !log.records.is_empty() {
            self.finished.push(log);
        }
    }

    pub fn finish(mut self) -> Vec<TextLog> {
        self.finish_section();
        self.finished
    }
}

/// The file's name, with its folder's where every executor's file has the same name.
fn source_name(path: &str) -> &str {
    let mut slashes = path.rmatch_indices(['/', '\\']).map(|(at, _)| at + 1);
    let name = &path[slashes.next().unwrap_or(0)..];
    if ["stderr", "stdout", "gc.log"].iter().any(|usual| name.starts_with(usual)) {
        &path[slashes.next().unwrap_or(0)..]
    } else {
        name
    }
}
