use sparkwhy_model::{Measure, Metric};
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::MIB;
use sparkwhy_simulate::Edit;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts};
use crate::fixes;
use crate::rules::{Check, Depth, Rule};

const WAVES: i64 = 10;
const FEWEST: i64 = 100;
const TINY_MS: i64 = 150;
const LITTLE_BYTES: i64 = MIB;
const LITTLE_ROWS: i64 = 20_000;

pub(crate) const RULE: Rule = Rule {
    id: "tiny-tasks",
    causes: &[Cause::TooManyPartitions],
    explanation: &[
        "A stage runs 100 tasks or more, in 10 waves or more, that each take under 150 ms, or \
         300 ms with Python, and hold little data.",
        "Most of such a task's time is the fixed cost of scheduling it, opening its shuffle files \
         and starting its Python worker.",
        "The replay keeps what the tasks took beyond the quickest quarter's time, and runs that \
         in two waves.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (tasks, slots, operators) = (stage.tasks(), stage.slots(), stage.operators());
    if tasks < WAVES.saturating_mul(slots) || tasks < FEWEST || stage.lists_files() {
        return None;
    }
    let (median, totals) = (stage.median(Measure::Duration)?, &stage.stage.totals);
    let (bytes, rows) = (
        totals.bytes_read().saturating_add(totals[Metric::ShuffleWriteBytes]) / tasks,
        totals.records_read() / tasks,
    );
    if median > TINY_MS * if operators.runs_python() { 2 } else { 1 }
        || bytes > LITTLE_BYTES
        || rows > LITTLE_ROWS
    {
        return None;
    }
    let fixed = stage.stage.tasks.quantiles(Measure::Duration, &[0.25])?[0];
    let wanted = (slots * 2).max(totals.bytes_read() / (64 * MIB));
    let work = stage.stage.task_duration.saturating_sub(fixed.saturating_mul(tasks - wanted));
    let summary = format!(
        "Stage {} runs {} of {} each on {}; the median holds {}.",
        stage.reference(),
        human::counted(tasks, "task"),
        human::duration(median),
        human::counted(slots, "slot"),
        human::bytes(stage.median(Measure::BytesRead)?)
    );
    let mut draft = Draft::new(
        Cause::TooManyPartitions,
        Symptom::Slow,
        if tasks >= 5 * WAVES * slots { Confidence::High } else { Confidence::Medium },
        summary,
    )
    .showing([
        stage.evidence("tasks", tasks, Unit::Count),
        stage.evidence("median task duration", median, Unit::Ms),
    ])
    .fixed_by(fixes::fewer_partitions(stage, wanted))
    .cured_as(stage.edited(Edit::Even { tasks: wanted, work }));
    // Whoever writes the shuffle opens a file for each of these partitions.
    for writer in stage
        .writers()
        .into_iter()
        .filter_map(|writer| facts.about(writer))
        .filter(|writer| writer.tasks() < tasks)
    {
        draft = draft.cured_as(writer.without(writer.spending()[Activity::ShuffleWrite]));
    }
    // One number is usually behind all the stages that have it.
    Some(Draft { identity: format!("{tasks} partitions"), ..draft }.in_stage(stage))
}
