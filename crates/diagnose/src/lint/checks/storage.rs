use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Severity, Symptom, human};
use sparkwhy_settings::units::{GIB, MIB, parse_bytes};
use sparkwhy_settings::{DefaultValue, Entry, Manager};

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const POOL: &str = "spark.hadoop.fs.s3a.connection.maximum";
const THREADS: &str = "spark.hadoop.fs.s3a.threads.max";
const FAST_UPLOAD: &str = "spark.hadoop.fs.s3a.fast.upload";
const BUFFER: &str = "spark.hadoop.fs.s3a.fast.upload.buffer";
const PART_SIZE: &str = "spark.hadoop.fs.s3a.multipart.size";
const ACTIVE_PARTS: &str = "spark.hadoop.fs.s3a.fast.upload.active.blocks";
const SHORT_CIRCUIT: &str = "spark.hadoop.dfs.client.read.shortcircuit";
const SOCKET: &str = "spark.hadoop.dfs.domain.socket.path";
const LOCAL_DIR: &str = "spark.local.dir";
const HEAVY_PARTITIONS: i64 = 1000;
const HEAVY_BYTES_AN_EXECUTOR: i64 = 50 * GIB;

pub(crate) const CHECK: Check = Check {
    id: "storage-settings",
    explanation: &[
        "S3A's connection pool and upload buffers, HDFS's short-circuit reads, and local directories.",
        "The pool must exceed the upload threads. Buffers in memory take a part's size for each \
         active part of each task. Shuffle is heavy from 1,000 partitions, or in an event log from \
         50 GiB for each executor. Defaults are those of the Hadoop that Spark's release bundles.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    [pool, fast_upload, buffers, part_size, short_circuit, local_directory]
        .iter()
        .filter_map(|check| check(subject))
        .collect()
}

fn pool(subject: &Subject) -> Option<Draft> {
    let settings = &subject.settings;
    let connections =
        settings.count(POOL).filter(|_| subject.states(POOL) || subject.states(THREADS))?;
    let (threads, slots) = (settings.count(THREADS)?, settings.executor_slots().unwrap_or(1));
    let default = match Entry::of(POOL, subject.version)?.default? {
        DefaultValue::Value(text) => text.parse().ok()?,
        DefaultValue::Follows(_) => return None,
    };
    let (severity, summary) = match () {
        () if connections < threads.max(slots) => (
            Severity::Warning,
            format!(
                "{connections} connections are too few for {threads} upload threads and {}, which then time out waiting for the pool.",
                human::counted(slots, "task")
            ),
        ),
        () if connections < default => (
            if subject.version_is_assumed { Severity::Info } else { Severity::Warning },
            format!("{connections} lowers the pool: this Spark's Hadoop has {default} by default."),
        ),
        () => return None,
    };
    Some(
        subject.flag(POOL, severity, Cause::SlowSource, Symptom::Slow, summary).setting(
            POOL,
            threads.saturating_add(slots).saturating_mul(2).max(default).to_string(),
        ),
    )
}

fn fast_upload(subject: &Subject) -> Option<Draft> {
    (subject.states(FAST_UPLOAD) && !subject.settings.supports(FAST_UPLOAD)).then(|| {
        subject
            .ineffective(
                FAST_UPLOAD,
                Severity::Warning,
                format!("Hadoop 3 ignores it: uploads always stream, buffered as {BUFFER} says."),
            )
            .advising(["Remove it."])
    })
}

fn buffers(subject: &Subject) -> Option<Draft> {
    let (settings, memory) = (&subject.settings, subject.settings.executor_memory()?);
    let (place, room) = match settings.stated(BUFFER)? {
        "array" => ("heap that Spark leaves to user code", memory.user),
        "bytebuffer" => ("overhead", memory.overhead),
        _ => return None,
    };
    let parts = settings
        .count(ACTIVE_PARTS)
        .unwrap_or(4)
        .saturating_mul(settings.executor_slots().unwrap_or(1));
    let held = parse_bytes(settings.get(PART_SIZE)?, 1)?.saturating_mul(parts);
    let summary = format!(
        "Uploads can hold {} in memory, of the {} of {place}.",
        human::bytes(held),
        human::bytes(room)
    );
    (held > room / 2).then(|| {
        subject
            .flag(BUFFER, Severity::Warning, Cause::InvalidConfig, Symptom::MemoryKill, summary)
            .setting(BUFFER, "disk".to_owned())
    })
}

fn part_size(subject: &Subject) -> Option<Draft> {
    let size =
        parse_bytes(subject.settings.stated(PART_SIZE)?, 1).filter(|size| *size < 5 * MIB)?;
    Some(
        subject
            .ineffective(
                PART_SIZE,
                Severity::Warning,
                format!("S3 takes no part under 5 MiB, and this is {}.", human::bytes(size)),
            )
            .advising(["Remove it."]),
    )
}

fn short_circuit(subject: &Subject) -> Option<Draft> {
    (subject.settings.is_on(SHORT_CIRCUIT)
        && subject.settings.stated(SOCKET).is_none_or(str::is_empty))
    .then(|| {
        subject
            .flag(
                SHORT_CIRCUIT,
                Severity::Warning,
                Cause::InvalidConfig,
                Symptom::DriverException,
                "Short-circuit reads need a socket, and the HDFS client fails without one.".into(),
            )
            .advising([format!("Set {SOCKET} to the DataNodes' own, unless hdfs-site.xml does.")])
    })
}

fn local_directory(subject: &Subject) -> Option<Draft> {
    let settings = &subject.settings;
    if settings.manager() == Some(Manager::Yarn) {
        return subject.states(LOCAL_DIR).then(|| {
            subject.ineffective(
                LOCAL_DIR,
                Severity::Info,
                "On YARN, executors use yarn.nodemanager.local-dirs instead.".into(),
            )
        });
    }
    let directories =
        settings.stated(LOCAL_DIR).filter(|directories| !directories.contains([',', '$']))?;
    let is_heavy = match subject.run {
        Some(run) => {
            let written = run
                .stages
                .values()
                .map(|stage| stage.totals[Metric::ShuffleWriteBytes])
                .fold(0, i64::saturating_add);
            written / (run.executors.len() as i64 - 1).max(1) >= HEAVY_BYTES_AN_EXECUTOR
        }
        None => settings.count("spark.sql.shuffle.partitions") >= Some(HEAVY_PARTITIONS),
    };
    let summary = format!(
        "All shuffle and spill go through the one disk under {}.",
        human::excerpt(directories, 60)
    );
    Some(
        subject
            .flag(
                LOCAL_DIR,
                if is_heavy { Severity::Warning } else { Severity::Info },
                Cause::DiskFull,
                Symptom::Slow,
                summary,
            )
            .advising(["List a directory on each local disk, with commas between."]),
    )
}
