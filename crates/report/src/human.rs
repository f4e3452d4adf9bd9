//! Numbers as people read them.

use crate::Unit;

pub fn bytes(bytes: i64) -> String {
    let (mut value, mut units) =
        (bytes as f64, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].as_slice());
    while value.abs() >= 999.5 {
        (value, units) = (value / 1024.0, &units[1..]);
    }
    let decimals = usize::from(value.abs() < 9.95 && units[0] != "B");
    format!("{value:.decimals$} {}", units[0])
}

pub fn duration(ms: i64) -> String {
    let seconds = ms.saturating_add(500) / 1000;
    match ms {
        ..1000 => format!("{ms} ms"),
        1000..9950 => format!("{:.1}s", ms as f64 / 1000.0),
        _ if seconds < 60 => format!("{seconds}s"),
        _ if seconds < 3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

pub fn count(number: impl Into<i128>) -> String {
    let mut text = number.into().to_string();
    let first_digit = usize::from(text.starts_with('-'));
    for comma in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(comma, ',');
    }
    text
}

/// "1 task", "1,200 tasks".
pub fn counted(number: impl Into<i128>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub fn times(factor: f64) -> String {
    if factor < 9.95 {
        format!("{factor:.1}x")
    } else {
        format!("{}x", count(factor.round() as i64))
    }
}

pub fn quantity(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Bytes => bytes(value as i64),
        Unit::Ms => duration(value as i64),
        Unit::Ns => duration((value / 1e6) as i64),
        Unit::Count => count(value as i64),
        Unit::Ratio | Unit::Text => format!("{value:.2}"),
    }
}

/// As [`quantity`], with the digits that tell a small ratio from its limit.
pub fn measurement(value: f64, unit: Unit) -> String {
    if unit == Unit::Ratio && value < 1.0 { format!("{value:.3}") } else { quantity(value, unit) }
}

/// "+1.2s", "-300 ms".
/// Core-hours or GiB-hours.
pub fn hours(hours: f64) -> String {
    match hours {
        0.0 => "0".into(),
        ..1.0 => format!("{hours:.3}"),
        ..100.0 => format!("{hours:.1}"),
        _ => count(hours.round() as i64),
    }
}

pub fn signed_duration(ms: i64) -> String {
    format!("{}{}", if ms < 0 { "-" } else { "+" }, duration(ms.saturating_abs()))
}

/// "4, 9 and 2", cut short after `most`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut named: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    named.extend(
        Some(items.count())
            .filter(|more| *more > 0)
            .map(|more| format!("{} more", count(more as u64))),
    );
    match named.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => named.concat(),
    }
}

/// One line of at most `most` characters.
pub fn excerpt(text: &str, most: usize) -> String {
    let mut characters =
        text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well_at_every_boundary() {
        assert_eq!(
            [0, 999, 1000, 10 << 20, i64::MAX].map(bytes),
            ["0 B", "999 B", "1.0 KiB", "10 MiB", "8.0 EiB"]
        );
        assert_eq!(
            [999, 1000, 59_600, 842_000, 7_260_000].map(duration),
            ["999 ms", "1.0s", "1m 00s", "14m 02s", "2h 01m"]
        );
        assert_eq!(
            [0, 999, 1000, -123_456, 1_234_567].map(count),
            ["0", "999", "1,000", "-123,456", "1,234,567"]
        );
        assert_eq!(
            [list([4, 9, 2], 3), list([4, 9, 2], 1), list([4], 1)],
            ["4, 9 and 2", "4 and 2 more", "4"]
        );
        assert_eq!(excerpt(" a\n b cdef", 6), "a b c…");
    }
}
