//! GC logs: the unified format of JDK 9 and later, and the format before it, for every collector.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use sparkwhy_model::{Collection, GcLog};

use super::header;

const OLD_GENERATIONS: &[&str] = &["OldGen", "Tenured", "CMS", "Old"];
static REQUESTED: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let causes = [
        "System.gc",
        "(System)",
        "Metadata GC",
        "Heap Dump",
        "Heap Inspection",
        "Warmup",
        "CodeCache",
    ];
    AhoCorasick::new(causes).expect("the causes are few")
});

#[derive(Default)]
pub(super) struct GcParser {
    log: GcLog,
    /// In the old format, a collection whose lines may go on.
    open: Option<Collection>,
    /// In the unified format, the old generation's line precedes the collection's own.
    old: Option<(i64, i64)>,
    /// Where the last line's tags and message began. The JVM pads them to one width.
    columns: (usize, usize),
}

impl GcParser {
    /// Whether the line was part of a unified GC log.
    pub fn add_unified(&mut self, text: &str, line: u64) -> bool {
        let Some((decorations, tags, message)) = split_unified(text, &mut self.columns) else {
            return false;
        };
        // Most lines are phases and statistics under other tags.
        if !tags.starts_with("gc,")
            || ["gc,start", "gc,heap", "gc,init"].iter().any(|wanted| tags.starts_with(wanted))
        {
            self.unified(decorations, message, line);
        }
        true
    }

    /// Whether the line was part of a GC log of JDK 8 or earlier.
    pub fn add_legacy(&mut self, text: &str, line: u64) -> bool {
        if let Some((_, size)) = text
            .strip_prefix("CommandLine flags:")
            .and_then(|flags| flags.split_once("-XX:MaxHeapSize="))
        {
            self.log.max_heap = size.split(' ').next().and_then(|size| size.parse().ok());
            return true;
        }
        self.legacy(text, line)
    }

    fn unified(&mut self, decorations: &str, message: &str, line: u64) {
        let message = message
            .strip_prefix("GC(")
            .and_then(|rest| {
                rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(") ")
            })
            .unwrap_or(message);
        // Generational ZGC marks its lines with the generation.
        let message = message.get(1..).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(message);
        if let Some(size) =
            message.strip_prefix("Heap ").unwrap_or(message).strip_prefix("Max Capacity: ")
        {
            self.log.max_heap = leading_size(size).map(|(bytes, _)| bytes);
        }
        let is_cycle = ["Garbage Collection (", "Major Collection ("]
            .iter()
            .any(|name| message.starts_with(name));
        let is_pause = message.starts_with("Pause ") || message.starts_with("Allocation Stall");
        if !is_cycle && !is_pause {
            if message
                .split_once(':')
                .is_some_and(|(name, _)| OLD_GENERATIONS.iter().any(|old| name.ends_with(old)))
            {
                self.old = transitions(message).next().map(|(_, sizes)| sizes);
            }
            return;
        }
        let pause = message
            .rsplit(' ')
            .next()
            .and_then(|last| last.strip_suffix("ms"))
            .and_then(decimal)
            .filter(|_| is_pause);
        // The line of a finished pause is stamped with its end.
        let began = |stamped: i64| stamped.saturating_sub(pause.unwrap_or(0.0) as i64);
        let uptime = decorations
            .split(']')
            .find_map(|field| decimal(field.strip_suffix('s')?.strip_prefix('[')?));
        let mut collection = Collection {
            line,
            at: header::time_in(decorations).map(|time| began(time.millis)),
            uptime: uptime.map(|seconds| began((seconds * 1000.0) as i64)),
            pause: pause.unwrap_or(0.0) as i64,
            full: is_cycle || message.starts_with("Pause Full"),
            requested: REQUESTED.is_match(message),
            heap: transitions(message).next().map(|(_, sizes)| sizes),
            old: None,
        };
        if pause.is_none() && collection.heap.is_none() {
            self.log.unfinished = is_pause.then_some(collection);
        } else {
            (collection.old, self.log.unfinished) = (self.old.take(), None);
            self.log.record(collection);
        }
    }

    fn legacy(&mut self, text: &str, line: u64) -> bool {
        let start = memchr::memchr_iter(b'[', text.as_bytes()).find(|at| {
            let rest = &text[at + 1..];
            rest.starts_with("Full GC")
                || rest.strip_prefix("GC").is_some_and(|rest| {
                    ![" concurrent", " Worker", " ref-proc"]
                        .iter()
                        .any(|phase| rest.starts_with(phase))
                        && (rest.is_empty()
                            || rest.starts_with([' ', '-'])
                            || rest.starts_with(char::is_numeric))
                })
        });
        if let Some(start) =
            start.filter(|start| text[..*start].trim_end().ends_with(':') || *start == 0)
        {
            self.close();
            let stamps = text[..start].trim_end().trim_end_matches(':');
            self.open = Some(Collection {
                line,
                at: header::time_in(stamps).map(|time| time.millis),
                uptime: stamps
                    .rsplit(' ')
                    .next()
                    .and_then(decimal)
                    .map(|seconds| (seconds * 1000.0) as i64),
                pause: -1,
                requested: REQUESTED.is_match(text),
                ..Collection::default()
            });
        }
        let Some(open) = self.open.as_mut().filter(|open| {
            open.line == line
                || text.contains(" secs]")
                || text.contains(")->")
                || text.contains("K->")
        }) else {
            return false;
        };
        let failed = text.contains("concurrent mode failure")
            || text.contains("concurrent mode interrupted");
        if text.contains("concurrent") && open.line != line && !failed {
            return true;
        }
        open.full |= failed || text.contains("[Full GC");
        for (label, sizes) in transitions(text) {
            match label.strip_suffix(':') {
                None => open.heap = Some(sizes),
                Some(name) if name.ends_with("Heap") => open.heap = Some(sizes),
                Some(name)
                    if OLD_GENERATIONS.iter().any(|old| name.ends_with(old))
                        || name.ends_with("failure)") =>
                {
                    (open.old, open.full) = (Some(sizes), true)
                }
                Some(_) => {}
            }
        }
        // The outermost bracket closes last, and holds the whole pause.
        let seconds =
            text.rsplit(" secs]").skip(1).find_map(|before| decimal(before.rsplit_once(", ")?.1));
        open.pause = open.pause.max(seconds.map_or(-1, |seconds| (seconds * 1000.0) as i64));
        true
    }

    fn close(&mut self) {
        self.open
            .take()
            .filter(|open| open.pause >= 0)
            .into_iter()
            .for_each(|open| self.log.record(open));
    }

    pub fn finish(mut self) -> GcLog {
        self.log.unfinished = self.log.unfinished.or(self.open.filter(|open| open.pause < 0));
        self.close();
        self.log
    }
}

/// `[0.6s][info][gc,heap] GC(0) …` as its decorations, the last of those, and its message.
fn split_unified<'t>(
    text: &'t str,
    columns: &mut (usize, usize),
) -> Option<(&'t str, &'t str, &'t str)> {
    let bytes = text.as_bytes();
    let is_as_before = columns.0 > 1
        && bytes.get(columns.0 - 2..columns.0 + 2) == Some(b"][gc")
        && bytes.get(columns.1 - 1..=columns.1) == Some(b"] ");
    if !is_as_before {
        let end = memchr::memchr_iter(b']', bytes)
            .map(|at| at + 1)
            .find(|end| bytes.get(*end) != Some(&b'['))?;
        *columns = (memchr::memrchr(b'[', &bytes[..end])? + 1, end);
    }
    let (decorations, message) = (&text[..columns.1], text[columns.1..].trim_ascii_start());
    let tags = &decorations[columns.0..];
    (tags.starts_with("gc") || tags.starts_with("safepoint") || message.starts_with("GC("))
        .then_some((decorations, tags, message))
}

/// Each `before->after(capacity)`, with the text that precedes it.
fn transitions(text: &str) -> impl Iterator<Item = (&str, (i64, i64))> {
    memchr::memchr_iter(b'>', text.as_bytes()).filter_map(|head| {
        let arrow = text[..head].strip_suffix('-')?.len();
        let label = text[..arrow].rsplit_once(' ').map_or("", |(label, _)| label);
        let (after, rest) = leading_size(&text[arrow + 2..])?;
        let inside = rest.strip_prefix('(')?;
        // ZGC states a share of the heap in place of its size.
        let from_share =
            || Some((after as f64 * 100.0 / decimal(inside.split_once('%')?.0)?.max(0.5)) as i64);
        Some((label, (after, leading_size(inside).map(|(bytes, _)| bytes).or_else(from_share)?)))
    })
}

fn leading_size(text: &str) -> Option<(i64, &str)> {
    let unit = text.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',')?;
    Some((bytes(&text[..unit], text.as_bytes()[unit])?, &text[unit + 1..]))
}

pub(super) fn bytes(number: &str, unit: u8) -> Option<i64> {
    Some(
        (decimal(number)? * 1024f64.powi(b"BKMGT".iter().position(|known| *known == unit)? as i32))
            as i64,
    )
}

/// The JVM writes numbers in its locale, which may have a decimal comma.
fn decimal(text: &str) -> Option<f64> {
    text.starts_with(|c: char| c.is_ascii_digit())
        .then(|| text.parse().or_else(|_| text.replace(',', ".").parse()).ok())?
}
