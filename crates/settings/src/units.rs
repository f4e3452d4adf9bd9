//! Sizes and times as Spark's settings spell them.

pub const KIB: i64 = 1 << 10;
pub const MIB: i64 = 1 << 20;
pub const GIB: i64 = 1 << 30;
/// In nanoseconds.
pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1000 * MILLISECOND;

pub fn parse_bytes(text: &str, bare_unit: i64) -> Option<i64> {
    parse(text, bare_unit, byte_unit)
}

pub fn parse_time(text: &str, bare_unit: i64) -> Option<i64> {
    parse(text, bare_unit, time_unit)
}

fn parse(text: &str, bare_unit: i64, unit: fn(&str) -> Option<i64>) -> Option<i64> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = if digits == text { bare_unit } else { unit(&text[digits.len()..])? };
    Some(digits.parse::<i64>().ok()?.saturating_mul(unit))
}

pub fn byte_unit(suffix: &str) -> Option<i64> {
    let power = "bkmgtp".find(suffix.chars().next()?)?;
    (["", "b", "i", "ib"][..if power == 0 { 1 } else { 4 }].contains(&&suffix[1..]))
        .then(|| 1 << (10 * power))
}

/// `Gi` and `GiB`, which only the newest releases take.
pub(crate) fn is_iec(text: &str) -> bool {
    text.contains(['i', 'I'])
}

pub(crate) fn time_unit(suffix: &str) -> Option<i64> {
    Some(match suffix {
        "us" => 1000,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" | "min" => 60 * SECOND,
        "h" => 3600 * SECOND,
        "d" => 24 * 3600 * SECOND,
        _ => return None,
    })
}

/// Memory as people ask for it: in steps of 256 MiB, and of 1 GiB from 4 GiB on.
pub fn round_up_memory(bytes: i64) -> i64 {
    let step = if bytes > 4 * GIB { GIB } else { 256 * MIB };
    (bytes.saturating_add(step - 1) / step).max(1) * step
}

/// The largest unit that spells `bytes` exactly, such as `1536m`.
pub fn spell_bytes(bytes: i64) -> String {
    let units = [(GIB, "g"), (MIB, "m"), (KIB, "k")];
    let (unit, suffix) = units.into_iter().find(|(unit, _)| bytes % unit == 0).unwrap_or((1, "b"));
    format!("{}{suffix}", bytes / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_round_trip() {
        assert_eq!(parse_bytes("256MB", 1), Some(256 * MIB));
        assert_eq!(parse_bytes("512", MIB), Some(512 * MIB));
        assert_eq!(parse_bytes("1.5g", 1), None);
        assert_eq!(spell_bytes(1536 * MIB), "1536m");
    }
}
