//! GC logs: the unified format of JDK 9 and later, and the format before it, for every collector.

use sparkwhy_model::{Collection, GcLog};

use super::header;

const OLD_GENERATIONS: &[&str] = &["OldGen", "Tenured", "CMS", "Old"];
const REQUESTED: &[&str] = &[
    "System.gc",
    "(System)",
    "Metadata GC",
    "Heap Dump",
    "Heap Inspection",
    "Warmup",
    "CodeCache",
];

#[derive(Default)]
pub(super) struct GcParser {
    log: GcLog,
    /// In the old format, a collection whose lines may go on.
    open: Option<Collection>,
    /// In the unified format, the old generation's line precedes the collection's own.
    old: Option<(i64, i64)>,
}

impl GcParser {
    /// Whether the line was part of a unified GC log.
    pub fn add_unified(&mut self, text: &str, line: u64) -> bool {
        let Some((decorations, tags, message)) = split_unified(text) else { return false };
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
            .and_then(|rest| rest.split_once(") "))
            .map_or(message, |(_, message)| message);
        // Generational ZGC marks its lines with the generation.
        let message = message.get(1..).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(message);
        if let Some(size) = message.trim_start_matches("Heap ").strip_prefix("Max Capacity: ") {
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
        let uptime =
            decorations.split(['[', ']']).find_map(|field| decimal(field.strip_suffix('s')?));
        let mut collection = Collection {
            line,
            at: header::time_in(decorations).map(|time| began(time.millis)),
            uptime: uptime.map(|seconds| began((seconds * 1000.0) as i64)),
            pause: pause.unwrap_or(0.0) as i64,
            full: is_cycle || message.starts_with("Pause Full"),
            requested: REQUESTED.iter().any(|cause| message.contains(cause)),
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
                requested: REQUESTED.iter().any(|cause| text.contains(cause)),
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
fn split_unified(text: &str) -> Option<(&str, &str, &str)> {
    let end = memchr::memchr_iter(b']', text.as_bytes())
        .map(|at| at + 1)
        .find(|end| text.as_bytes().get(*end) != Some(&b'['))?;
    let (decorations, message) = (&text[..end], text[end..].trim_ascii_start());
    let tags = &decorations[memchr::memrchr(b'[', decorations.as_bytes())? + 1..];
    (tags.starts_with("gc") || tags.starts_with("safepoint") || message.starts_with("GC("))
        .then_some((decorations, tags, message))
}

/// Each `before->after(capacity)`, with the text that precedes it.
fn transitions(text: &str) -> impl Iterator<Item = (&str, (i64, i64))> {
    memchr::memmem::find_iter(text.as_bytes(), "->").filter_map(|arrow| {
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
