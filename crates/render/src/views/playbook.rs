use sparkwhy_report::{Bundle, Cause, Finding, Report, Risk, Severity, human};

use super::diagnosis::{cause, fix, label, place, remedy, title};
use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

const UNSEEN: &str = "They do not show what the job's own functions hold.";

pub fn playbook(Bundle { report, risks, .. }: &Bundle) -> Document {
    let mut document = Document::default();
    let mut heading = title(&report.application);
    heading.insert(0, Tone::Strong.of("Remediation playbook"));
    document.push(Block::Title(heading));
    let findings: Vec<_> =
        report.findings.iter().filter(|finding| finding.severity > Severity::Info).collect();
    document.push(Block::Paragraph(headline(report, &findings, risks).into()));
    let now = findings
        .iter()
        .map(|finding| [Tone::from(finding.severity).of(label(finding)), "now".into()]);
    let later = risks.iter().map(|risk| [Span::from(&risk.title), when(risk).into()]);
    document.push(Block::Table(Table::new([("Risk", Word), ("When", Word)], now.chain(later))));
    document.push(Block::Paragraph(
        "In the commands below, RUN is this run's event log, and LATER is that of a run to check."
            .into(),
    ));
    findings.into_iter().for_each(|finding| add_finding(finding, &mut document));
    for risk in risks {
        document.push(Block::Heading(risk.title.clone()));
        document.push(Block::Paragraph(Span::from(&risk.summary)));
        document.push(Block::Section("Sign", vec![Line::plain(&risk.sign)]));
        document.push(Block::Section("Check", vec![Line::Code(risk.check.clone())]));
        document.push(Block::Section("Fix", fix(&risk.fix)));
    }
    document.push(Block::Section("Not checked", Line::list(&report.not_checked)));
    document
}

fn headline(report: &Report, findings: &[&Finding], risks: &[Risk]) -> String {
    let is_of_memory = |finding: &&&Finding| {
        finding.symptom.is_of_memory()
            || matches!(finding.cause, Cause::StateGrowth | Cause::CacheThrash | Cause::UserMemory)
    };
    match (findings.iter().find(is_of_memory), risks.first().filter(|risk| risk.growth.is_some())) {
        (Some(finding), _) => {
            format!("The job is at a limit of memory with today's data: {}.", label(finding))
        }
        _ if report.retry.is_some() => {
            "The run failed, so it does not show how much growth the job's memory can take.".into()
        }
        (_, Some(risk)) => format!(
            "Of the limits of memory that the logs show, the nearest comes {}: {}. That takes all inputs to grow alike. {UNSEEN}",
            when(risk),
            risk.title.to_lowercase()
        ),
        (_, None) => {
            format!("The logs show no limit of memory that more data would soon reach. {UNSEEN}")
        }
    }
}

fn when(risk: &Risk) -> String {
    match risk.growth {
        Some(..1.05) => "with today's data".into(),
        Some(growth) => format!("at about {} today's data", human::times(growth)),
        None => "at any time".into(),
    }
}

fn add_finding(finding: &Finding, document: &mut Document) {
    let place =
        Some(place(finding)).filter(|place| !place.is_empty()).map(|place| format!(", {place}"));
    document.push(Block::Heading(format!("{}{}", label(finding), place.unwrap_or_default())));
    document.push(Block::Section("Sign", cause(finding)));
    document
        .push(Block::Section("Check", vec![Line::Code("sparkwhy LATER --fail-on warning".into())]));
    document.push(Block::Section("Fix", remedy(finding, None)));
}
