use std::sync::LazyLock;

use sparkwhy_report::Severity;
use sparkwhy_settings::{DefaultValue, Entry, Stated, Status};
use wildmatch::WildMatch;

use crate::draft::Draft;
use crate::lint::subject::written_at;
use crate::lint::{Check, Subject};

const MOST_SLIPS: usize = 2;
/// Keys that circulate in advice and that Spark has never read, with what was meant.
const INVENTED: &[(&str, Option<&str>)] = &[
    ("spark.heartbeat.intervalMs", Some("spark.executor.heartbeatInterval")),
    ("spark.memory.storage", Some("spark.memory.storageFraction")),
    ("spark.shuffle.io.preferDirectNio", Some("spark.shuffle.io.preferDirectBufs")),
    ("spark.reuse.executor.enabled", None),
    ("spark.sql.adaptive.localShuffleReader.maxFailures", None),
    ("spark.hadoop.fs.s3a.bucket.*.limit", None),
];
/// Under these, users choose the names.
const OPEN: &[&str] = &[
    "spark.hadoop.",
    "spark.hive.",
    "spark.executorEnv.",
    "spark.yarn.appMasterEnv.",
    "spark.metrics.conf.",
    "spark.sql.catalog.",
    "spark.ssl.",
    "spark.kubernetes.driverEnv.",
];
const HADOOP: &[&str] =
    &["fs.", "dfs.", "hive.", "mapreduce.", "mapred.", "parquet.", "orc.", "yarn."];

pub(crate) const CHECK: Check = Check {
    id: "setting-keys",
    explanation: &[
        "A key that Spark will not read as meant: misspelt, invented, removed, deprecated, newer \
         than this version, or written after the application's file.",
        "Spark accepts any key in silence, and vendors and users have their own. So an unknown key \
         is reported only if it is within two slips of a real one, or a real one with a part left \
         out.",
    ],
    check,
};

/// Each with its plain spelling.
static REAL: LazyLock<Vec<(&Entry, String)>> = LazyLock::new(|| {
    let real = Entry::all()
        .iter()
        .filter(|entry| matches!(entry.status, Status::Current | Status::Internal));
    real.map(|entry| (entry, plain(entry.key))).collect()
});

fn check(subject: &Subject) -> Vec<Draft> {
    let of_key = |stated: &Stated| match Entry::history(&stated.key).next() {
        _ if stated.key.starts_with("spark.hadoop.") => invented(subject, stated),
        Some(_) => outdated(subject, stated),
        None => invented(subject, stated)
            .or_else(|| foreign(subject, stated))
            .or_else(|| misspelt(subject, stated)),
    };
    let misplaced = subject.submission.misplaced.iter().map(|stated| {
        let summary = "It stands after the application's file, so it goes to the application and Spark never sees it.";
        written_at(subject.ineffective(&stated.key, Severity::Warning, summary.into()), stated).advising(["Move it before the file."])
    });
    subject.stated().filter_map(of_key).chain(misplaced).collect()
}

fn outdated(subject: &Subject, stated: &Stated) -> Option<Draft> {
    let (key, version) = (&*stated.key, subject.version);
    let warn = |summary| subject.ineffective(key, Severity::Warning, summary);
    let successor = || Entry::history(key).filter_map(|entry| entry.status.successor()).last();
    let Some(entry) = Entry::of(key, version) else {
        let draft = match Entry::history(key)
            .filter_map(|entry| entry.last)
            .filter(|last| *last < version)
            .max()
        {
            Some(last) => {
                warn(format!("Spark {version} no longer reads it; {last} was the last to."))
            }
            None => warn(format!(
                "Spark {version} does not read it yet; {} is the first to.",
                Entry::history(key).find(|entry| entry.first > version)?.first
            )),
        };
        // A vendor's release can have keys that Spark's of that number lacks.
        return subject.run.is_none().then(|| instead(subject, draft, stated, successor()));
    };
    let draft = match entry.status {
        Status::Current | Status::Internal => return None,
        Status::Removed if matches!(entry.default, Some(DefaultValue::Value(default)) if default.eq_ignore_ascii_case(&stated.value)) => {
            warn(format!("Spark {version} has removed it, and tolerates only this value."))
        }
        Status::Removed => subject.refused(
            key,
            format!("Spark {version} has removed it, and refuses to open a session with it."),
        ),
        Status::Unused(_) => warn(format!("Spark {version} no longer reads it.")),
        Status::Deprecated(_) => warn(format!("It is deprecated in Spark {version}.")),
        Status::Alias(_) => subject.ineffective(
            key,
            Severity::Info,
            "It is an older name, which still works.".into(),
        ),
    };
    Some(instead(subject, draft, stated, successor()))
}

/// Carries the value over only where the other key takes it and is not set already.
fn instead(subject: &Subject, draft: Draft, stated: &Stated, other: Option<&str>) -> Draft {
    let Some(other) = other.and_then(|key| Entry::of(key, subject.version)).filter(Entry::is_read)
    else {
        return draft.advising(["Remove it."]);
    };
    let carries_over = !subject.states(other.key)
        && other.kind.accepts(&stated.value)
        && !stated.is_variable()
        && !is_protection(other.key);
    draft
        .advising([format!("Use {} instead.", other.key)])
        .setting(other.key, carries_over.then(|| stated.value.clone()))
}

/// Carrying a value over to these could switch encryption or authentication off.
fn is_protection(key: &str) -> bool {
    let key = key.to_lowercase();
    ["auth", "crypt", "ssl", "sasl", "acl", "security", "kerberos", "secret", "password", "token"]
        .iter()
        .any(|word| key.contains(word))
}

fn invented(subject: &Subject, stated: &Stated) -> Option<Draft> {
    let (_, meant) =
        INVENTED.iter().find(|(pattern, _)| WildMatch::new(pattern).matches(&stated.key))?;
    let draft = subject.ineffective(
        &stated.key,
        Severity::Warning,
        "No version of Spark reads it, although popular advice names it.".into(),
    );
    Some(
        draft
            .advising([meant.map_or("Remove it.".into(), |key| format!("The real key is {key}."))]),
    )
}

fn foreign(subject: &Subject, stated: &Stated) -> Option<Draft> {
    let key = &stated.key;
    let is_hadoops = HADOOP.iter().any(|prefix| key.starts_with(prefix)) && subject.run.is_none();
    is_hadoops.then(|| {
        subject
            .ineffective(
                key,
                Severity::Warning,
                "spark-submit drops every key that does not begin with \"spark.\".".into(),
            )
            .advising([format!("Use spark.hadoop.{key} instead.")])
    })
}

fn misspelt(subject: &Subject, stated: &Stated) -> Option<Draft> {
    let key =
        Some(&*stated.key).filter(|key| !OPEN.iter().any(|prefix| key.starts_with(prefix)))?;
    let typed = plain(key);
    // In a short key, two slips make another word.
    let most = if typed.len() < 16 { 1 } else { MOST_SLIPS };
    let slips = |(Entry { key: other, .. }, plain): &(&'static Entry, String)| match () {
        () if lacks_one_part(key, other) => Some((MOST_SLIPS, *other)),
        () if plain.len().abs_diff(typed.len()) > most => None,
        () => {
            Some((strsim::osa_distance(&typed, plain), *other)).filter(|(slips, _)| *slips <= most)
        }
    };
    let (_, nearest) =
        REAL.iter().filter(|(entry, _)| entry.covers(subject.version)).filter_map(slips).min()?;
    let draft = subject.ineffective(
        key,
        Severity::Warning,
        format!("Spark has no such key, and ignores it. The nearest is {nearest}."),
    );
    Some(instead(subject, draft, stated, Some(nearest)))
}

/// As `spark.shuffle.partitions` lacks `sql`, and `spark.speculation.enabled` has `enabled` too much.
fn lacks_one_part(typed: &str, real: &str) -> bool {
    let around = |long: &str, short: &str, part: &str| {
        long.len() == short.len() + part.len() && long.replacen(part, "", 1) == short
    };
    ["spark.", "sql.", ".enabled"]
        .iter()
        .any(|part| around(real, typed, part) || around(typed, real, part))
}

fn plain(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
