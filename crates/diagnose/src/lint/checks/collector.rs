use sparkwhy_report::{Cause, Severity, Symptom, human};
use sparkwhy_settings::units::GIB;

use crate::draft::Draft;
use crate::lint::{Check, Subject};

/// Each with the first and last JDK that have it.
const COLLECTORS: &[(&str, u16, u16)] = &[
    ("SerialGC", 0, u16::MAX),
    ("ParallelGC", 0, u16::MAX),
    ("G1GC", 0, u16::MAX),
    ("ConcMarkSweepGC", 0, 13),
    ("ZGC", 11, u16::MAX),
];
const LARGE_FOR_SERIAL: i64 = 4 * GIB;
const LARGE_FOR_PARALLEL: i64 = 32 * GIB;

pub(crate) const CHECK: Check = Check {
    id: "collector",
    explanation: &[
        "A garbage collector that the JDK lacks, two at once, or one that stops a large heap for long.",
        "Large means 4 GiB for the serial collector, and 32 GiB for CMS and the parallel one, which \
         is JDK 8's default. The JDK is the event log's, or --java-version, or else the oldest that \
         this Spark runs on.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    ["driver", "executor"].into_iter().filter_map(|side| of_side(subject, side)).collect()
}

fn of_side(subject: &Subject, side: &str) -> Option<Draft> {
    let key = format!("spark.{side}.extraJavaOptions");
    let options = [&key, &format!("spark.{side}.defaultJavaOptions")]
        .map(|key| subject.settings.stated(key).unwrap_or_default())
        .join(" ");
    let chosen: Vec<_> = COLLECTORS
        .iter()
        .filter(|(name, ..)| {
            options.contains(&format!("-XX:+Use{name}"))
                && !options.contains(&format!("-XX:-Use{name}"))
        })
        .collect();
    let ((java, is_certain), heap) =
        (subject.java(), subject.settings.size(&format!("spark.{side}.memory")).unwrap_or(0));
    let warn = |summary| {
        subject.flag(&key, Severity::Warning, Cause::InvalidConfig, Symptom::HighGc, summary)
    };
    let pauses = |name| {
        warn(format!(
            "A full collection by {name} stops a heap of {} for long enough to miss heartbeats.",
            human::bytes(heap)
        ))
    };
    let draft = match chosen[..] {
        [(one, ..), (other, ..), ..] => {
            return subject.run.is_none().then(|| {
                subject
                    .refused(&key, format!("The JVM does not start with both {one} and {other}."))
            });
        }
        [(name, first, last)] if java > *last || is_certain && java < *first => {
            warn(format!("JDK {java} has no {name}."))
        }
        [("ConcMarkSweepGC", ..)] if !is_certain && subject.version.0 >= 3 => {
            warn("JDK 14 and later have no ConcMarkSweepGC, and this Spark may run on them.".into())
        }
        [(name @ "SerialGC", ..)] if heap >= LARGE_FOR_SERIAL => pauses(name),
        [(name @ ("ParallelGC" | "ConcMarkSweepGC"), ..)] if heap >= LARGE_FOR_PARALLEL => {
            pauses(name)
        }
        [] if java == 8 && is_certain && heap >= LARGE_FOR_PARALLEL => pauses(&"ParallelGC"),
        _ => return None,
    };
    Some(draft.advising(["Use -XX:+UseG1GC."]))
}
