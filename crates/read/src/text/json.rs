//! Lines of structured logs: Spark 4's, and those that container runtimes and shippers wrap.

use std::fmt::Write;

use serde_json::Value;
use sparkwhy_model::RecordKind;

use super::header;

pub(super) struct JsonLine {
    /// `None` when the JSON only wraps a line that has its own header.
    pub kind: Option<Option<RecordKind>>,
    pub time: String,
    /// The message, then any exception as Java would print it.
    pub text: String,
}

/// Spark's own layout starts `{"ts":"…","level":"INFO","msg":"…`. Such a line without escapes or
/// an exception, which is nearly every line, needs no parser: this gives its time and message.
pub(super) fn plain_info(line: &str) -> Option<(&str, &str)> {
    let (time, rest) = until_quote(line.strip_prefix(r#"{"ts":""#)?)?;
    let (message, _) = until_quote(rest.strip_prefix(r#"","level":"INFO","msg":""#)?)?;
    (!line.contains(r#""exception":"#)).then_some((time, message))
}

fn until_quote(text: &str) -> Option<(&str, &str)> {
    Some(text.split_at(memchr::memchr2(b'"', b'\\', text.as_bytes())?))
        .filter(|(_, rest)| rest.starts_with('"'))
}

pub(super) fn parse(line: &str) -> Option<JsonLine> {
    let value: Value = serde_json::from_str(line).ok()?;
    let mut text =
        first_text(&value, &["msg", "message", "log", "textPayload"])?.trim_end().to_owned();
    if let Some(trace) =
        first_text(&value, &["exception", "stack_trace", "stacktrace", "error.stack_trace"])
    {
        text.extend(["\n", trace]);
    }
    let mut thrown = Some(&value["exception"]).filter(|thrown| thrown.is_object());
    let mut lead = "";
    while let Some(exception) = thrown {
        let part = |keys| first_text(exception, keys).unwrap_or_default();
        _ = write!(
            text,
            "\n{lead}{}: {}",
            part(&["class", "exception_class"]),
            part(&["msg", "exception_message"])
        );
        for frame in exception["stacktrace"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|frame| frame["class"].is_string())
        {
            let part = |key| frame[key].as_str().unwrap_or_default();
            _ = write!(
                text,
                "\n\tat {}.{}({}:{})",
                part("class"),
                part("method"),
                part("file"),
                frame["line"]
            );
        }
        text.extend(
            exception["stacktrace"].as_str().into_iter().flat_map(|printed| ["\n", printed]),
        );
        (thrown, lead) =
            (Some(&exception["cause"]).filter(|cause| cause.is_object()), "Caused by: ");
    }
    Some(JsonLine {
        kind: first_text(&value, &["level", "severity", "log.level"])
            .and_then(|level| header::kind_of(level.to_ascii_uppercase().as_bytes())),
        time: first_text(&value, &["ts", "@timestamp", "timestamp", "time"])
            .unwrap_or_default()
            .to_owned(),
        text,
    })
}

fn first_text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| object[key].as_str())
}
