use sparkwhy_report::{Account, Activity, Resources, WhatIf, human};

use crate::document::{Block, Document, Fit, Line, Span, Table, Tone};

/// Smaller parts are summed up as "other".
const LEAST_SHARE_NAMED: f64 = 0.02;

pub(super) fn add(account: &Account, document: &mut Document) {
    document.push(Block::Section("Time", time(account).into_iter().collect()));
    document.push(Block::Section("Held", resources(&account.resources).into_iter().collect()));
    document.push(Block::Table(what_if(&account.what_if)));
}

fn time(account: &Account) -> Option<Line> {
    let total = account.time.iter().map(|part| part.ms as f64).sum::<f64>();
    let (named, others): (Vec<_>, Vec<_>) = account
        .time
        .iter()
        .map(|part| (words(part.activity), part.ms))
        .partition(|(_, ms)| *ms as f64 >= total * LEAST_SHARE_NAMED);
    let other =
        others.iter().map(|(_, ms)| *ms).reduce(i64::saturating_add).map(|ms| ("other", ms));
    let parts = named.into_iter().chain(other).map(|(name, ms)| {
        format!("{name} {} ({})", human::duration(ms), human::percent(ms as f64 / total))
    });
    (total > 0.0).then(|| Line::plain(parts.collect::<Vec<_>>().join(", ")))
}

pub(crate) fn words(activity: Activity) -> &'static str {
    match activity {
        Activity::Executors => "waiting for executors",
        Activity::Driver => "driver",
        Activity::Listing => "file listing",
        Activity::Idle => "idle",
        Activity::Compute => "compute",
        Activity::Python => "Python",
        Activity::Gc => "GC",
        Activity::ShuffleRead => "shuffle read",
        Activity::ShuffleWrite => "shuffle write",
        Activity::Spill => "spill",
        Activity::Source => "source wait",
        Activity::Waiting => "tasks off the CPU",
        Activity::Scheduling => "scheduling",
        Activity::Retries => "retries",
        Activity::Unrecorded => "not recorded",
    }
}

pub(crate) fn resources(resources: &Resources) -> Option<Line> {
    let cores = Some(resources.core_hours_held).filter(|held| *held > 0.0)?;
    let mut text = format!(
        "{} core-hours, {} used",
        amount(cores),
        human::percent(resources.core_hours_used / cores)
    );
    if let Some(held) = resources.memory_hours_held.filter(|held| *held > 0.0) {
        text += &format!("; {} GiB-hours", amount(held));
        text.extend(
            resources
                .memory_hours_used
                .map(|used| format!(", {} used at peak", human::percent(used / held))),
        );
    }
    text.extend(resources.cost.map(|cost| {
        format!("; costs {} {}", amount(cost), resources.currency.as_deref().unwrap_or_default())
    }));
    Some(Line::plain(text.trim_end()))
}

/// To two significant digits at least.
fn amount(value: f64) -> String {
    match value {
        100.0.. => human::count(value.round() as i64),
        _ => format!(
            "{value:.*}",
            (1.0 - (value * 1.005).max(1e-5).log10().floor()).max(1.0) as usize
        ),
    }
}

pub(crate) fn what_if(curve: &[WhatIf]) -> Table {
    use Fit::*;
    let columns = [
        ("Executors", Number),
        ("Slots", Number),
        ("Run time", Number),
        ("Core-hours", Number),
        ("Cost", Number),
        ("", Prose),
    ];
    let rows = curve.iter().map(|point| {
        let notes =
            [(point.factor == 1.0, "this run"), (point.knee, "knee: best time for the cost")];
        let notes: Vec<_> =
            notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
        [
            Span::from(format!("{}x", point.factor)),
            human::count(point.slots).into(),
            super::time(Some(point.duration_ms)),
            amount(point.core_hours).into(),
            point.cost.map(amount).unwrap_or_default().into(),
            Tone::Faint.of(notes.join("; ")),
        ]
    });
    Table::new(columns, rows).without_blank_columns()
}
