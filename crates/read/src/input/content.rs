//! Tells from its first bytes what a decompressed file is.

use std::io;

use serde::Deserialize;

use crate::codec::{self, Reader};

const HEAD_BYTES: usize = 64 << 10;
const STRAY_ZEROS: usize = 4;

pub(super) enum Content {
    EventLog {
        rollover: Option<Rollover>,
    },
    Text,
    Zip,
    Tar,
    /// With the reason why.
    NoLog(&'static str),
    /// A log, perhaps, in a form that the user has to undo.
    Unusable(&'static str),
}

/// The place of a file in a Databricks folder, from its first line.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Rollover {
    #[serde(rename = "SparkContext Id")]
    pub context: i64,
    #[serde(rename = "Rollover Number")]
    pub number: u64,
}

pub(super) fn recognise(reader: Reader<'_>) -> io::Result<(Content, Reader<'_>)> {
    let (head, mut reader) = codec::peek(reader, HEAD_BYTES);
    if head.is_empty() {
        // Tells an empty file from one whose first block cannot be decompressed.
        io::copy(&mut reader, &mut io::sink())?;
    }
    Ok((classify(&head), reader))
}

fn classify(head: &[u8]) -> Content {
    match head {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => return Content::Zip,
        _ if head.get(257..262) == Some(b"ustar") => return Content::Tar,
        [b'B', b'Z', b'h', ..]
        | [0xFD, b'7', b'z', b'X', b'Z', ..]
        | [b'7', b'z', 0xBC, ..]
        | [0x04, 0x22, 0x4D, 0x18, ..] => {
            return Content::Unusable(
                "has a compression that Spark does not write (bzip2, xz, 7z or lz4 frames); unpack it first",
            );
        }
        _ => {}
    }
    let (text, ..) = encoding_rs::UTF_8.decode(head);
    match text
        .lines()
        .map(str::trim_start)
        .find(|line| line.starts_with('{') && names_spark_event(line))
    {
        Some(first) => Content::EventLog { rollover: serde_json::from_str(first).ok() },
        None if text.trim().is_empty() => Content::NoLog("is empty"),
        None if names_spark_event(&text) => Content::Unusable(
            "holds Spark events, but not one to a line; `jq -c .` restores that (`jq -c '.[]'` for an array)",
        ),
        // Rotating a log in place pads it with zeros. Binary files have them throughout.
        None if text
            .trim_matches('\0')
            .split('\0')
            .filter(|between| !between.is_empty())
            .count()
            > STRAY_ZEROS =>
        {
            Content::NoLog("is not a log")
        }
        None => Content::Text,
    }
}

fn names_spark_event(text: &str) -> bool {
    text.split("\"Event\"").skip(1).any(|after| {
        let name = after.trim_start_matches([' ', '\t', ':']);
        ["\"SparkListener", "\"org.apache.spark.", "\"DBCEventLogging"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
    })
}
