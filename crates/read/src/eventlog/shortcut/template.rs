//! Task lines differ only in their numbers, executor and host. A template is one such line with
//! holes for those, and a line that matches it is decoded by filling them.
//!
//! A template knows no metric's name. It learns where each hole's value belongs by putting a
//! marker in every hole and seeing where the plain path puts the markers, so it works for every
//! Spark version and vendor that the plain path reads.

use std::io::Write;

use sparkwhy_model::Event;

use super::accumulables;
use super::scan::Scan;
use crate::eventlog::wire::TaskRecord;

const TEMPLATES_KEPT: usize = 32;
/// Above every default value of a field.
const FIRST_MARKER: i64 = 1000;
const LINE_START: &[u8] = br#"{"Event":"SparkListenerTask"#;

#[derive(Default)]
pub(in crate::eventlog) struct Templates {
    /// Most recently used first.
    known: Vec<Template>,
    attempts: usize,
    hits: usize,
}

struct Template {
    /// Each hole with the text before it.
    holes: Vec<(Box<[u8]>, Hole)>,
    ending: Box<[u8]>,
    /// All that the text between the holes decides.
    fixed: TaskRecord,
}

#[derive(Clone, Copy, PartialEq)]
enum Hole {
    /// With its place among the record's numbers, unless it is ignored.
    Integer(Option<usize>),
    Executor,
    Host,
    Accumulables,
}

impl Templates {
    /// The event of the first line, and the lines after it.
    pub fn decode<'a>(&mut self, lines: &'a [u8]) -> Option<(Event, &'a [u8])> {
        if !lines.starts_with(LINE_START) {
            return None;
        }
        let (index, decoded) = self
            .known
            .iter()
            .enumerate()
            .find_map(|(index, template)| Some((index, template.decode(lines)?)))?;
        // Starts and ends alternate, so the first two stay where they are.
        if index > 1 {
            self.known[..=index].rotate_right(1);
        }
        self.hits += 1;
        Some(decoded)
    }

    pub fn learn(&mut self, line: &[u8]) {
        // Where lines do not repeat, as when each lists its own blocks, learning does not pay.
        if line.starts_with(LINE_START) && self.attempts < TEMPLATES_KEPT + self.hits / 16 {
            self.attempts += 1;
            if let Some(template) = Template::learn(line) {
                self.known.insert(0, template);
                self.known.truncate(TEMPLATES_KEPT);
            }
        }
    }
}

impl Template {
    fn decode<'a>(&self, lines: &'a [u8]) -> Option<(Event, &'a [u8])> {
        if !lines.starts_with(&self.holes.first()?.0) {
            return None;
        }
        let (mut scan, mut record) = (Scan(lines), self.fixed.clone());
        for (before, hole) in &self.holes {
            scan.literal(before)?;
            match hole {
                Hole::Integer(Some(place)) => record.numbers[*place] = scan.integer()?,
                Hole::Integer(None) => _ = scan.integer()?,
                Hole::Executor => {
                    record.executor = str::from_utf8(scan.rest_of_string()?).ok()?.into()
                }
                Hole::Host => record.host = str::from_utf8(scan.rest_of_string()?).ok()?.into(),
                Hole::Accumulables => accumulables::scan(&mut scan, &mut record.sql_updates)?,
            }
        }
        scan.literal(&self.ending)?;
        scan.literal(b"\n").or_else(|| scan.literal(b"\r\n"))?;
        Some((record.into_event(), scan.0))
    }

    fn learn(line: &[u8]) -> Option<Self> {
        let (mut holes, ending) = cut_holes(line)?;
        let mut marked = Vec::new();
        for ((before, hole), marker) in holes.iter().zip(FIRST_MARKER..) {
            marked.extend_from_slice(before);
            match hole {
                Hole::Integer(_) => write!(marked, "{marker}"),
                Hole::Executor | Hole::Host => write!(marked, "{marker}\""),
                Hole::Accumulables => write!(marked, r#"[{{"ID":{marker},"Update":"0"}}]"#),
            }
            .ok()?;
        }
        marked.extend_from_slice(ending);
        let mut fixed = TaskRecord::of_start_or_success(&marked)?;
        for ((_, hole), marker) in holes.iter_mut().zip(FIRST_MARKER..) {
            let landed = match hole {
                Hole::Integer(place) => {
                    *place = fixed.numbers.iter().position(|number| *number == marker);
                    true
                }
                Hole::Executor => fixed.executor == marker.to_string(),
                Hole::Host => fixed.host == marker.to_string(),
                Hole::Accumulables => {
                    fixed.sql_updates.iter().map(|update| update.accumulator).eq([marker])
                }
            };
            landed.then_some(())?;
        }
        // Without a hole of their own, these would hold one line's values for every line.
        let has = |wanted| holes.iter().any(|(_, hole)| *hole == wanted);
        fixed.sql_updates.clear();
        [Hole::Executor, Hole::Host, Hole::Accumulables].into_iter().all(has).then(|| Self {
            holes,
            ending: ending.into(),
            fixed,
        })
    }
}

type Holes = Vec<(Box<[u8]>, Hole)>;

/// Declines a line with escapes or with numbers other than plain integers.
fn cut_holes(line: &[u8]) -> Option<(Holes, &[u8])> {
    let (mut scan, mut uncut, mut holes) = (Scan(line), line, Vec::new());
    while let Some(byte) = scan.0.first() {
        let hole = match byte {
            b'-' | b'0'..=b'9' => Hole::Integer(None),
            b'"' if scan.literal(br#""Executor ID":""#).is_some() => Hole::Executor,
            b'"' if scan.literal(br#""Host":""#).is_some() => Hole::Host,
            b'"' if scan.literal(br#""Accumulables":"#).is_some() => Hole::Accumulables,
            _ => {
                scan.0 = &scan.0[1..];
                if *byte == b'"' {
                    scan.rest_of_string()?;
                }
                continue;
            }
        };
        holes.push((uncut[..uncut.len() - scan.0.len()].into(), hole));
        match hole {
            Hole::Integer(_) => scan
                .integer()
                .filter(|_| matches!(scan.0.first(), Some(b',' | b'}' | b']')))
                .map(drop),
            Hole::Executor | Hole::Host => scan.rest_of_string().map(drop),
            Hole::Accumulables => accumulables::scan(&mut scan, &mut Vec::new()),
        }?;
        uncut = scan.0;
    }
    Some((holes, uncut))
}
