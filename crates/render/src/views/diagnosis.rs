use sparkwhy_report::{
    Application, Cause, Conf, Finding, Fix, Outcome, OutcomeBasis, Override, Report, Retry,
    Severity, Step, human,
};

use super::{ratios, time};
use crate::document::{Block, Document, Fit, Line, Span, Table, Tone};

const OTHERS_SHOWN: usize = 8;

/// With `everything`, findings of severity `info` are shown too.
pub fn diagnosis(report: &Report, everything: bool) -> Document {
    let mut document = Document::default();
    document.push(Block::Title(title(&report.application)));
    let verdict = report.verdict();
    match verdict {
        Some(finding) => explain(finding, report.retry, &mut document),
        None => document.push(Block::Section("Cause", vec![Line::Text(vec![no_verdict(report)])])),
    }
    let others = &report.findings[usize::from(verdict.is_some())..];
    let shown = if everything {
        others.len()
    } else {
        others.iter().take(OTHERS_SHOWN).filter(|other| other.severity > Severity::Info).count()
    };
    let mut also: Vec<_> = others[..shown].iter().flat_map(brief).collect();
    if shown < others.len() {
        let hidden = human::counted((others.len() - shown) as u64, "lesser finding");
        also.push(Line::Text(vec![Tone::Faint.of(format!("{hidden}; --all shows everything."))]));
    }
    also.extend(report.ignored.iter().map(|ignored| {
        Line::Text(vec![
            Tone::Faint.of(format!("{} is ignored: {}", ignored.cause, ignored.reason)),
        ])
    }));
    document.push(Block::Section("Also", also));
    document.push(Block::Section(
        "In code",
        Line::list(&report.overridden.iter().map(overridden).collect::<Vec<_>>()),
    ));
    // For a failed run, the time that it took to fail is beside the point.
    if let Some(account) = report.account.as_ref().filter(|_| everything || report.retry.is_none())
    {
        super::account::add(account, &mut document);
    }
    document.push(Block::Table(longest_stages(report)));
    document.push(Block::Section("Input problems", Line::list(&report.input_problems)));
    document.push(Block::Section("Not checked", Line::list(&report.not_checked)));
    document
}

pub(crate) fn title(application: &Application) -> Vec<Span> {
    let after = application
        .duration_ms
        .map(|ms| format!(" after {}", human::duration(ms)))
        .unwrap_or_default();
    let ending = match (application.outcome, application.outcome_basis) {
        (Some(Outcome::Failed), _) => Tone::Bad.of(format!("FAILED{after}")),
        (Some(Outcome::Incomplete), _) => Tone::Warning.of(format!("INCOMPLETE{after}")),
        (Some(Outcome::Succeeded), _) if application.failed_jobs > 0 => Tone::Warning.of(format!(
            "ended{after}; went on past {}",
            human::counted(application.failed_jobs, "failed job")
        )),
        (Some(Outcome::Succeeded), Some(OutcomeBasis::EventLog | OutcomeBasis::DriverLog)) => {
            Tone::Good
                .of(format!("ended; no failure recorded  {}", time(application.duration_ms).0))
        }
        (Some(Outcome::Succeeded), _) => Tone::Good.of(format!("succeeded{after}")),
        (None, _) => Span::from("outcome not stated"),
    };
    let short = |prefix: &str, text: &Option<String>| {
        text.as_ref()
            .map(|text| format!("{prefix}{}", human::excerpt(text, 80)))
            .unwrap_or_default()
    };
    let name = Tone::Strong.of(short("", &application.name));
    vec![
        name,
        short("", &application.id).into(),
        short("attempt ", &application.attempt).into(),
        short("Spark ", &application.spark_version).into(),
        ending,
    ]
}

pub(crate) fn no_verdict(report: &Report) -> Span {
    let application = &report.application;
    let covered = format!(
        "{} and {}",
        human::counted(application.stages, "stage"),
        human::counted(application.tasks, "task")
    );
    match application.outcome {
        _ if application.stages == 0
            && application.outcome_basis != Some(OutcomeBasis::EventLog) =>
        {
            "No error or other trouble found in the input.".into()
        }
        _ if application.tasks == 0 => {
            Tone::Warning.of("Could not tell: the input records no finished task.")
        }
        Some(Outcome::Succeeded) => {
            Tone::Good.of(format!("Nothing found that costs real time, in {covered}."))
        }
        _ => format!("Nothing found in the {covered} that the input covers.").into(),
    }
}

fn explain(finding: &Finding, retry: Option<Retry>, document: &mut Document) {
    let head = vec![
        Tone::from(finding.severity).of(finding.cause.to_string()),
        format!("({})", quality(finding)).into(),
        place(finding).into(),
    ];
    document.push(Block::Section(
        "Cause",
        [Line::Text(head)].into_iter().chain(cause(finding)).collect(),
    ));
    document.push(Block::Section("Chain", finding.chain.iter().zip(1..).map(step).collect()));
    document.push(Block::Section(remedy_label(finding), remedy(finding, retry)));
}

pub(crate) fn quality(finding: &Finding) -> String {
    match finding.layer {
        Some(layer) => format!("{layer}, {} confidence", finding.confidence),
        None => format!("symptom: {}", finding.symptom),
    }
}

pub(crate) fn cause(finding: &Finding) -> Vec<Line> {
    let mut cause = vec![Line::plain(&finding.summary)];
    let error = finding.error.iter().filter(|error| !finding.summary.contains(*error));
    cause.extend(error.chain(&finding.operator).cloned().map(Line::Code));
    if !finding.alternatives.is_empty() {
        let lead =
            if finding.cause == Cause::Unknown { "Candidates" } else { "The evidence also allows" };
        cause.push(Line::plain(format!(
            "{lead}: {}.",
            human::list(&finding.alternatives, usize::MAX)
        )));
    }
    cause
}

pub(crate) fn remedy_label(finding: &Finding) -> &'static str {
    if finding.cause == Cause::Unknown { "Next" } else { "Fix" }
}

pub(super) fn fix(fix: &Fix) -> Vec<Line> {
    let mut advice = fix.advice.iter().map(Line::plain);
    let first = advice.next().into_iter();
    first
        .chain(flags(&fix.conf))
        .chain(fix.arithmetic.iter().map(|step| Line::Text(vec![Tone::Faint.of(step)])))
        .chain(fix.snippet.iter().cloned().map(Line::Code))
        .chain(advice)
        .chain(fix.needs_code.then(|| Line::plain("No setting cures this.")))
        .collect()
}

pub(crate) fn remedy(finding: &Finding, retry: Option<Retry>) -> Vec<Line> {
    let mut lines = fix(&finding.fix);
    lines.extend(
        saving(finding)
            .map(|saving| Line::Text(vec![Tone::Good.of(format!("Curing it {saving}."))])),
    );
    lines.extend(match retry {
        Some(Retry::Helps) => Some(Line::plain("Running it again unchanged should work.")),
        Some(Retry::Futile) => {
            Some(Line::plain("Running it again unchanged will fail the same way."))
        }
        Some(Retry::Unknown) | None => None,
    });
    lines
}

pub(crate) fn overridden(Override { key, submitted, in_force }: &Override) -> String {
    let over = submitted
        .as_ref()
        .map(|value| format!(" over the submitted {}", human::excerpt(value, 60)))
        .unwrap_or_default();
    format!("The job sets {key}={}{over}, so change it there.", human::excerpt(in_force, 60))
}

pub(crate) fn brief(finding: &Finding) -> Vec<Line> {
    let head = vec![
        Tone::from(finding.severity).of(label(finding)),
        place(finding).into(),
        Tone::Good.of(saving(finding).unwrap_or_default()),
    ];
    [Line::Text(head), Line::plain(&finding.summary)].into_iter().chain(settings(finding)).collect()
}

/// The cause, or for an unknown one the symptom too.
pub(crate) fn label(finding: &Finding) -> String {
    match finding.cause {
        Cause::Unknown => format!("unknown ({})", finding.symptom),
        cause => cause.to_string(),
    }
}

pub(super) fn settings(finding: &Finding) -> impl Iterator<Item = Line> {
    flags(&finding.fix.conf)
}

pub(crate) fn flags(conf: &Conf) -> impl Iterator<Item = Line> {
    sparkwhy_settings::spelling::as_flags(conf).into_iter().map(Line::Code)
}

pub(crate) fn saving(finding: &Finding) -> Option<String> {
    match finding.saving? {
        saving if finding.cause == Cause::OverProvisioned => {
            Some(format!("frees about {} of slot time", human::duration(saving.core_ms)))
        }
        saving => {
            (saving.wall_ms > 0).then(|| format!("saves about {}", human::duration(saving.wall_ms)))
        }
    }
}

pub(crate) fn place(finding: &Finding) -> String {
    let line = finding.location.iter().map(|place| format!("{}:{}", place.file, place.line));
    let stages = match finding.stages.as_slice() {
        [] => None,
        [only] => Some(format!("stage {only}")),
        several => Some(format!("stages {}", human::list(several, 3))),
    };
    line.chain(stages).collect::<Vec<_>>().join(", ")
}

fn step((step, number): (&Step, u32)) -> Line {
    let source = step.evidence.first().map(|evidence| match evidence.line {
        Some(line) => format!("{}:{line}", evidence.source),
        None => evidence.source.clone(),
    });
    Line::Item(format!("{number}."), step.text.clone(), source)
}

fn longest_stages(report: &Report) -> Table {
    use Fit::*;
    let columns = [
        ("Stage", Number),
        ("Time", Number),
        ("Tasks", Number),
        ("Skew ratio", Number),
        ("GC pressure", Number),
        ("Serialization", Number),
        ("Longest stages", Prose),
    ];
    let rows = report.longest_stages.iter().map(|stage| {
        let [skew, gc, serialization] = ratios(&stage.ratios);
        [
            stage.stage.to_string().into(),
            time(Some(stage.duration_ms)),
            human::count(stage.tasks).into(),
            skew,
            gc,
            serialization,
            Span::from(&stage.name),
        ]
    });
    Table::new(columns, rows)
}
