use sparkwhy_report::{Cause, Confidence, Fix, Severity, Symptom, Unit, human};

use crate::draft::{Draft, Harm};
use crate::facts::{Facts, Trend, ratio};
use crate::fixes;
use crate::rules::{Check, Depth, Rule};

const GROWTH: f64 = 1.5;
const NO_PAUSE: f64 = 0.9;

pub(crate) const RULE: Rule = Rule {
    id: "streaming-backlog",
    causes: &[Cause::StreamingBacklog],
    explanation: &[
        "A stream falls behind: Kafka's lag keeps growing, or its batches follow each other with \
         no pause and either grow or outlast their trigger. Growth alone may be a rise in traffic, \
         and is a warning.",
        "The log does not state the trigger, and a stream with none also runs without a pause. So \
         the last third of the batches is compared with the first, after two for warm-up, and the \
         driver log's \"Current batch is falling behind\" counts where most batches have it.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let complaints: u64 = facts
        .run
        .logs
        .iter()
        .flat_map(|log| &log.records)
        .filter(|record| record.text.contains("Current batch is falling behind"))
        .map(|record| record.count)
        .sum();
    facts
        .run
        .streams
        .values()
        .filter_map(|stream| backlog(facts, &Trend::of(stream)?, complaints))
        .collect()
}

fn backlog(facts: &Facts, trend: &Trend, complaints: u64) -> Option<Draft> {
    let (rows, time, lag) = (
        trend.change(|batch| batch.input_rows),
        trend.change(|batch| batch.duration),
        trend.change(|batch| batch.offsets_behind.unwrap_or(0)),
    );
    let grows = |(early, late): (i64, i64)| late > 0 && ratio(late, early.max(1)) >= GROWTH;
    let is_late =
        complaints as usize * 3 >= trend.batches.len() * 2 && facts.run.streams.len() == 1;
    let (confidence, sign) = match () {
        () if grows(lag) && lag.1 > rows.1 => (
            Confidence::High,
            format!("its lag grew from {} to {} offsets", human::count(lag.0), human::count(lag.1)),
        ),
        () if trend.busy_share() < NO_PAUSE => return None,
        () if grows(rows) && grows(time) => (
            if is_late { Confidence::High } else { Confidence::Medium },
            format!(
                "a batch grew from {} in {} to {} in {}",
                human::counted(rows.0, "row"),
                human::duration(time.0),
                human::count(rows.1),
                human::duration(time.1)
            ),
        ),
        () if is_late => (
            Confidence::High,
            format!(
                "{complaints} of its batches outlasted their trigger, at {} each",
                human::duration(time.1)
            ),
        ),
        () => return None,
    };
    let draft = Draft::new(Cause::StreamingBacklog, Symptom::Slow, confidence, format!("{} falls behind: {sign}.", trend.subject()))
        .showing([trend.evidence(facts, "batch duration", time.1, Unit::Ms), trend.evidence(facts, "rows in a batch", rows.1, Unit::Count)])
        .advising(["Make a batch cheaper (see the other findings), or add executors and source partitions. A longer trigger helps only if a batch's fixed cost is what takes the time."])
.with(more_slots(facts));
    let severity =
        if confidence == Confidence::High { Severity::Critical } else { Severity::Warning };
    Some(Draft { identity: trend.subject(), ..draft }.costing(Harm::Stated(severity)))
}

/// More executors help only while a batch's tasks queue.
fn more_slots(facts: &Facts) -> Option<Fix> {
    let stage = facts.stages.iter().max_by_key(|stage| stage.stage.task_duration)?;
    let waves = Some(stage.tasks() / stage.slots()).filter(|waves| *waves >= 2)?.min(4);
    let mut fix = fixes::executors(stage, stage.executors().count() as i64 * waves);
    fix.arithmetic.push(format!(
        "A batch has {} for {}.",
        human::counted(stage.tasks(), "task"),
        human::counted(stage.slots(), "slot")
    ));
    Some(fix)
}
