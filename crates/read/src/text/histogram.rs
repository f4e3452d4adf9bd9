//! `jmap -histo` and `jcmd GC.class_histogram`.

use sparkwhy_model::{HeapClass, HeapHistogram};

const CLASSES_KEPT: usize = 40;

/// Whether the line was a row, such as `   1:   81234   9748080  [B (java.base@17)`.
pub(super) fn add(histogram: &mut Option<HeapHistogram>, text: &str, line: u64) -> bool {
    if !text.trim_ascii_start().starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let mut words = text.split_ascii_whitespace();
    let mut row = || {
        let rank: u32 = words.next()?.strip_suffix(':')?.parse().ok()?;
        Some((
            rank,
            HeapClass {
                line,
                instances: words.next()?.parse().ok()?,
                bytes: words.next()?.parse().ok()?,
                name: words.next()?.to_owned(),
            },
        ))
    };
    let Some((rank, class)) = row() else { return false };
    if rank == 1 {
        // Of several, the last is nearest to the trouble.
        *histogram = None;
    }
    let histogram = histogram.get_or_insert_default();
    histogram.total_bytes = histogram.total_bytes.saturating_add(class.bytes);
    histogram.classes.extend((histogram.classes.len() < CLASSES_KEPT).then_some(class));
    true
}
