use sparkwhy_report::{Application, Comparison, Factor, PlanChange, Share, StageRef, human};

use super::diagnosis::{brief, title};
use super::time;
use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

const STAGES_SHOWN: usize = 12;
const SETTINGS_SHOWN: usize = 30;
const PLANS_SHOWN: usize = 8;
/// Smaller parts of the difference are summed up.
const LEAST_SHARE_NAMED: f64 = 0.05;

pub fn comparison(comparison: &Comparison) -> Document {
    let Comparison { before, after, difference_ms, .. } = comparison;
    let mut document = Document::default();
    let name = human::excerpt(after.name.as_deref().unwrap_or_default(), 80);
    let usual = before.duration_ms.unwrap_or(0);
    let share =
        (usual > 0).then(|| format!(" ({:+.0}%)", *difference_ms as f64 / usual as f64 * 100.0));
    let Span(difference, tone, _) = change(*difference_ms);
    document.push(Block::Title(vec![
        Tone::Strong.of(name),
        tone.of(difference + &share.unwrap_or_default()),
    ]));
    let run = |application: &Application| vec![Line::Text(title(application).split_off(1))];
    document.push(Block::Section("Before", run(before)));
    document.push(Block::Section("After", run(after)));
    add_changes(comparison, &mut document);
    document.push(Block::Table(stages(comparison)));
    document.push(Block::Table(totals(comparison)));
    document.push(Block::Section("Notes", Line::list(&comparison.notes)));
    document
}

pub(crate) fn add_changes(comparison: &Comparison, document: &mut Document) {
    document.push(Block::Section("Why", why(comparison)));
    let reasons: Vec<_> =
        named(comparison).0.into_iter().flat_map(|share| &share.reasons).collect();
    let is_untold = |plan: &&PlanChange| {
        !reasons.iter().any(|reason| reason.starts_with(&plan.changes.join(" ")))
    };
    let plans = comparison.plan_changes.iter().take(PLANS_SHOWN).filter(is_untold).map(|plan| {
        format!(
            "{}{}",
            plan.after_query.map(|id| format!("Query {id}: ")).unwrap_or_default(),
            plan.changes.join(" ")
        )
    });
    let plans: Vec<_> = plans.chain(more(comparison.plan_changes.len(), PLANS_SHOWN)).collect();
    document.push(Block::Section("Plans", Line::list(&plans)));
    let value = |value: &Option<String>| value.clone().unwrap_or("unset".into());
    let settings = comparison.setting_changes.iter().take(SETTINGS_SHOWN);
    let settings = settings
        .map(|one| format!("{}: {}, from {}", one.key, value(&one.after), value(&one.before)));
    let settings: Vec<_> =
        settings.chain(more(comparison.setting_changes.len(), SETTINGS_SHOWN)).collect();
    document.push(Block::Section("Settings", Line::list(&settings)));
    document.push(Block::Section("New", comparison.appeared.iter().flat_map(brief).collect()));
    let gone = comparison.went_away.iter().map(|old| {
        Line::Text(vec![Tone::Good.of(old.cause.to_string()), Tone::Faint.of(&old.summary)])
    });
    document.push(Block::Section("Gone", gone.collect()));
}

fn more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("{} more, which --format json lists.", all - shown))
}

fn change(ms: i64) -> Span {
    if ms > 0 { Tone::Warning } else { Tone::Good }.of(human::signed_duration(ms)).worth(ms)
}

fn words(factor: Factor) -> &'static str {
    match factor {
        Factor::Data => "data",
        Factor::Plan => "plan or code",
        Factor::Settings => "settings",
        Factor::Executors => "executors",
        Factor::Environment => "environment",
        Factor::Driver => "driver",
        Factor::Idle => "idle",
        Factor::Unexplained => "unexplained",
    }
}

/// The parts that are worth a line, and the others.
fn named(comparison: &Comparison) -> (Vec<&Share>, Vec<&Share>) {
    let size = |share: &Share| share.ms.unsigned_abs() as f64;
    let moved: f64 = comparison.attribution.iter().map(size).sum();
    comparison.attribution.iter().partition(|share| size(share) >= moved * LEAST_SHARE_NAMED)
}

fn why(comparison: &Comparison) -> Vec<Line> {
    let (named, others) = named(comparison);
    let mut lines = Vec::new();
    for share in named {
        lines.push(Line::Text(vec![change(share.ms), Tone::Strong.of(words(share.factor))]));
        lines.extend(Line::list(&share.reasons));
    }
    let rest = others.iter().map(|share| share.ms).reduce(i64::saturating_add);
    lines.extend(rest.map(|ms| {
        Line::Text(vec![Tone::Faint.of(format!("{}  all else", human::signed_duration(ms)))])
    }));
    lines
}

fn stages(comparison: &Comparison) -> Table {
    let columns = [
        ("Stage", Word),
        ("Was", Word),
        ("Before", Number),
        ("After", Number),
        ("Change", Change),
        ("By", Word),
        ("Work", Prose),
    ];
    let ids = |stages: &[StageRef]| match stages {
        [] => "".into(),
        [only] => Span::from(only.to_string()),
        [first, ..] => format!("{first}, …").into(),
    };
    let rows = comparison.stages.iter().take(STAGES_SHOWN).map(|stage| {
        [
            ids(&stage.after_stages),
            ids(&stage.before_stages),
            time(Some(stage.before_ms).filter(|ms| *ms > 0)),
            time(Some(stage.after_ms).filter(|ms| *ms > 0)),
            change(stage.after_ms.saturating_sub(stage.before_ms)),
            stage.factor.map_or("", words).into(),
            Span::from(&stage.shape),
        ]
    });
    Table::new(columns, rows).without_blank_columns()
}

fn totals(comparison: &Comparison) -> Table {
    let rows = comparison.totals.iter().map(|total| {
        let share = match total.after / total.before {
            _ if total.before == 0.0 => "new".into(),
            times @ 3.0.. => human::times(times),
            times => format!("{:+.0}%", (times - 1.0) * 100.0),
        };
        let [before, after] =
            [total.before, total.after].map(|value| human::quantity(value, total.unit));
        [
            total.metric.clone(),
            before,
            after,
            if total.before == total.after { String::new() } else { share },
        ]
        .map(Span::from)
    });
    Table::new([("In all", Word), ("Before", Number), ("After", Number), ("Change", Number)], rows)
}
