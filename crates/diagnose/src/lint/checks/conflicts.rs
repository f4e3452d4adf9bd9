use sparkwhy_report::{Severity, human};
use sparkwhy_settings::units::{MIB, SECOND};

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const HEARTBEAT: &str = "spark.executor.heartbeatInterval";
const TIMEOUT: &str = "spark.network.timeout";
const OFF_HEAP: &str = "spark.memory.offHeap.enabled";
const OFF_HEAP_SIZE: &str = "spark.memory.offHeap.size";
const SMALLEST_HEAP: i64 = 450 * MIB;

pub(crate) const CHECK: Check = Check {
    id: "setting-conflicts",
    explanation: &[
        "Settings that contradict each other, or pass a limit that Spark checks as it starts.",
        "The heartbeat must be below the network timeout, a task must fit an executor's cores, and \
         a heap must have 450 MiB and no -Xmx. Off-heap memory needs both its switch and its size.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let mut drafts: Vec<_> =
        [heartbeat(subject), off_heap(subject), codec(subject)].into_iter().flatten().collect();
    for (lesser, greater) in [
        ("spark.task.cpus", "spark.executor.cores"),
        ("spark.executor.cores", "spark.cores.max"),
        ("spark.dynamicAllocation.minExecutors", "spark.dynamicAllocation.maxExecutors"),
        ("spark.dynamicAllocation.initialExecutors", "spark.dynamicAllocation.maxExecutors"),
        ("spark.executor.instances", "spark.dynamicAllocation.maxExecutors"),
    ] {
        let applies = !greater.contains("dynamic")
            || subject.settings.is_on("spark.dynamicAllocation.enabled");
        let counts = subject.stated_count(lesser).zip(subject.stated_count(greater));
        drafts.extend(counts.filter(|(low, high)| applies && low > high).map(|(low, high)| {
            subject
                .refused(lesser, format!("It is {low}, above {greater} ({high})."))
                .setting(lesser, (high > 0).then(|| high.to_string()))
        }));
    }
    for side in ["driver", "executor"] {
        let (heap, options) =
            (format!("spark.{side}.memory"), format!("spark.{side}.extraJavaOptions"));
        let has_unit = subject.settings.number(&heap).is_none();
        drafts.extend(
            subject
                .stated_bytes(&heap)
                .filter(|bytes| has_unit && *bytes < SMALLEST_HEAP && subject.run.is_none())
                .map(|bytes| {
                    subject
                        .refused(
                            &heap,
                            format!(
                                "Spark does not start on {}: it needs 450 MiB.",
                                human::bytes(bytes)
                            ),
                        )
                        .setting(&heap, "1g".to_owned())
                }),
        );
        drafts.extend(subject.settings.stated(&options).filter(|text| text.contains("-Xmx")).map(
            |_| {
                subject
                    .refused(&options, "Spark refuses -Xmx among the JVM's options.".into())
                    .advising([format!("Set the heap with {heap}.")])
            },
        ));
    }
    let mebibytes = [
        ("spark.rpc.message.maxSize", subject.stated_count("spark.rpc.message.maxSize")),
        (
            "spark.kryoserializer.buffer.max",
            subject.stated_bytes("spark.kryoserializer.buffer.max").map(|bytes| bytes / MIB),
        ),
    ];
    drafts.extend(mebibytes.into_iter().filter(|(_, size)| *size >= Some(2048)).map(|(key, _)| {
        subject
            .refused(key, "It must be under 2048 MiB, which a bare number counts.".into())
            .setting(key, "2047".to_owned())
    }));
    drafts
}

fn heartbeat(subject: &Subject) -> Option<Draft> {
    let (beat, timeout) = (subject.settings.time(HEARTBEAT)?, subject.settings.time(TIMEOUT)?);
    (beat >= timeout).then(|| {
        let [beat_text, timeout_text] = [beat, timeout].map(|nanos| human::duration(nanos / 1_000_000));
        let key = if subject.states(HEARTBEAT) { HEARTBEAT } else { TIMEOUT };
        subject.refused(key, format!("The heartbeat interval ({beat_text}) must be well below {TIMEOUT} ({timeout_text}), or Spark does not start."))
            .advising(["A longer interval never helps: to ride out pauses, raise the timeout alone."])
            .setting(HEARTBEAT, (beat > 10 * SECOND).then(|| "10s".into()))
            .setting(TIMEOUT, (timeout < 30 * SECOND).then(|| "120s".into()))
    })
}

fn off_heap(subject: &Subject) -> Option<Draft> {
    let size = subject.settings.size(OFF_HEAP_SIZE)?;
    match size {
        1.. if subject.settings.is_off(OFF_HEAP) => Some(
            subject
                .ineffective(
                    OFF_HEAP_SIZE,
                    Severity::Warning,
                    format!(
                        "Spark does not use these {}, since {OFF_HEAP} is off.",
                        human::bytes(size)
                    ),
                )
                .advising([format!(
                    "Remove it, or set {OFF_HEAP}=true, which adds that much to each container."
                )]),
        ),
        0 if subject.settings.is_on(OFF_HEAP) => Some(
            subject
                .refused(
                    OFF_HEAP,
                    format!("Spark does not start with it on and no {OFF_HEAP_SIZE}."),
                )
                .setting(OFF_HEAP, "false".to_owned()),
        ),
        _ => None,
    }
}

fn codec(subject: &Subject) -> Option<Draft> {
    let key = "spark.io.compression.codec";
    let is_known = |name: &str| {
        name.contains(['.', '$', '{'])
            || ["lz4", "lzf", "snappy", "zstd"].contains(&&*name.to_lowercase())
    };
    let name = subject.settings.stated(key).filter(|name| !is_known(name))?;
    let summary = format!(
        "It takes lz4, lzf, snappy, zstd or a class, not \"{}\".",
        human::excerpt(name, 60)
    );
    Some(subject.refused(key, summary).setting(key, "zstd".to_owned()))
}
