use sparkwhy_report::{Attempt, Supervised, Tuning, human};

use super::diagnosis::{diagnosis, flags};
use super::time;
use crate::document::{Block, Document, Fit, Line, Span, Table, Tone};

pub fn supervised(supervised: &Supervised, everything: bool) -> Document {
    let Supervised { report, attempts, not_retried, command } = supervised;
    let mut document = diagnosis(report, everything);
    if attempts.len() > 1 {
        let verdict =
            |attempt: &Attempt| attempt.cause.map(|cause| cause.to_string()).unwrap_or_default();
        runs(attempts.iter().map(|attempt| (attempt, verdict(attempt))), "Cause", &mut document);
        let failures = attempts[..attempts.len() - 1].iter().zip(1..);
        let summaries = failures.filter_map(|(attempt, number)| {
            Some(Line::Item(format!("{number}."), attempt.summary.clone()?, None))
        });
        document.push(Block::Section("Before", summaries.collect()));
    }
    let last = attempts.last();
    document.push(Block::Section(
        "Applied",
        last.into_iter().flat_map(|last| flags(&last.conf)).collect(),
    ));
    document.push(Block::Section("No retry", not_retried.iter().map(Line::plain).collect()));
    document.push(Block::Section("Command", command.iter().cloned().map(Line::Code).collect()));
    document.push(Block::Section(
        "Logs",
        attempts.iter().map(|attempt| Line::Code(attempt.logs.clone())).collect(),
    ));
    document
}

pub fn tuning(tuning: &Tuning) -> Document {
    let mut document = Document::default();
    runs(
        tuning.trials.iter().map(|trial| (&trial.attempt, trial.purpose.clone())),
        "Purpose",
        &mut document,
    );
    let mut tried = Vec::new();
    for (place, trial) in tuning.trials.iter().enumerate() {
        let conf = &trial.attempt.conf;
        if !conf.is_empty()
            && tuning.trials[..place].iter().all(|earlier| earlier.attempt.conf != *conf)
        {
            let pairs: Vec<_> = conf.iter().map(|(key, value)| format!("{key}={value}")).collect();
            tried.push(Line::Item(format!("{}.", place + 1), pairs.join(" "), None));
        }
    }
    document.push(Block::Section("Tried", tried));
    let tone = if tuning.conf.is_empty() { Tone::Plain } else { Tone::Good };
    let result =
        [Line::Text(vec![tone.of(&tuning.conclusion)])].into_iter().chain(flags(&tuning.conf));
    document.push(Block::Section("Result", result.collect()));
    document
        .push(Block::Section("Command", tuning.command.iter().cloned().map(Line::Code).collect()));
    let folder =
        tuning.trials.first().and_then(|first| std::path::Path::new(&first.attempt.logs).parent());
    document.push(Block::Section(
        "Logs",
        folder.map(|folder| Line::Code(folder.display().to_string())).into_iter().collect(),
    ));
    document
}

fn runs<'a>(
    rows: impl Iterator<Item = (&'a Attempt, String)>,
    remark: &str,
    document: &mut Document,
) {
    use Fit::*;
    let columns = [
        ("Run", Number),
        ("Outcome", Word),
        ("Time", Number),
        ("Core time", Number),
        ("GiB time", Number),
        ("Cost", Number),
        (remark, Prose),
    ];
    let held = |hours: Option<f64>| time(hours.map(|hours| (hours * 3_600_000.0) as i64));
    let rows = rows.zip(1..).map(|((attempt, remark), number): (_, u32)| {
        [
            Span::from(human::count(number)),
            match attempt.exit_status {
                0 if attempt.failed_jobs > 0 => {
                    Tone::Warning.of(human::counted(attempt.failed_jobs, "failed job"))
                }
                0 => Tone::Good.of("succeeded"),
                status => Tone::Bad.of(format!("exit {status}")),
            },
            time(Some(attempt.wall_ms)),
            held(attempt.core_hours),
            held(attempt.memory_hours),
            attempt.cost.map(|cost| format!("{cost:.2}")).unwrap_or_default().into(),
            remark.into(),
        ]
    });
    document.push(Block::Table(Table::new(columns, rows).without_blank_columns()));
}
