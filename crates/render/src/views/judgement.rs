use sparkwhy_report::{Check, Criterion, Judgement, Measured, Standing, human};

use super::comparison::add_changes;
use super::diagnosis::brief;
use super::time;
use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

pub fn judgement(judgement: &Judgement) -> Document {
    let (mut document, comparison) = (Document::default(), &judgement.comparison);
    let short = |text: &Option<String>| human::excerpt(text.as_deref().unwrap_or_default(), 80);
    document.push(Block::Title(vec![
        if judgement.passed { Tone::Good.of("Gate passed") } else { Tone::Bad.of("Gate FAILED") },
        Tone::Strong.of(short(&comparison.after.name)),
        short(&comparison.after.id).into(),
        format!("against {}", human::counted(judgement.baseline_runs as u64, "run")).into(),
    ]));
    let tripped = judgement.checks.iter().filter(|check| check.status == Standing::Tripped);
    let mut reasons: Vec<_> = tripped.map(|check| check.summary.clone()).collect();
    reasons.extend(judgement.passed.then(|| judgement.reason.clone()));
    document.push(Block::Section("Reason", Line::list(&reasons)));
    if judgement.checks.iter().all(|check| check.name == Criterion::Outcome) {
        // The times of a run that did not end say nothing.
        document.push(Block::Section(
            "Cause",
            comparison.appeared.iter().take(1).flat_map(brief).collect(),
        ));
    } else {
        if !judgement.passed {
            add_changes(comparison, &mut document);
        }
        document.push(Block::Table(checks(&judgement.checks)));
    }
    let rollback = judgement.rollback_succeeded.map(|succeeded| {
        Line::Text(vec![if succeeded {
            "The command ran.".into()
        } else {
            Tone::Bad.of("The command FAILED.")
        }])
    });
    document.push(Block::Section("Rollback", rollback.into_iter().collect()));
    document.push(Block::Section("Notes", Line::list(&comparison.notes)));
    document
}

fn checks(checks: &[Check]) -> Table {
    let columns = [
        ("Check", Word),
        ("Result", Word),
        ("Usual", Number),
        ("Limit", Number),
        ("Now", Number),
        ("Costs", Number),
        ("", Prose),
    ];
    let rows = checks.iter().map(|check| {
        let number = |pick: fn(Measured) -> f64| {
            Span::from(
                check
                    .measured
                    .map(|all| human::measurement(pick(all), all.unit))
                    .unwrap_or_default(),
            )
        };
        let notes = [
            check.stages.first().map(|stage| format!("stage {stage}")),
            check
                .measured
                .is_some_and(|measured| measured.widened)
                .then(|| "widened to its noise".into()),
        ];
        [
            check.name.to_string().into(),
            match check.status {
                Standing::Passed => Tone::Good.of("passed"),
                Standing::Harmless => Span::from("harmless"),
                Standing::Tripped => Tone::Bad.of("TRIPPED"),
            },
            number(|all| all.baseline),
            number(|all| all.limit),
            number(|all| all.value),
            time(Some(check.cost_ms).filter(|ms| *ms > 0)),
            Tone::Faint.of(notes.into_iter().flatten().collect::<Vec<_>>().join("; ")),
        ]
    });
    Table::new(columns, rows).without_blank_columns()
}
