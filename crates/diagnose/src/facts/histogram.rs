//! Which classes fill a heap, and whose they are.

use sparkwhy_model::{HeapClass, Process, Run, TextLog};
use sparkwhy_report::{Cause, Confidence, Evidence, Symptom, Unit, human};

use super::ratio;
use crate::draft::{Draft, advice};
use crate::trace::Frame;

/// Arrays and strings hold most bytes in any heap, so a class with this share can be their owner.
const TELLING_SHARE: f64 = 0.05;

const SPARKS_OWN: &[(&str, Cause)] = &[
    ("CachedBatch", Cause::CacheThrash),
    ("sql.catalyst.expressions.Attribute", Cause::DriverHeapTooSmall),
    ("sql.catalyst.plans.", Cause::DriverHeapTooSmall),
    ("FileStatus", Cause::DriverHeapTooSmall),
    ("MapStatus", Cause::DriverHeapTooSmall),
    ("CompactBuffer", Cause::SkewedGrouping),
];

pub(crate) fn of_process(run: &Run, driver: bool) -> Option<Draft> {
    let is_its = |log: &&std::sync::Arc<TextLog>| {
        log.process == Process::Unknown || (log.process == Process::Driver) == driver
    };
    run.logs.iter().filter(is_its).find_map(|log| read(log))
}

pub(crate) fn read(log: &TextLog) -> Option<Draft> {
    let histogram = log.histogram.as_ref()?;
    let share = |class: &HeapClass| ratio(class.bytes, histogram.total_bytes);
    let owner =
        histogram.classes.iter().filter(|class| share(class) >= TELLING_SHARE).find_map(|class| {
            let name = class.name.trim_start_matches('[').trim_start_matches('L');
            let is_users =
                name.len() > 1 && Frame { method: name, file: "", line: None }.is_users();
            let known =
                SPARKS_OWN.iter().find(|(part, _)| name.contains(part)).map(|(_, cause)| *cause);
            Some((class, known.or(is_users.then_some(Cause::UserMemory))?))
        });
    let top = histogram
        .classes
        .iter()
        .take(3)
        .map(|class| format!("{} ({})", readable(&class.name), human::percent(share(class))));
    let mut summary = format!(
        "Of {} on the heap, the most is in {}.",
        human::bytes(histogram.total_bytes),
        human::list(top, 3)
    );
    let (cause, confidence, step) = match owner {
        Some((class, cause)) => {
            summary += &format!(
                " It holds {} of {}.",
                human::counted(class.instances, "instance"),
                readable(&class.name)
            );
            (
                cause,
                Confidence::Medium,
                "Find what holds on to those objects, and bound or release it.",
            )
        }
        None => (
            Cause::Unknown,
            Confidence::Low,
            "No class says who owns them. A heap dump would: -XX:+HeapDumpOnOutOfMemoryError.",
        ),
    };
    let evidence = |class: &HeapClass| Evidence {
        metric: class.name.clone(),
        value: class.bytes.into(),
        unit: Unit::Bytes,
        source: log.source.clone(),
        line: Some(class.line),
    };
    let shown = histogram.classes.iter().take(5).map(evidence);
    Some(
        Draft::new(cause, Symptom::HighGc, confidence, summary)
            .showing(shown)
            .fixed_by(advice([step])),
    )
}

fn readable(name: &str) -> String {
    let element = name.trim_start_matches('[');
    let primitives = [
        ("B", "byte"),
        ("C", "char"),
        ("I", "int"),
        ("J", "long"),
        ("D", "double"),
        ("F", "float"),
        ("S", "short"),
        ("Z", "boolean"),
    ];
    let spelled = primitives
        .iter()
        .find(|(code, _)| *code == element)
        .map(|(_, word)| *word)
        .or_else(|| element.strip_prefix('L')?.strip_suffix(';'));
    format!("{}{}", spelled.unwrap_or(element), "[]".repeat(name.len() - element.len()))
}
