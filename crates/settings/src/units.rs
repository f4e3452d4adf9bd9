//! Sizes as Spark's settings spell them.

pub const KIB: i64 = 1 << 10;
pub const MIB: i64 = 1 << 20;
pub const GIB: i64 = 1 << 30;

pub fn parse_bytes(text: &str, bare_unit: i64) -> Option<i64> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &text[digits.len()..] {
        "" => bare_unit,
        "b" => 1,
        "k" | "kb" => KIB,
        "m" | "mb" => MIB,
        "g" | "gb" => GIB,
        "t" | "tb" => GIB << 10,
        "p" | "pb" => GIB << 20,
        _ => return None,
    };
    digits.parse::<i64>().ok()?.checked_mul(unit)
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
