//! The head of a log line: a time and a level, in whatever layout and behind whatever prefix.

use jiff::civil::Date;
use sparkwhy_model::{LogTime, RecordKind};

/// How far into a line its level can stand, behind a prefix, a time and a thread's name.
const LEVEL_WITHIN: usize = 160;
const LONGEST_LEVEL: usize = 8;
/// Where the time's first colon and the level stand: in Spark's layout, and after an ISO time.
const USUAL_LAYOUTS: [(usize, usize); 3] = [(11, 18), (13, 24), (13, 20)];

#[derive(Clone, Copy)]
pub(super) struct Header<'a> {
    /// `None` below INFO.
    pub kind: Option<RecordKind>,
    pub before: &'a str,
    pub after: &'a str,
}

pub(super) fn kind_of(level: &[u8]) -> Option<Option<RecordKind>> {
    match level {
        b"INFO" => Some(Some(RecordKind::Info)),
        b"WARN" | b"WARNING" => Some(Some(RecordKind::Warning)),
        b"ERROR" | b"FATAL" | b"SEVERE" | b"CRITICAL" => Some(Some(RecordKind::Error)),
        b"DEBUG" | b"TRACE" => Some(None),
        _ => None,
    }
}

impl<'a> Header<'a> {
    #[inline]
    pub fn of(line: &'a str) -> Option<Self> {
        let is_info_at = |&&(colon, level): &&(usize, usize)| {
            line.as_bytes().get(level - 1..level + 5) == Some(b" INFO ")
                && is_clock(line.as_bytes(), colon)
        };
        match USUAL_LAYOUTS.iter().find(is_info_at) {
            Some((_, level)) => Some(Self {
                kind: Some(RecordKind::Info),
                before: &line[..*level],
                after: &line[level + 4..],
            }),
            None => Self::search(line),
        }
    }

    fn search(line: &'a str) -> Option<Self> {
        let bytes = &line.as_bytes()[..line.len().min(LEVEL_WITHIN)];
        // Every level has one of these letters, and little else in a header does.
        let (start, end, kind) =
            memchr::memchr3_iter(b'F', b'R', b'U', bytes).find_map(|letter| {
                let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
                let start = letter
                    - bytes[..letter].iter().rev().take(LONGEST_LEVEL).take_while(in_word).count();
                let end = letter
                    + bytes[letter..].iter().take(LONGEST_LEVEL + 1).take_while(in_word).count();
                let kind = kind_of(&bytes[start..end])?;
                (start == 0 || bytes[start - 1] != b'.').then_some((start, end, kind))
            })?;
        let (before, after) = (&line[..start], &line[end..]);
        let is_header = match before.bytes().position(|byte| byte == b':') {
            Some(colon) if is_clock(bytes, colon) => true,
            // Before any time, "Name: …" is a message that happens to hold a level's word.
            Some(_) => before.split(": ").next().is_some_and(|head| {
                head.match_indices(':').any(|(colon, _)| is_clock(bytes, colon))
            }),
            // PostgreSQL and others start their messages with "ERROR: ".
            None => {
                (before.is_empty() || before.ends_with('[') || before.ends_with("] "))
                    && !(after.starts_with(": ") && kind == Some(RecordKind::Error))
            }
        };
        is_header.then_some(Self { kind, before, after })
    }

    /// Airflow, Azkaban and Livy put `LEVEL - ` before each line of a job's output.
    #[inline]
    pub fn wrapped(&self) -> Option<&'a str> {
        let rest = self.after.strip_prefix(" -")?;
        rest.strip_prefix(' ').or(rest.is_empty().then_some(rest))
    }

    /// Without the thread and the logger.
    pub fn message(&self) -> &'a str {
        let mut rest = self.after.trim_start_matches([']', ':', ' ', '|', '-']);
        if let Some((thread, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once("] "))
            && !thread.bytes().all(|byte| byte.is_ascii_uppercase() || matches!(byte, b'_' | b'.'))
        {
            rest = after.trim_start();
        }
        let (logger, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let is_error_class = logger.ends_with("Exception:") || logger.ends_with("Error:");
        let dashed = after.trim_start().strip_prefix("- ");
        dashed.or((logger.ends_with(':') && !is_error_class).then_some(after)).unwrap_or(rest)
    }
}

/// Whether the colon at `at` is the first of `HH:MM:SS`.
#[inline]
fn is_clock(bytes: &[u8], at: usize) -> bool {
    let digit = |byte: &u8| byte.is_ascii_digit();
    at >= 2
        && matches!(bytes.get(at - 2..at + 6), Some([a, b, _, c, d, b':', e, f]) if [a, b, c, d, e, f].into_iter().all(digit))
}

/// The last date and time in `text`, which is the innermost where wrappers add their own.
pub(super) fn time_in(text: &str) -> Option<LogTime> {
    let bytes = text.as_bytes();
    // An offset such as +05:30 can make the seconds look like hours.
    let colon = memchr::memrchr_iter(b':', bytes)
        .find(|at| is_clock(bytes, *at) && *at >= 11 && matches!(bytes[*at - 3], b' ' | b'T'))?;
    let number = |at: usize| i64::from(bytes[at] - b'0') * 10 + i64::from(bytes[at + 1] - b'0');
    let seconds = number(colon - 2) * 3600 + number(colon + 1) * 60 + number(colon + 4);
    let rest = &text[colon + 6..];
    let fraction = rest.strip_prefix(['.', ',']).unwrap_or("");
    let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
    let millis = fraction
        .bytes()
        .take(digits)
        .chain([b'0'; 3])
        .take(3)
        .fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
    let offset = zone_offset(if digits > 0 { &fraction[digits..] } else { rest });
    let midnight =
        date_ending(&text[..colon - 3])?.duration_since(Date::constant(1970, 1, 1)).as_secs();
    Some(LogTime {
        millis: (midnight + seconds - offset.unwrap_or(0)) * 1000 + millis,
        zoned: offset.is_some(),
    })
}

/// `2027-01-02`, `2027/01/02`, or Spark's `27/01/02`.
fn date_ending(text: &str) -> Option<Date> {
    let mut numbers = text.rsplit(|c: char| !c.is_ascii_digit());
    let (day, month, year) = (numbers.next()?, numbers.next()?, numbers.next()?);
    let century = if year.len() == 2 { 2000 } else { 0 };
    Date::new(
        year.parse::<i16>().ok()?.checked_add(century)?,
        month.parse().ok()?,
        day.parse().ok()?,
    )
    .ok()
}

fn zone_offset(text: &str) -> Option<i64> {
    let sign = match text.bytes().next()? {
        b'Z' => return Some(0),
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let minutes = text.get(3..)?.trim_start_matches(':').get(..2)?;
    Some(
        sign * (i64::from(text.get(1..3)?.parse::<u8>().ok()?) * 3600
            + i64::from(minutes.parse::<u8>().ok()?) * 60),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_layouts_give_one_time_and_message() {
        for (line, zoned) in [
            ("27/01/02 16:48:40 WARN TaskSetManager: Lost task 1.0", false),
            ("2027-01-02 16:48:40 WARN  TaskSetManager:66 - Lost task 1.0", false),
            (
                "2027-01-02T16:48:40,000 WARN  [task-result-getter-0] org.apache.spark.TaskSetManager - Lost task 1.0",
                false,
            ),
            (
                "2027-01-02 16:48:40.000 [main] WARN org.apache.spark.TaskSetManager: Lost task 1.0",
                false,
            ),
            ("2027-01-02T22:18:40.000+05:30 [WARN] TaskSetManager: Lost task 1.0", true),
            (
                "2027-01-03T01:00:00.123456789Z 27/01/02 16:48:40 WARN TaskSetManager: Lost task 1.0",
                false,
            ),
        ] {
            let header = Header::of(line).unwrap();
            assert_eq!(
                (header.kind, header.message()),
                (Some(RecordKind::Warning), "Lost task 1.0"),
                "{line}"
            );
            assert_eq!(
                time_in(header.before),
                Some(LogTime { millis: 1_798_908_520_000, zoned }),
                "{line}"
            );
        }
    }

    #[test]
    fn a_levels_word_in_a_message_is_no_header() {
        for line in [
            "org.postgresql.util.PSQLException: ERROR: no such table",
            "ERROR: no such table",
            "[INTERNAL_ERROR] oops",
            "log level is WARN now",
        ] {
            assert!(Header::of(line).is_none(), "{line}");
        }
    }
}
