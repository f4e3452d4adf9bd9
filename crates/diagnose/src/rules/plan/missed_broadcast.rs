use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::{MIB, spell_bytes};

use crate::draft::Draft;
use crate::facts::{Facts, SmallSide, StageFacts};
use crate::rules::{Check, Depth, Rule};

const THRESHOLD: &str = "spark.sql.autoBroadcastJoinThreshold";
const TIMES_SMALLER: i64 = 10;
const LARGEST_RDD: i64 = 10 * MIB;
const LEFT: f64 = 1.0 / 3.0;

pub(crate) const RULE: Rule = Rule {
    id: "missed-broadcast",
    causes: &[Cause::MissedBroadcast],
    explanation: &[
        "A join shuffles both sides although one is small enough to broadcast, and at most a \
         tenth of the other.",
        "Small enough means 100 MiB in memory and a twentieth of the smaller heap, the driver's \
         or an executor's. The join's type must allow that side to be broadcast. In a join of the JVM's RDDs, it must shuffle at most 10 MiB and a hundredth of the other.",
        "The replay takes the shuffle's cost off the large side's stage, and two thirds off the \
         join's.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let Some(join) = stage.operators().shuffle_join() else { return of_rdds(facts, stage) };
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

/// The log has only compressed sizes here, so the small side must be far smaller.
fn of_rdds(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let joins = stage.stage.rdds.iter().any(|rdd| {
        rdd.name == "CoGroupedRDD"
            && ["join", "leftOuterJoin", "rightOuterJoin"].contains(&rdd.operation.as_str())
    });
    let mut sides: Vec<_> = stage
        .writers()
        .into_iter()
        .filter(|_| joins)
        .map(|writer| facts.about(writer))
        .collect::<Option<_>>()?;
    let bytes = |side: &StageFacts| side.stage.totals[Metric::ShuffleWriteBytes];
    sides.sort_by_key(|side| bytes(side));
    let [small, large] = sides[..] else { return None };
    if bytes(small) > LARGEST_RDD
        || bytes(large) / TIMES_SMALLER / TIMES_SMALLER < bytes(small).max(1)
    {
        return None;
    }
    let summary = format!(
        "A join of RDDs shuffles {} to meet a side of only {}.",
        human::bytes(bytes(large)),
        human::bytes(bytes(small))
    );
    let draft = Draft::new(Cause::MissedBroadcast, Symptom::Slow, Confidence::Medium, summary)
        .showing([small.evidence("small side", bytes(small), Unit::Bytes), large.evidence("large side", bytes(large), Unit::Bytes)])
        .advising(["Spark never broadcasts a join of RDDs. Broadcast the small side's collectAsMap(), and look its keys up in a map over the large one."])
        .cured_as(stage.scaled(LEFT))
        .cured_as(large.without(large.shuffle_write_cost()));
    Some(draft.in_stage(stage))
}
