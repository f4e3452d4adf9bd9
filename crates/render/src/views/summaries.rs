use sparkwhy_report::{OutcomeBasis, Report};

use super::diagnosis::{diagnosis, label};
use super::{outcome, time};
use crate::document::{Block, Document, Fit, Span, Table, Tone};

/// One report in full, or a line for each and, when all are attempts of one application, the last in full.
pub fn diagnoses(reports: &[Report], everything: bool) -> Document {
    let mut document = if reports.len() == 1 { Document::default() } else { summaries(reports) };
    let is_one_application = reports.windows(2).all(|two| {
        two[0].application.id.is_some() && two[0].application.id == two[1].application.id
    });
    let order = |report: &&Report| {
        let application = &report.application;
        (
            application.attempt.as_ref().and_then(|attempt| attempt.parse::<u32>().ok()),
            application.started_at.clone(),
        )
    };
    if let Some(last) = reports.iter().max_by_key(order).filter(|_| is_one_application) {
        document.append(diagnosis(last, everything));
    }
    document
}

fn summaries(reports: &[Report]) -> Document {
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
    let Span(outcome, tone, _) = outcome(application.outcome);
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
