use sparkwhy_report::{Severity, human};
use sparkwhy_settings::units::{
    GIB, KIB, MIB, MILLISECOND, SECOND, byte_unit, parse_bytes, parse_time, spell_bytes,
};
use sparkwhy_settings::{DefaultValue, Entry, Form, Stated};

use crate::draft::Draft;
use crate::lint::subject::written_at;
use crate::lint::{Check, Subject};

const HEAPS: [&str; 2] = ["spark.executor.memory", "spark.driver.memory"];
const SHARES: [&str; 2] = ["spark.memory.fraction", "spark.memory.storageFraction"];
/// Sizes of which nobody means a few bytes.
const LARGE: &[&str] =
    &["spark.memory.offHeap.size", "spark.sql.adaptive.autoBroadcastJoinThreshold"];

pub(crate) const CHECK: Check = Check {
    id: "setting-values",
    explanation: &[
        "A value that Spark refuses, or a number with no unit that means something else than it seems to.",
        "Sizes and times are whole numbers. A bare number is bytes for one key and mebibytes for \
         another, and milliseconds or seconds likewise.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let of_key = |stated: &Stated| {
        let entry = Entry::of(&stated.key, subject.version).filter(|entry| {
            entry.is_read() && !stated.is_variable() && !stated.value.starts_with("****")
        })?;
        refused(subject, stated, entry).or_else(|| unit_trap(subject, stated, entry))
    };
    let of_option = |option: &Stated| Draft {
        location: written_at(subject.refused("", String::new()), option).location,
        ..subject.refused(&option.key, option.value.clone())
    };
    subject
        .submission
        .refused
        .iter()
        .map(of_option)
        .chain(subject.stated().filter_map(of_key))
        .collect()
}

fn refused(subject: &Subject, stated: &Stated, entry: Entry) -> Option<Draft> {
    let (key, value) = (entry.key, stated.value.trim());
    let wanted = match key {
        "spark.sql.shuffle.partitions" if value == "auto" && subject.is_on_databricks() => {
            return None;
        }
        _ if !entry.kind.accepts(value) => entry.kind.to_string(),
        // Spark checks these only as it uses them.
        _ if SHARES.contains(&key)
            && value.parse::<f64>().is_ok_and(|share| !(0.0..=1.0).contains(&share)) =>
        {
            "a share from 0 to 1".into()
        }
        "spark.submit.deployMode" if !["client", "cluster"].contains(&value) => {
            "client or cluster".into()
        }
        "spark.executor.cores" if value == "0" => "a whole number, above zero".into(),
        "spark.serializer" if !value.contains('.') => {
            "a class such as org.apache.spark.serializer.KryoSerializer".into()
        }
        _ => return None,
    };
    let summary = format!("It takes {wanted}, not \"{}\".", human::excerpt(value, 60));
    // A recorded run got past it, so nothing read it.
    let draft = match subject.run {
        Some(_) => subject.ineffective(key, Severity::Warning, summary),
        None => subject.refused(key, summary),
    };
    let bare = value.split('#').next().unwrap_or_default().trim().trim_matches(['"', '\'']);
    let has_dressing = bare != value && entry.kind.accepts(bare);
    let meant = has_dressing.then(|| bare.to_owned()).or_else(|| {
        whole_size(bare).filter(|size| {
            matches!(entry.kind.form, Form::Bytes { .. }) && entry.kind.accepts(size)
        })
    });
    Some(
        draft
            .advising(has_dressing.then_some(
                "In a properties file, quotes and a trailing comment are part of the value.",
            ))
            .setting(key, meant),
    )
}

/// `1.5g`, `4 GB` and `4Gi` as Spark spells them.
fn whole_size(text: &str) -> Option<String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = byte_unit(&text[number.len()..].to_lowercase())?;
    Some(spell_bytes(
        ((number.trim().parse::<f64>().ok()? * unit as f64) as i64 / KIB).max(1) * KIB,
    ))
}

fn unit_trap(subject: &Subject, stated: &Stated, entry: Entry) -> Option<Draft> {
    let (key, number) =
        (entry.key, stated.value.trim().parse::<i64>().ok().filter(|number| *number > 0)?);
    let default = match entry.default {
        Some(DefaultValue::Value(text)) => Some(text),
        Some(DefaultValue::Follows(other)) => subject.settings.get(other),
        None => None,
    };
    let (means, meant) = match entry.kind.form {
        Form::Bytes { .. } if HEAPS.contains(&key) && number < MIB => {
            let summary = format!(
                "Parts of Spark read a heap size with no unit as {number} bytes, and do not start."
            );
            return subject.run.is_none().then(|| {
                subject
                    .refused(key, summary)
                    .setting(key, format!("{number}{}", if number < 256 { "g" } else { "m" }))
            });
        }
        Form::Bytes { bare: MIB, .. } if number >= MIB && !HEAPS.contains(&key) => {
            (human::bytes(number.saturating_mul(MIB)), Some(spell_bytes(number)))
        }
        Form::Bytes { bare: MIB, .. } if key.ends_with("memoryOverhead") && number <= 64 => {
            (human::bytes(number * MIB), Some(format!("{number}g")))
        }
        Form::Bytes { bare: 1, .. }
            if number <= 64 * KIB
                && (LARGE.contains(&key)
                    || default.and_then(|text| parse_bytes(text, 1)) >= Some(8 * MIB)) =>
        {
            let unit = if number < 32
                && default.and_then(|text| parse_bytes(text, 1)).is_none_or(|size| size >= GIB)
            {
                "g"
            } else {
                "m"
            };
            (human::counted(number, "byte"), (number > 1).then(|| format!("{number}{unit}")))
        }
        Form::Time { bare: MILLISECOND }
            if number < 1000
                && default.and_then(|text| parse_time(text, MILLISECOND)) >= Some(10 * SECOND) =>
        {
            (format!("{number} ms"), None)
        }
        Form::Time { bare: SECOND }
            if number >= 100_000
                && default
                    .and_then(|text| parse_time(text, SECOND))
                    .is_some_and(|time| time <= 600 * SECOND) =>
        {
            (human::duration(number.saturating_mul(1000)), None)
        }
        _ => return None,
    };
    let draft = subject.ineffective(
        key,
        Severity::Warning,
        format!("With no unit, {number} means {means}."),
    );
    Some(draft.advising(["Write the unit."]).setting(key, meant))
}
