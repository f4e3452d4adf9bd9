use sparkwhy_model::Metric;
use sparkwhy_report::{Activity, Cause, Conf, Confidence, Fix, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts, ratio};
use crate::rules::{Check, Depth, Rule};

/// Compressed bytes that one core puts out in a millisecond.
const CODECS: &[(&str, i64)] = &[
    ("bzip2", 1000),
    ("xz", 500),
    ("brotli", 2000),
    ("zstd", 1000),
    ("gzip", 8000),
    ("deflate", 8000),
    ("zlib", 8000),
];
const ZSTD_LEVEL: &str = "spark.hadoop.parquet.compression.codec.zstd.level";
const HIGH_LEVEL: i64 = 10;
/// From here on zstd searches as hard as xz does, at half the rate above.
const HIGHEST_LEVELS: i64 = 18;

pub(crate) const RULE: Rule = Rule {
    id: "costly-output",
    causes: &[Cause::SlowOutput],
    explanation: &[
        "A stage that is busy on the CPU writes with gzip, bzip2, xz, brotli or deflate, or with \
         zstd at level 10 or more.",
        "Spark does not time compression. The replay prices each codec by the bytes that it put \
         out, at rates typical of one core, up to three quarters of the stage's CPU time.",
    ],
    depth: Depth::Layout,
    check: Check::Stage(check),
};

pub(crate) struct Compression {
    codec: &'static str,
    /// On a typical core.
    pub cost_ms: i64,
    /// Empty where the writer's own option chose the codec.
    cure: Conf,
}

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let Compression { codec, cost_ms, cure } = slow_compression(stage)?;
    let bytes = stage.stage.totals[Metric::OutputBytes];
    let summary = format!(
        "Stage {} compresses its {} of output with {codec}, which takes about {} of its time.",
        stage.reference(),
        human::bytes(bytes),
        human::percent(ratio(cost_ms, stage.stage.task_duration))
    );
    let draft = Draft::new(Cause::SlowOutput, Symptom::Slow, Confidence::Medium, summary)
        .showing([stage.evidence("bytes written", bytes, Unit::Bytes)])
        .at(stage.operators().write())
        .advising(["Write with snappy, or zstd at its default level, if the readers can take it; and Parquet rather than text."])
        .with(Fix { conf: cure, ..Fix::default() });
    Some(draft.cured_as(stage.without(cost_ms)).in_stage(stage))
}

pub(crate) fn slow_compression(stage: &StageFacts) -> Option<Compression> {
    let bytes = Some(stage.stage.totals[Metric::OutputBytes]).filter(|bytes| *bytes > 0)?;
    let write = stage.operators().write()?;
    let settings = stage.run.settings_of(stage.stage);
    let of_format = [
        ("Parquet", "spark.sql.parquet.compression.codec"),
        ("ORC", "spark.sql.orc.compression.codec"),
        ("Avro", "spark.sql.avro.compression.codec"),
    ];
    let key = of_format.iter().find(|(format, _)| write.says(&[format])).map(|(_, key)| *key);
    let by_option =
        ["compression=", "compression ->", "codec="].iter().find_map(|name| write.option(name));
    let codec = by_option.as_deref().or_else(|| settings.stated(key?))?.to_lowercase();
    let own_level = write.option("zstd.level");
    let level = own_level
        .as_deref()
        .or_else(|| settings.stated(ZSTD_LEVEL))
        .and_then(|level| level.parse::<i64>().ok());
    let is_slow = |(name, _): &&(&str, i64)| {
        codec.contains(name) && (*name != "zstd" || level >= Some(HIGH_LEVEL))
    };
    let (name, bytes_per_ms) = CODECS.iter().find(is_slow)?;
    let effort = if *name == "zstd" && level >= Some(HIGHEST_LEVELS) { 2 } else { 1 };
    let cost_ms = (bytes / bytes_per_ms * effort).min(stage.spending()[Activity::Compute] / 4 * 3);
    let cure = match *name {
        "zstd" => own_level.is_none().then_some((ZSTD_LEVEL, "3")),
        _ => key.filter(|_| by_option.is_none()).map(|key| (key, "snappy")),
    };
    let cure = cure.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
    Some(Compression { codec: name, cost_ms, cure })
}
