use sparkwhy_report::{Distributions, SlowTask, StageRow, human};

use super::{failures, ratios, size, time};
use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

pub fn stages(stages: &[StageRow]) -> Document {
    let columns = [
        ("Stage", Number),
        ("Status", Word),
        ("Time", Number),
        ("Tasks", Number),
        ("Failed", Number),
        ("Input", Number),
        ("Shuf in", Number),
        ("Shuf out", Number),
        ("Spill", Number),
        ("Skew", Number),
        ("GC", Number),
        ("Ser", Number),
        ("Name", Prose),
    ];
    let rows = stages.iter().map(|stage| {
        let [skew, gc, serialization] = ratios(&stage.ratios);
        let total = |name| size(stage.totals.get(name));
        [
            stage.stage().to_string().into(),
            // Only the exceptions are worth a column.
            if stage.status == "COMPLETE" { "".into() } else { status(stage) },
            time(stage.duration),
            human::count(stage.num_complete_tasks).into(),
            failures(stage.num_failed_tasks),
            total("inputBytes"),
            total("shuffleReadBytes"),
            total("shuffleWriteBytes"),
            total("diskBytesSpilled"),
            skew,
            gc,
            serialization,
            Span::from(&stage.name),
        ]
    });
    let mut document = Document::default();
    document.push(Block::Table(Table::new(columns, rows).without_blank_columns()));
    let legend =
        "Skew: longest task over the mean. GC and Ser: GC time and deserialize time over run time.";
    document.push(Block::Paragraph(Tone::Faint.of(if stages.is_empty() {
        "No stage ran."
    } else {
        legend
    })));
    document
}

fn status(stage: &StageRow) -> Span {
    let tone = match stage.status {
        "FAILED" => Tone::Bad,
        "ACTIVE" => Tone::Warning,
        _ => Tone::Good,
    };
    tone.of(stage.status.to_lowercase())
}

/// Each attempt of one stage, with its quantiles and slowest tasks.
pub fn stage_details(attempts: &[StageRow]) -> Document {
    let mut document = Document::default();
    for stage in attempts {
        let name =
            Tone::Strong.of(format!("Stage {}, attempt {}", stage.stage_id, stage.attempt_id));
        document.push(Block::Title(vec![
            name,
            status(stage),
            time(stage.duration),
            Span::from(&stage.name),
        ]));
        let [skew, gc, serialization] = ratios(&stage.ratios).map(|ratio| ratio.0);
        let [planned, complete, failed, killed, active] = [
            stage.num_tasks,
            stage.num_complete_tasks,
            stage.num_failed_tasks,
            stage.num_killed_tasks,
            stage.num_active_tasks,
        ]
        .map(human::count);
        document.push(Block::Section("Tasks", vec![
            Line::plain(format!("{planned} planned: {complete} succeeded, {failed} failed, {killed} killed, {active} running.")),
            Line::plain(format!("Skew ratio {skew}, GC pressure {gc}, serialization overhead {serialization}.")),
        ]));
        let reason = stage.failure_reason.iter().map(|reason| {
            Line::Code(human::excerpt(reason.lines().next().unwrap_or_default(), 400))
        });
        document.push(Block::Section("Failure", reason.collect()));
        stage
            .task_metrics_distributions
            .iter()
            .for_each(|distributions| document.push(Block::Table(quantiles(distributions))));
        document.push(Block::Table(slowest(&stage.slowest_tasks)));
    }
    document
}

fn quantiles(distributions: &Distributions) -> Table {
    let heading = |quantile: &f64| match *quantile {
        0.0 => "min".to_owned(),
        0.5 => "median".to_owned(),
        1.0 => "max".to_owned(),
        other => format!("p{}", (other * 1e6).round() / 1e4),
    };
    let shown =
        distributions.metrics.iter().filter(|metric| metric.values.iter().any(|value| *value != 0));
    let rows = shown.map(|metric| {
        let values = metric.values.iter().map(|value| human::quantity(*value as f64, metric.unit));
        [in_words(metric.path)].into_iter().chain(values).map(Span::from).collect()
    });
    let headings = distributions.quantiles.iter().map(|quantile| (heading(quantile), Number));
    Table {
        columns: [("Per task".to_owned(), Prose)].into_iter().chain(headings).collect(),
        rows: rows.collect(),
    }
}

/// `shuffleReadMetrics.readBytes` becomes "shuffle read bytes".
fn in_words(path: &str) -> String {
    let group = ["shuffle", "input", "output"].into_iter().find(|group| path.starts_with(group));
    let name = path.rsplit('.').next().unwrap_or(path).trim_start_matches("executor");
    let words: String = name
        .chars()
        .flat_map(|c| {
            c.is_ascii_uppercase().then_some(' ').into_iter().chain([c.to_ascii_lowercase()])
        })
        .collect();
    format!("{} {}", group.unwrap_or_default(), words.trim())
        .trim()
        .replace("jvm gc", "GC")
        .replace("cpu", "CPU")
}

fn slowest(tasks: &[SlowTask]) -> Table {
    let columns = [
        ("Slowest task", Number),
        ("Id", Number),
        ("Run time", Number),
        ("GC", Number),
        ("Input", Number),
        ("Shuf in", Number),
        ("Spill", Number),
        ("Executor", Word),
        ("Host", Prose),
    ];
    let rows = tasks.iter().map(|task| {
        [
            task.index.to_string().into(),
            task.task_id.to_string().into(),
            time(Some(task.executor_run_time)),
            time(Some(task.jvm_gc_time)),
            size(task.input_bytes),
            size(task.shuffle_read_bytes),
            size(task.disk_bytes_spilled),
            Span::from(&task.executor_id),
            Span::from(&task.host),
        ]
    });
    Table::new(columns, rows).without_blank_columns()
}
