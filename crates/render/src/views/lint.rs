use sparkwhy_report::{ExecutorMemory, Finding, Report, Severity, human};

use super::diagnosis::{place, settings};
use crate::document::{Block, Document, Fit, Line, Span, Table, Tone};

const BAR_WIDTH: f64 = 40.0;

/// With `everything`, findings of severity `info` are shown too.
pub fn lints(reports: &[Report], everything: bool) -> Document {
    let mut document = Document::default();
    reports.iter().for_each(|report| document.append(lint(report, everything)));
    document
}

fn lint(report: &Report, everything: bool) -> Document {
    let mut document = Document::default();
    let application = &report.application;
    let name = application.name.as_ref().or(report.sources.last());
    document.push(Block::Title(vec![
        Tone::Strong.of(name.map(|name| human::excerpt(name, 80)).unwrap_or_default()),
        application
            .spark_version
            .as_ref()
            .map(|version| format!("Spark {version}"))
            .unwrap_or_default()
            .into(),
        match report.findings.iter().filter(|finding| finding.severity > Severity::Info).count() {
            0 => Tone::Good.of("nothing wrong found"),
            count => {
                Tone::from(report.findings[0].severity).of(human::counted(count as u64, "problem"))
            }
        },
    ]));
    let (shown, hidden): (Vec<_>, Vec<_>) =
        report.findings.iter().partition(|finding| everything || finding.severity > Severity::Info);
    shown.into_iter().for_each(|finding| document.push(section(finding)));
    if !hidden.is_empty() {
        let count = human::counted(hidden.len() as u64, "lesser finding");
        document
            .push(Block::Paragraph(Tone::Faint.of(format!("{count}; --all shows everything."))));
    }
    report.memory.iter().for_each(|memory| draw(memory, &mut document));
    document.push(Block::Section("Input problems", Line::list(&report.input_problems)));
    document.push(Block::Section("Not checked", Line::list(&report.not_checked)));
    document
}

fn section(finding: &Finding) -> Block {
    let label = match finding.severity {
        Severity::Critical => "Error",
        Severity::Warning => "Warning",
        Severity::Info => "Note",
    };
    let key = human::excerpt(finding.setting.as_deref().unwrap_or_default(), 120);
    let head =
        Line::Text(vec![Tone::from(finding.severity).of(key), Tone::Faint.of(place(finding))]);
    let text = Line::plain(
        [&finding.summary]
            .into_iter()
            .chain(&finding.fix.advice)
            .cloned()
            .collect::<Vec<_>>()
            .join(" "),
    );
    Block::Section(label, [head, text].into_iter().chain(settings(finding)).collect())
}

fn draw(memory: &ExecutorMemory, document: &mut Document) {
    let parts = [
        ("reserved", memory.reserved, "heap: Spark's own"),
        ("user", memory.user, "heap: the job's objects"),
        ("execution", memory.execution, "heap: sorts, joins, aggregations"),
        ("storage", memory.storage, "heap: caches; lent while free"),
        ("overhead", memory.overhead, "JVM, native code, Python"),
        ("off-heap", memory.off_heap, "execution and storage"),
        ("Python", memory.python, "workers' limit"),
    ];
    let rows =
        parts.into_iter().filter(|(_, bytes, _)| *bytes > 0).map(|(name, bytes, purpose)| {
            let width = (bytes as f64 / memory.container as f64 * BAR_WIDTH).ceil() as usize;
            [
                Span::from(name),
                human::bytes(bytes).into(),
                "█".repeat(width).into(),
                Tone::Faint.of(purpose),
            ]
        });
    let columns = [
        ("Executor", Fit::Word),
        (&*human::bytes(memory.container), Fit::Number),
        ("", Fit::Word),
        ("", Fit::Prose),
    ];
    document.push(Block::Table(Table::new(columns, rows)));
    if let Some((slots, share)) = memory.slots.zip(memory.task_share) {
        document.push(Block::Paragraph(
            format!(
                "With {} at once, each can have {} for execution while nothing is cached.",
                human::counted(slots, "task"),
                human::bytes(share)
            )
            .into(),
        ));
    }
}
