use sparkwhy_model::{Locality, Metric};
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio};
use crate::rules::cluster::queueing;
use crate::rules::{Check, Depth, Rule};

const MOST_OF_THE_TIME: f64 = 0.7;
const CURABLE: f64 = 0.8;
/// No round trip to another process is quicker.
const CALL_MS: f64 = 0.1;

pub(crate) const RULE: Rule = Rule {
    id: "source-wait",
    causes: &[Cause::SlowSource],
    explanation: &[
        "A stage's tasks are off the CPU for 70% of their time, and not for GC, shuffles or \
         Python.",
        "Where the stage reads JDBC or files, or writes, the store is named, with poor locality \
         if most tasks ran away from their data. Where it does not, the job's own code waits, \
         most often for a call that it makes for each row. A host with more slots than cores \
         looks the same, so the confidence is never high without JDBC.",
        "The replay leaves a fifth of the wait. If the job's own waits queue on a single executor or \
         at dynamic allocation's maximum, more executors are suggested too.",
    ],
    depth: Depth::Activity,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (spending, operators, totals) = (stage.spending(), stage.operators(), &stage.stage.totals);
    let wait = spending[Activity::Source].saturating_add(spending[Activity::Waiting]);
    let share = ratio(wait, spending.total());
    if share < MOST_OF_THE_TIME || stage.lists_files() {
        return None;
    }
    let waits = format!(
        "Tasks of stage {} are off the CPU for {} of their {}",
        stage.reference(),
        human::percent(share),
        human::duration(spending.total())
    );
    let (rows, bytes) = (
        totals.records_read(),
        totals[Metric::InputBytes].saturating_add(totals[Metric::OutputBytes]),
    );
    let draft = |confidence, why: String| {
        Draft::new(Cause::SlowSource, Symptom::Slow, confidence, format!("{waits}{why}."))
    };
    let draft = if operators.reads_jdbc() {
        draft(Confidence::High, format!(", reading {} over JDBC", human::counted(rows, "row")))
            .at(operators.scan())
            .advising(["Set the fetchsize option to some thousands: drivers fetch as few as 10 rows a trip. Then see that the database has an index for the query."])
    } else if operators.writes_jdbc() {
        draft(Confidence::Medium, format!(", writing {} over JDBC", human::counted(rows, "row")))
            .advising(["Raise the batchsize option to some thousands, and let the driver join inserts: rewriteBatchedStatements for MySQL, reWriteBatchedInserts for PostgreSQL. Indexes and triggers on the table slow every row."])
    } else if stage.uses_a_store()
        && bytes > 0
        && ratio(wait, rows.max(totals[Metric::OutputRecords]).max(1)) < CALL_MS
    {
        let rate = human::bytes((ratio(bytes, spending.total()) * 1000.0) as i64);
        let far = stage
            .stage
            .tasks
            .iter()
            .filter(|task| matches!(task.locality, Locality::Rack | Locality::Any))
            .count() as i64;
        // An object store is on no executor's host.
        let reads_hdfs = operators.scan().is_some_and(|scan| scan.says(&["hdfs:"]))
            || operators.includes(&["hdfs:"])
            || far < stage.tasks();
        let is_far = far * 2 > stage.tasks() && reads_hdfs && totals[Metric::InputBytes] > 0;
        draft(Confidence::Medium, format!(", and move {rate} a second each to or from storage"))
            .at(operators.scan())
            .or(&[Cause::TooManyCores])
            .advising(is_far.then(|| format!("{} of {} ran away from their data: run executors on the hosts that hold it.", human::count(far), human::counted(stage.tasks(), "task"))))
            .advising(["Check the store's latency and throttling, and that it is in the executors' region. Fewer, larger files need fewer requests."])
    } else {
        let each = (rows > stage.tasks() && ratio(wait, rows) >= CALL_MS).then(|| {
            format!(": {:.1} ms for each of {}", ratio(wait, rows), human::counted(rows, "row"))
        });
        let waits_for_each_row = each.is_some();
        draft(if waits_for_each_row { Confidence::Medium } else { Confidence::Low }, each.unwrap_or_default())
            .or(&[Cause::TooManyCores, Cause::StuckTask])
            .advising(["If the code calls another service, open the connection once for each partition and send rows in batches. A thread dump of an executor shows what it waits for."])
            .with(waits_for_each_row.then(|| queueing::lifted_limit(facts, stage)).flatten())
    };
    Some(
        draft
            .showing([stage.evidence("time off the CPU", wait, Unit::Ms)])
            .in_stage(stage)
            .cured_as(stage.without((wait as f64 * CURABLE) as i64)),
    )
}
