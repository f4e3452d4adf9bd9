use sparkwhy_model::Metric;
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Cache, Facts, StageFacts};
use crate::rules::{Check, Depth, Rule};

const SERIALIZER: &str = "spark.serializer";
const FEWEST_RECORDS: i64 = 100_000;
const SMALLEST_OBJECT: i64 = 20;
const PLAUSIBLE_MICROS: std::ops::Range<f64> = 1.0..50.0;

pub(crate) const RULE: Rule = Rule {
    id: "java-serializer",
    causes: &[Cause::SlowSerializer],
    explanation: &[
        "An RDD job shuffles many objects with Java serialization, and the stages on both sides \
         are busy on the CPU; or it rereads them from a cache that is serialized or on disk.",
        "SQL and Python shuffles do not use that serializer, and pairs of primitives or strings \
         get Kryo by themselves. Spark does not time serialization, so the rule needs records of \
         20 bytes or more, and 1 to 50 µs of CPU for each.",
        "The replay takes half of the CPU time off those stages.",
    ],
    depth: Depth::Layout,
    check: Check::Stages(check),
};

fn check(facts: &Facts, stages: &[&StageFacts]) -> Vec<Draft> {
    if facts.run.settings.stated(SERIALIZER).is_some_and(|class| !class.contains("JavaSerializer"))
    {
        return Vec::new();
    }
    let of_serialized_caches: foldhash::HashSet<_> = Cache::all(facts)
        .filter(|cache| !cache.rdd.level.deserialized)
        .flat_map(|cache| cache.readers)
        .map(|reader| reader.stage.key)
        .collect();
    stages
        .iter()
        .filter_map(|stage| {
            in_reader(facts, stage, of_serialized_caches.contains(&stage.stage.key))
        })
        .collect()
}

fn in_reader(facts: &Facts, reader: &StageFacts, has_serialized_cache: bool) -> Option<Draft> {
    if reader.operators().includes(&["Exchange", "ShuffledRowRDD", "Python"]) {
        return None;
    }
    let totals = &reader.stage.totals;
    let (records, bytes, route) = match totals[Metric::ShuffleReadRecords] {
        0 if has_serialized_cache => {
            (totals[Metric::InputRecords], totals[Metric::InputBytes], "come from a cache")
        }
        shuffled => (shuffled, totals.shuffle_read_bytes(), "cross a shuffle"),
    };
    if records < FEWEST_RECORDS || bytes / records < SMALLEST_OBJECT {
        return None;
    }
    let stages: Vec<_> = reader
        .writers()
        .into_iter()
        .filter(|_| totals[Metric::ShuffleReadRecords] > 0)
        .filter_map(|writer| facts.about(writer))
        .chain(facts.stage(reader.stage.key))
        .collect();
    let micros: f64 =
        stages.iter().map(|stage| stage.micros_each(Activity::Compute, records)).sum();
    if !PLAUSIBLE_MICROS.contains(&micros)
        || !PLAUSIBLE_MICROS.contains(&(2.0 * reader.micros_each(Activity::Compute, records)))
    {
        return None;
    }
    let summary = format!(
        "{} {route} in Java's serialization, at {} and {micros:.0} µs of CPU each.",
        human::counted(records, "object"),
        human::bytes(bytes / records)
    );
    let draft = Draft::new(Cause::SlowSerializer, Symptom::Slow, Confidence::Low, summary)
        .or(&[Cause::SlowUdf])
        .showing([reader.evidence("records read", records, Unit::Count)])
        .advising(["Use Kryo, and register their classes in spark.kryo.classesToRegister. A Dataset needs neither."])
        .setting(SERIALIZER, "org.apache.spark.serializer.KryoSerializer".to_owned());
    let draft = stages.iter().fold(draft, |draft, stage| {
        draft.cured_as(stage.without(stage.spending()[Activity::Compute] / 2))
    });
    Some(Draft { identity: SERIALIZER.into(), ..draft }.in_stage(reader))
}
