//! Gathers lines into records, and keeps a bounded number of distinct ones.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;
use sparkwhy_model::{LogRecord, Mark, RecordKind};

/// Of grave records and of the others: this many first ones, and as many last ones.
const KEPT_AT_EACH_END: usize = 200;
/// A record keeps its head, and then only lines that name a cause with their first frames.
const HEAD_BYTES: usize = 24 << 10;
const RECORD_BYTES: usize = 48 << 10;
const FRAMES_PAST_HEAD: u32 = 24;
const LINE_BYTES: usize = 4 << 10;
/// After this many lines that are no part of a trace, what follows is other output.
const LONGEST_MESSAGE: u32 = 60;
/// Of each line that is not a frame, this much tells one record from another.
const KEY_BYTES: usize = 320;
const KEY_LINES: u32 = 3;

#[derive(Default)]
pub(super) struct Records {
    open: Option<Open>,
    /// The open record's text. Its allocation is reused.
    text: String,
    key: Vec<u8>,
    kept: HashMap<u64, LogRecord>,
    /// For minor and for grave records: how many were met, and the keys of the latest.
    shelves: [(usize, VecDeque<u64>); 2],
    pub dropped: u64,
    pub saw_trace: bool,
}

struct Open {
    kind: RecordKind,
    mark: Mark,
    lines: u32,
    has_frames: bool,
    frames_in_run: u32,
    prose_in_run: u32,
    /// Python has printed frames, and not yet their error.
    in_traceback: bool,
    /// A line from elsewhere came between, as the JVM's do in the middle of Python's output.
    interrupted: bool,
    /// The last line announces the trace that follows.
    expects_trace: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    JavaFrame,
    PythonFrame,
    Cause,
    Traceback,
    Uncaught,
    Prose,
}

fn shape_of(line: &str) -> Shape {
    let line = line.trim_start();
    match line.as_bytes().first() {
        Some(b'a')
            if line.starts_with("at ")
                && line.split([' ', '(']).nth(1).is_some_and(|method| method.contains('.')) =>
        {
            Shape::JavaFrame
        }
        Some(b'.') if line.starts_with("... ") => Shape::JavaFrame,
        Some(b'F')
            if line.starts_with("File ")
                && (line.contains(", line ") || line.contains(", in ")) =>
        {
            Shape::PythonFrame
        }
        Some(b'C') if line.starts_with("Caused by") => Shape::Cause,
        Some(b'E')
            if line.starts_with("Exception in thread ")
                || line.starts_with("Exception ignored ") =>
        {
            Shape::Uncaught
        }
        Some(b'T') if line.starts_with("Traceback (most recent") => Shape::Traceback,
        _ => Shape::Prose,
    }
}

impl Records {
    /// Starts a record with the message of a log line.
    pub fn open(&mut self, kind: RecordKind, mark: Mark, message: &str) {
        self.close();
        let flags = Open {
            kind,
            mark,
            lines: 0,
            has_frames: false,
            frames_in_run: 0,
            prose_in_run: 0,
            in_traceback: false,
            interrupted: false,
            expects_trace: false,
        };
        self.open = Some(flags);
        self.append(message, shape_of(message));
    }

    /// A log line that is not worth keeping has passed.
    #[inline]
    pub fn interrupt(&mut self) {
        self.open.iter_mut().for_each(|open| open.interrupted = true);
    }

    /// The way of most lines in a log full of errors: one more frame of a trace. Whether it was.
    #[inline]
    pub fn continue_frames(&mut self, frame: &str) -> bool {
        let fits = self.text.len() + frame.len() < HEAD_BYTES;
        let Some(open) = self.open.as_mut().filter(|open| {
            fits && open.frames_in_run > 0 && !open.in_traceback && !open.interrupted
        }) else {
            return false;
        };
        open.frames_in_run += 1;
        self.text.push_str(frame);
        self.text.push('\n');
        true
    }

    /// Adds a line with no header to the open record, or else starts one as `start` says.
    pub fn add(&mut self, line: &str, start: impl FnOnce(bool) -> Option<(RecordKind, Mark)>) {
        let shape = if line.starts_with("\tat ") { Shape::JavaFrame } else { shape_of(line) };
        let belongs = self.open.as_ref().is_some_and(|open| match shape {
            Shape::Uncaught => false,
            Shape::Traceback => {
                open.expects_trace
                    || open.lines == 1 && !open.interrupted && open.kind == RecordKind::Error
            }
            Shape::JavaFrame | Shape::Cause => !open.interrupted || open.has_frames,
            Shape::PythonFrame => !open.interrupted || open.in_traceback,
            Shape::Prose => {
                open.in_traceback
                    || !open.interrupted && open.prose_in_run < LONGEST_MESSAGE
                    || line.starts_with(": ")
            }
        });
        if belongs {
            self.append(line, shape);
        } else if let Some((kind, mark)) =
            start(matches!(shape, Shape::Uncaught | Shape::Traceback))
        {
            self.open(kind, mark, line);
        }
    }

    fn append(&mut self, line: &str, shape: Shape) {
        let Some(open) = &mut self.open else { return };
        let line = &line[..line.floor_char_boundary(LINE_BYTES)];
        let is_frame = matches!(shape, Shape::JavaFrame | Shape::PythonFrame);
        (open.lines, open.interrupted) = (open.lines.saturating_add(1), false);
        open.frames_in_run = if is_frame { open.frames_in_run.saturating_add(1) } else { 0 };
        open.prose_in_run =
            if shape == Shape::Prose { open.prose_in_run.saturating_add(1) } else { 0 };
        open.has_frames |= is_frame;
        let ending = line.trim_ascii_end();
        open.expects_trace = ending.ends_with("below.")
            || line.starts_with("Exception ignored ")
            || ending.strip_suffix(':').is_some_and(|rest| {
                ["occurred", "xception", "Error"].iter().any(|end| rest.ends_with(end))
            });
        open.in_traceback = match shape {
            Shape::Traceback | Shape::PythonFrame => true,
            Shape::Prose => {
                open.in_traceback && open.prose_in_run < 4 && line.starts_with([' ', '\t'])
            }
            _ => false,
        };
        if open.frames_in_run <= 1
            && (open.prose_in_run <= KEY_LINES || open.in_traceback)
            && self.key.len() < 8 * KEY_BYTES
        {
            extend_key(&mut self.key, line);
        }
        if self.text.len() >= RECORD_BYTES && shape == Shape::Cause {
            self.text.truncate(
                self.text[..self.text.floor_char_boundary(HEAD_BYTES)]
                    .rfind('\n')
                    .map_or(0, |end| end + 1),
            );
        }
        if self.text.len() < HEAD_BYTES
            || self.text.len() < RECORD_BYTES && open.frames_in_run <= FRAMES_PAST_HEAD
        {
            self.text.push_str(line);
            self.text.push('\n');
        }
    }

    pub fn close(&mut self) {
        let Some(Open { kind, mark, has_frames, .. }) = self.open.take() else { return };
        self.saw_trace |= has_frames;
        let mut hasher = foldhash::quality::FixedState::with_seed(kind as u64).build_hasher();
        hasher.write(&self.key);
        let key = hasher.finish();
        if let Some(known) = self.kept.get_mut(&key) {
            (known.last, known.count) = (mark, known.count + 1);
        } else {
            self.kept.insert(
                key,
                LogRecord {
                    kind,
                    text: self.text.trim_end().to_owned(),
                    first: mark,
                    last: mark,
                    count: 1,
                },
            );
            let (met, latest) =
                &mut self.shelves[usize::from(has_frames || kind >= RecordKind::Error)];
            *met += 1;
            latest.extend((*met > KEPT_AT_EACH_END).then_some(key));
            if latest.len() > KEPT_AT_EACH_END {
                latest.pop_front().map(|oldest| self.kept.remove(&oldest));
                self.dropped += u64::from(has_frames || kind >= RecordKind::Error);
            }
        }
        self.text.clear();
        self.key.clear();
    }

    pub fn finish(&mut self) -> Vec<LogRecord> {
        self.close();
        let mut records: Vec<_> = self.kept.drain().map(|(_, record)| record).collect();
        records.sort_by(|one, other| {
            (one.first.line, one.text.as_str()).cmp(&(other.first.line, other.text.as_str()))
        });
        records
    }
}

/// Repeats differ in their numbers, but a number that names an executor or an exit code matters.
fn extend_key(key: &mut Vec<u8>, line: &str) {
    let mut rest = &line.as_bytes()[..line.len().min(KEY_BYTES)];
    while let Some(digit) = rest.iter().position(u8::is_ascii_digit) {
        let (words, from_digit) = rest.split_at(digit);
        let length = from_digit.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        let matters = length <= 4
            && words.ends_with(b" ")
            && [
                &b"code "[..],
                b"code: ",
                b"status: ",
                b"Lost executor ",
                b"(executor ",
                b"Executors ",
            ]
            .iter()
            .any(|word| words.ends_with(word));
        key.extend_from_slice(&rest[..digit + if matters { length } else { 0 }]);
        rest = &from_digit[length..];
    }
    key.extend_from_slice(rest);
}
