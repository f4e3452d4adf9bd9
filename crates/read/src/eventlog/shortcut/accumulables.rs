//! A task's `Accumulables`, which are over half of a log's bytes, in Spark's own spelling.

use sparkwhy_model::SqlUpdate;

use super::scan::Scan;
use crate::eventlog::wire::sql_update;

const USUAL_UPDATES: usize = 32;

pub(super) fn scan(scan: &mut Scan<'_>, updates: &mut Vec<SqlUpdate>) -> Option<()> {
    // A local copy stays in registers.
    let mut cursor = *scan;
    entries(&mut cursor, updates)?;
    *scan = cursor;
    Some(())
}

#[inline(always)]
fn entries(scan: &mut Scan<'_>, updates: &mut Vec<SqlUpdate>) -> Option<()> {
    scan.literal(b"[")?;
    if scan.literal(b"]").is_some() {
        return Some(());
    }
    updates.reserve(USUAL_UPDATES);
    loop {
        scan.literal(br#"{"ID":"#)?;
        let id = scan.integer()?;
        scan.literal(br#","Name":""#)?;
        scan.rest_of_string()?;
        scan.literal(br#","Update":"#)?;
        updates.extend(value(scan)?.and_then(|text| sql_update(id, text)));
        if scan.literal(br#","Value":"#).is_some() {
            value(scan)?;
        }
        _ = scan.literal(br#","Internal":true"#).or_else(|| scan.literal(br#","Internal":false"#));
        _ = scan
            .literal(br#","Count Failed Values":true"#)
            .or_else(|| scan.literal(br#","Count Failed Values":false"#));
        _ = scan.literal(br#","Metadata":"sql""#);
        if scan.literal(b"},").is_none() {
            return scan.literal(b"}]");
        }
    }
}

/// A string, whose inside is returned, or an integer.
#[inline(always)]
fn value<'a>(scan: &mut Scan<'a>) -> Option<Option<&'a [u8]>> {
    match scan.literal(b"\"") {
        Some(()) => scan.rest_of_string().map(Some),
        None => scan.integer().map(|_| None),
    }
}
