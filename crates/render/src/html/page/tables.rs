//! The stages, executors and settings, to sort and search.

use maud::{Html, html};
use sparkwhy_report::{Detailed, Progress, human};

use super::blame;
use crate::document::Fit::*;
use crate::document::{Span, Table, Tone};
use crate::html::blocks;
use crate::views::{failures, ratios, size, time};

fn searchable(table: Table, rows: &str) -> Option<Html> {
    (!table.rows.is_empty()).then(|| blocks::table(&table.without_blank_columns(), Some(rows)))
}

pub(super) fn stages(run: &Detailed) -> Option<Html> {
    let columns = [
        ("Stage", Number),
        ("Note", Word),
        ("Time", Number),
        ("Tasks", Number),
        ("Failed", Number),
        ("Median", Number),
        ("Longest", Number),
        ("Input", Number),
        ("Shuffle in", Number),
        ("Shuffle out", Number),
        ("Spill", Number),
        ("Skew", Number),
        ("GC", Number),
        ("Ser", Number),
        ("Work", Prose),
    ];
    let rows = run.stages.iter().map(|line| {
        let [skew, gc, serialization] = ratios(&line.ratios);
        let note = match (blame(run, line.stage), line.progress) {
            (Some(cause), _) => Tone::Warning.of(cause),
            (_, Progress::Failed) => Tone::Bad.of("failed"),
            (_, Progress::Unfinished) => Tone::Warning.of("unfinished"),
            _ => "".into(),
        };
        [
            line.stage.to_string().into(),
            note,
            time(Some(line.duration)),
            human::count(line.tasks).into(),
            failures(line.failed_tasks),
            time(line.median_task),
            time(line.longest_task),
            size(line.input),
            size(line.shuffle_read),
            size(line.shuffle_write),
            size(line.spill),
            skew,
            gc,
            serialization,
            Span::from(&line.name),
        ]
    });
    let (listed, all) = (run.stages.len() as u64, run.report.application.stages);
    Some(html! {
        (searchable(Table::new(columns, rows), "stages")?)
        p.faint {
            "Skew: longest task over the mean. GC and Ser: GC time and deserialize time over run time."
            @if listed < all { " These are the " (human::count(listed)) " that matter most; " code { "sparkwhy stages" } " lists all " (human::count(all)) "." }
        }
    })
}

pub(super) fn executors(run: &Detailed) -> Option<Html> {
    let columns = [
        ("Id", Number),
        ("Host", Word),
        ("Slots", Number),
        ("Lived", Number),
        ("Tasks", Number),
        ("Failed", Number),
        ("Task time", Number),
        ("GC", Number),
        ("Read", Number),
        ("Peak heap", Number),
        ("Removed", Prose),
    ];
    let mut executors: Vec<_> = run.executors.iter().collect();
    executors.sort_by_key(|line| (line.id.len(), &line.id));
    let rows = executors.into_iter().map(|line| {
        [
            Span::from(&line.id),
            Span::from(&line.host),
            line.slots.to_string().into(),
            time(Some(line.end - line.start)),
            human::count(line.tasks).into(),
            failures(line.failed_tasks),
            time(Some(line.task_time)),
            time(Some(line.gc_time)),
            size(line.bytes_read),
            size(line.peak_heap),
            if line.is_lost { Tone::Plain } else { Tone::Faint }
                .of(line.removal.clone().unwrap_or_default()),
        ]
    });
    Some(html! {
        (searchable(Table::new(columns, rows), "executors")?)
        @if run.executors_left_out > 0 { p.faint { code { "sparkwhy executors" } " lists " (human::count(run.executors_left_out as u64)) " more." } }
    })
}

pub(super) fn settings(run: &Detailed) -> Option<Html> {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let rows = run.settings.iter().map(|line| {
        [
            Span::from(&line.key),
            text(&line.value).into(),
            Tone::Good.of(text(&line.suggested)),
            Tone::Faint.of(text(&line.default)),
        ]
    });
    searchable(
        Table::new([("Key", Word), ("Value", Prose), ("Suggested", Word), ("Default", Word)], rows),
        "settings",
    )
}
