use sparkwhy_report::Severity;

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const ADAPTIVE: &str = "spark.sql.adaptive.enabled";
const SKEW: &str = "spark.sql.adaptive.skewJoin.enabled";

pub(crate) const CHECK: Check = Check {
    id: "adaptive-off",
    explanation: &[
        "Adaptive execution, or its splitting of skewed joins, is off in Spark 3.0 or later.",
        "It is on by default from 3.2. Where it is off by default, the finding is information.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let losses = [
        (
            ADAPTIVE,
            "Without adaptive execution, Spark neither merges tiny partitions, splits skewed joins nor broadcasts a side that proves small.",
        ),
        (SKEW, "One hot key then keeps a join waiting for a single task."),
    ];
    let off = losses
        .into_iter()
        .find(|(key, _)| subject.settings.supports(SKEW) && subject.settings.is_off(key));
    let draft = off.map(|(key, loss)| {
        let severity = if subject.states(key) { Severity::Warning } else { Severity::Info };
        subject.ineffective(key, severity, loss.into()).setting(key, "true".to_owned())
    });
    draft.into_iter().collect()
}
