use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::{MIB, spell_bytes};

use crate::draft::Draft;
use crate::facts::{Facts, SmallSide, StageFacts};
use crate::rules::{Check, Depth, Rule};

const THRESHOLD: &str = "spark.sql.autoBroadcastJoinThreshold";
const TIMES_SMALLER: i64 = 10;
const LEFT: f64 = 1.0 / 3.0;

pub(crate) const RULE: Rule = Rule {
    id: "missed-broadcast",
    causes: &[Cause::MissedBroadcast],
    explanation: &[
        "A join shuffles both sides although one is small enough to broadcast, and at most a \
         tenth of the other.",
        "Small enough means 100 MiB in memory and a twentieth of the smaller heap, the driver's \
         or an executor's. The join's type must allow that side to be broadcast.",
        "The replay takes the shuffle's cost off the large side's stage, and two thirds off the \
         join's.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let join = stage.operators().shuffle_join()?;
    let SmallSide { name, bytes: size, rows, large, large_bytes: large_size } =
        SmallSide::of(stage, join)?;
    let settings = facts.run.settings_of(stage.stage);
    // If the next operator needs the same partitioning, the shuffle stays.
    if large_size / TIMES_SMALLER < size || stage.operators().partitioning_is_reused_above(join) {
        return None;
    }
    let summary = format!(
        "The join on {} shuffles {} to meet a side of only {}.",
        human::excerpt(&stage.operators().keys(), 80),
        human::bytes(large_size),
        human::bytes(size)
    );
    let threshold = settings.size(THRESHOLD).unwrap_or(-1);
    let wanted = (size / MIB + 1).saturating_mul(2).max(10) * MIB;
    let why = match threshold {
        ..0 => format!("{THRESHOLD} turns broadcasts off"),
        _ if threshold < size => format!("it is over {THRESHOLD} ({})", human::bytes(threshold)),
        _ => "Spark took it for larger when it planned, or a hint forbids it".to_owned(),
    };
    let rows = rows.map(|rows| format!(" of {}", human::counted(rows, "row"))).unwrap_or_default();
    let mut draft = Draft::new(
        Cause::MissedBroadcast,
        Symptom::Slow,
        if threshold < size { Confidence::High } else { Confidence::Medium },
        summary,
    )
    .showing([
        stage.evidence("small side", size, Unit::Bytes),
        stage.evidence("large side", large_size, Unit::Bytes),
    ])
    .at(join)
    .advising([format!(
        "Wrap the {name} side{rows} in broadcast(). It was not broadcast because {why}."
    )])
    .setting(THRESHOLD, (threshold < size).then(|| spell_bytes(wanted)))
    .cured_as(stage.scaled(LEFT));
    if let Some(writer) = facts.about(large.writer()) {
        draft = draft.cured_as(writer.without(writer.shuffle_write_cost()));
    }
    Some(draft.in_stage(stage))
}
