//! Each table's columns, which are the fields of its row type.

use deltalake_core::{DataType, StructField};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;
use sparkwhy_report::{
    ExecutorRecord, FindingRecord, RunSummary, RunTexts, SkippedSource, StageRecord,
};

use crate::table::{EXECUTORS, FINDINGS, RUNS, SKIPPED, STAGES};

pub(crate) const TEXTS: [&str; 4] = ["report", "detail", "profile", "hosts"];
pub(crate) const PARTITIONS: [&str; 2] = ["start_date", "start_hour"];

/// Two sets of columns side by side, in the partition of a moment.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Row<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
    /// In UTC.
    #[schemars(with = "String", extend("format" = "date"))]
    start_date: Date,
    start_hour: i8,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Key<'a> {
    application_id: &'a str,
    attempt: &'a str,
    revision: i64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Nothing {}

impl<A, B> Row<A, B> {
    pub fn partition(&self) -> (Date, i8) {
        (self.start_date, self.start_hour)
    }

    pub fn new(at: Timestamp, first: A, second: B) -> Self {
        let at = Offset::UTC.to_datetime(at);
        Self { first, second, start_date: at.date(), start_hour: at.hour() }
    }
}

impl<'a, B> Row<Key<'a>, B> {
    pub fn of_run(run: &'a RunSummary, own: B) -> Self {
        let key = Key {
            application_id: &run.application_id,
            attempt: &run.attempt,
            revision: run.revision,
        };
        Self::new(run.started_at, key, own)
    }
}

pub(crate) fn of_table(name: &str) -> Vec<StructField> {
    match name {
        RUNS => of::<Row<RunSummary, RunTexts>>(),
        STAGES => of::<Row<Key, StageRecord>>(),
        EXECUTORS => of::<Row<Key, ExecutorRecord>>(),
        FINDINGS => of::<Row<Key, FindingRecord>>(),
        _ => of::<Row<SkippedSource, Nothing>>(),
    }
}

pub(crate) fn of<T: JsonSchema>() -> Vec<StructField> {
    let settings =
        SchemaSettings::default().for_serialize().with(|own| own.inline_subschemas = true);
    let schema = Value::from(settings.into_generator().into_root_schema_for::<T>());
    let column = |(name, schema): (&String, &Value)| {
        let is = |kind: &str| {
            schema["type"] == kind
                || schema["type"].as_array().is_some_and(|kinds| kinds.contains(&kind.into()))
        };
        let kind = match schema["format"].as_str() {
            Some("date-time") => DataType::TIMESTAMP,
            Some("date") => DataType::DATE,
            Some("int8") => DataType::INTEGER,
            _ if is("integer") => DataType::LONG,
            _ if is("number") => DataType::DOUBLE,
            _ if is("boolean") => DataType::BOOLEAN,
            _ => DataType::STRING,
        };
        let comment =
            schema["description"].as_str().map(|text| ("comment", text.replace('\n', " ")));
        StructField::new(name, kind, is("null")).with_metadata(comment)
    };
    schema["properties"].as_object().into_iter().flatten().map(column).collect()
}

/// The tables in Markdown.
pub fn described() -> String {
    let mut text = String::new();
    for name in [RUNS, STAGES, EXECUTORS, FINDINGS, SKIPPED] {
        text += &format!("\n### {name}\n\n| column | type | |\n|---|---|---|\n");
        for column in of_table(name) {
            let comment =
                column.metadata.get("comment").map(ToString::to_string).unwrap_or_default();
            let null = if column.nullable { " or null" } else { "" };
            text += &format!("| `{}` | {}{null} | {comment} |\n", column.name, column.data_type);
        }
    }
    text
}
