use sparkwhy_report::{Outcome, OutcomeBasis, Report};

use super::diagnosis::label;
use super::time;
use crate::document::{Block, Document, Fit, Span, Table, Tone};

/// One line for each report, in the order given.
pub fn summaries(reports: &[Report]) -> Document {
    use Fit::*;
    let columns = [
        ("Application", Word),
        ("Try", Number),
        ("Outcome", Word),
        ("Time", Number),
        ("Verdict", Word),
        ("Name", Prose),
    ];
    let mut document = Document::default();
    document
        .push(Block::Table(Table::new(columns, reports.iter().map(row)).without_blank_columns()));
    let damaged = reports.iter().filter(|report| !report.input_problems.is_empty()).count();
    if damaged > 0 {
        document.push(Block::Paragraph(Tone::Faint.of(format!(
            "* Part of the log is missing or damaged ({damaged} of {}). --app ID says what.",
            reports.len()
        ))));
    }
    document
}

fn row(report: &Report) -> [Span; 6] {
    let application = &report.application;
    let Span(outcome, tone, _) = match application.outcome {
        Some(Outcome::Failed) => Tone::Bad.of("FAILED"),
        Some(Outcome::Incomplete) => Tone::Warning.of("incomplete"),
        Some(Outcome::Succeeded) => Span::from("ended"),
        None => Span::from("not stated"),
    };
    let verdict = match report.verdict() {
        Some(finding) => Tone::from(finding.severity).of(label(finding)),
        None => Tone::Faint.of(
            if application.tasks == 0 && application.outcome_basis == Some(OutcomeBasis::EventLog) {
                "no tasks"
            } else {
                "nothing found"
            },
        ),
    };
    [
        application.id.as_ref().or(report.sources.first()).cloned().unwrap_or_default().into(),
        application.attempt.clone().unwrap_or_default().into(),
        tone.of(outcome + if report.input_problems.is_empty() { "" } else { "*" }),
        time(application.duration_ms),
        verdict,
        application.name.clone().unwrap_or_default().into(),
    ]
}
