use std::collections::BTreeMap;

use sparkwhy_report::{ExecutorRow, human};

use super::{failures, size, time};
use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

pub fn executors(executors: &[ExecutorRow]) -> Document {
    let columns = [
        ("Id", Word),
        ("Cores", Number),
        ("Lived", Number),
        ("Tasks", Number),
        ("Failed", Number),
        ("Task time", Number),
        ("GC", Number),
        ("Read", Number),
        ("Peak heap", Number),
        ("Host", Prose),
    ];
    let rows = executors.iter().map(|executor| {
        [
            if executor.is_active { Tone::Plain } else { Tone::Warning }.of(&executor.id),
            executor.total_cores.to_string().into(),
            time(executor.lifetime),
            human::count(executor.completed_tasks).into(),
            failures(executor.failed_tasks),
            time((executor.total_tasks > 0).then_some(executor.total_duration)),
            time(Some(executor.total_gc_time)),
            size(executor.total_input_bytes.saturating_add(executor.total_shuffle_read)),
            size(executor.peak_memory_metrics.get("JVMHeapMemory")),
            Span::from(&executor.host_port),
        ]
    });
    let mut document = Document::default();
    document.push(Block::Table(Table::new(columns, rows).without_blank_columns()));
    document.push(Block::Section("Removed", removals(executors)));
    if executors.is_empty() {
        document.push(Block::Paragraph("The log names no executor.".into()));
    }
    document
}

/// One line for each reason. Reasons that differ only in a container's or executor's id are one.
fn removals(executors: &[ExecutorRow]) -> Vec<Line> {
    let mut by_reason = BTreeMap::<String, (&str, Vec<&str>)>::new();
    for (executor, reason) in
        executors.iter().filter_map(|executor| Some((executor, executor.remove_reason.as_deref()?)))
    {
        let words = reason.split_whitespace().filter(|word| {
            !word.contains("container_") && word.trim_end_matches('.') != executor.id
        });
        by_reason.entry(words.collect()).or_insert((reason, Vec::new())).1.push(&executor.id);
    }
    by_reason
        .into_values()
        .map(|(reason, ids)| {
            Line::Item(
                "-".into(),
                format!("{}: {}", human::list(ids, 8), human::excerpt(reason, 400)),
                None,
            )
        })
        .collect()
}
