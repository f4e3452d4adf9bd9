//! A job's start repeats the RDDs of every stage before it, and none of them is read from there.

use memchr::memmem::Finder;

const OPENING: &[u8] = br#","RDD Info":[{"#;
const CLOSING: &[u8] = b"}]";

/// The line without those lists. One that is not in Spark's own spelling stays.
pub(in crate::eventlog) fn without_rdds(line: &[u8]) -> Option<Vec<u8>> {
    if !line.starts_with(br#"{"Event":"SparkListenerJobStart","#) {
        return None;
    }
    let [opening, closing, stage_field] = [OPENING, CLOSING, br#""Stage "#].map(Finder::new);
    let (mut kept, mut rest) = (Vec::new(), line);
    while let Some(start) = opening.find(rest) {
        let end = start + closing.find(&rest[start..])? + CLOSING.len();
        // A quote inside a string is escaped, so the key proves that the bracket ended a list.
        let is_whole_list = rest[end..].starts_with(br#","Parent IDs":"#)
            && stage_field.find(&rest[start..end]).is_none();
        kept.extend_from_slice(&rest[..if is_whole_list { start } else { end }]);
        rest = &rest[end..];
    }
    kept.extend_from_slice(rest);
    Some(kept)
}
