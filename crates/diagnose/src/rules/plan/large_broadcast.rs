use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::{MIB, spell_bytes};
use sparkwhy_simulate::Change;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts};
use crate::rules::{Check, Depth, Rule};

const THRESHOLD: &str = "spark.sql.autoBroadcastJoinThreshold";
const USUAL_THRESHOLD: i64 = 10 * MIB;
const LARGE: i64 = 100 * MIB;

pub(crate) const RULE: Rule = Rule {
    id: "large-broadcast",
    causes: &[Cause::BroadcastTooLarge],
    explanation: &[
        "A join broadcasts a table of 100 MiB or more, and executors wait while the driver builds \
         and sends it.",
        "The replay drops the driver's time for building and sending, and each executor's for \
         reading it, taken to be as long.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let broadcasts =
        stage.operators().input_exchanges().filter(|exchange| exchange.is(&["Broadcast"]));
    let (size, exchange) = broadcasts
        .filter_map(|exchange| Some((exchange.metric("data size")?, exchange)))
        .max_by_key(|(size, _)| *size)
        .filter(|(size, _)| *size >= LARGE)?;
    let in_driver = ["time to build", "time to broadcast"]
        .iter()
        .filter_map(|name| exchange.metric(name))
        .fold(0, i64::saturating_add);
    let summary = format!(
        "A join broadcasts {}, which the driver takes {} to build and send, and every executor must hold whole.",
        human::bytes(size),
        human::duration(in_driver)
    );
    let start = stage.stage.started()?;
    let first_wave = stage
        .tasks()
        .min(stage.slots())
        .saturating_mul(in_driver / 2)
        .min(stage.stage.task_duration / 2);
    let change = Change {
        driver: [(start.saturating_sub(in_driver), start)].into(),
        ..stage.without(first_wave)
    };
    let threshold = stage
        .run
        .settings_of(stage.stage)
        .size(THRESHOLD)
        .filter(|threshold| *threshold > USUAL_THRESHOLD);
    let draft = Draft::new(Cause::BroadcastTooLarge, Symptom::Slow, Confidence::Medium, summary)
        .showing([stage.evidence("broadcast size", size, Unit::Bytes), stage.evidence("time to build and send", in_driver, Unit::Ms)])
        .at(exchange)
        .advising(["Remove any broadcast hint so that the join shuffles, or broadcast only the rows and columns that are used."])
        .setting(THRESHOLD, threshold.map(|_| spell_bytes(USUAL_THRESHOLD)));
    Some(draft.cured_as(change).in_stage(stage))
}
