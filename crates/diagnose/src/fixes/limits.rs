//! Errors that state a limit and what passed it.

use sparkwhy_report::{Fix, human};
use sparkwhy_settings::units::{MIB, byte_unit, spell_bytes};

use super::memory;
use crate::draft::computed;
use crate::facts::Facts;
use crate::failure::Incident;

/// Kryo's buffer and an RPC message are each one array.
const LARGEST_ARRAY: i64 = 2047 * MIB;

pub(crate) fn for_limit(facts: &Facts, incident: &Incident) -> Option<Fix> {
    let text = incident.text();
    match incident.reading.id() {
        "kryo-buffer-overflow" => kryo_buffer(facts, text),
        "rpc-task-too-large" => rpc_message(text),
        "result-too-large" => results(facts, incident),
        _ => None,
    }
}

/// `12345`, `12345 bytes` or `1.5 GiB`, wherever it first follows these words.
pub(super) fn amount_after(text: &str, words: &str) -> Option<i64> {
    let rest = text.split_once(words)?.1;
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len());
    let unit = rest[end..].trim_start().split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let number: f64 = rest[..end].trim_end_matches('.').parse().ok()?;
    Some((number * byte_unit(&unit.to_lowercase()).unwrap_or(1) as f64) as i64)
}

fn kryo_buffer(facts: &Facts, text: &str) -> Option<Fix> {
    let key = "spark.kryoserializer.buffer.max";
    let (now, more) = (
        facts.run.settings.size(key).unwrap_or(64 * MIB),
        amount_after(text, "required: ").unwrap_or(0),
    );
    let wanted =
        (now.saturating_add(more).saturating_mul(4) / MIB * MIB).clamp(256 * MIB, LARGEST_ARRAY);
    let arithmetic = format!(
        "4 × (a full buffer of {} + {} more), and at least 256 MiB: it grows only as far as it is used.",
        human::bytes(now),
        human::bytes(more)
    );
    (now < wanted).then(|| computed(key, spell_bytes(wanted), arithmetic))
}

fn rpc_message(text: &str) -> Option<Fix> {
    let task = amount_after(text.split_once("Serialized task ")?.1, " was ")
        .filter(|bytes| *bytes < LARGEST_ARRAY)?;
    let mebibytes = (task * 2).min(LARGEST_ARRAY) / MIB + i64::from(task * 2 < LARGEST_ARRAY);
    Some(computed(
        "spark.rpc.message.maxSize",
        mebibytes.to_string(),
        format!("2 × the task's {}, in MiB.", human::bytes(task)),
    ))
}

/// The job is stopped as soon as the limit is passed, so the rest of its results are projected.
fn results(facts: &Facts, incident: &Incident) -> Option<Fix> {
    let rest = incident.text().split_once("serialized results of ")?.1;
    let (counted, bytes) = (
        rest.split(' ').next()?.parse::<i64>().ok().filter(|tasks| *tasks > 0)?,
        amount_after(rest, "(")?,
    );
    let stage = incident.stage.and_then(|key| facts.stage(key)).or(facts.stages.last())?;
    let tasks = counted.max(stage.stage.task_count.into());
    let all = (bytes / counted).saturating_mul(tasks);
    let wanted = (all / MIB + 1).saturating_mul(3) / 2 * MIB;
    let arithmetic = format!(
        "{} from {counted} of {} makes {} in all, and half again is room to grow.",
        human::bytes(bytes),
        human::counted(tasks, "task"),
        human::bytes(all)
    );
    let mut fix = memory::driver_heap_for(&facts.run.settings, all)?;
    fix.conf.insert("spark.driver.maxResultSize".into(), spell_bytes(wanted));
    fix.arithmetic.insert(0, arithmetic);
    Some(fix)
}
