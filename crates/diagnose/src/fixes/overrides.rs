//! Settings on which the job's own code has the last word, so that `--conf` does nothing.

use std::collections::BTreeMap;

use sparkwhy_model::Run;
use sparkwhy_report::{Finding, Override};
use sparkwhy_settings::{Entry, Form};

/// Spark itself rewrites many texts, such as paths and JVM options, but none of these.
const PLAIN_TEXTS: &[&str] = &["spark.master", "spark.serializer", "spark.io.compression.codec"];

/// Those that were submitted with another value, and those that a fix would change.
pub(crate) fn overridden(run: &Run, findings: &[Finding]) -> Vec<Override> {
    let submitted = run.launch.as_ref().map(|launch| &launch.settings);
    let is_comparable = |key: &str| {
        PLAIN_TEXTS.contains(&key) || Entry::history(key).any(|entry| entry.kind.form != Form::Text)
    };
    let was_submitted = |key: &str| {
        submitted.and_then(|settings| settings.stated(key)).filter(|_| is_comparable(key))
    };
    let mut in_force = BTreeMap::new();
    for (key, value) in run.settings.all_stated() {
        if was_submitted(key).is_some_and(|asked| !run.settings.has(key, asked)) {
            in_force.insert(key, value);
        }
    }
    let is_fixed = |key: &str| findings.iter().any(|finding| finding.fix.conf.contains_key(key));
    // A stream takes some settings from its checkpoint, and turns adaptive execution off itself.
    let queries = run.sql.values().filter(|_| run.streams.is_empty());
    for (key, value) in queries.flat_map(|sql| sql.settings.iter()) {
        if (was_submitted(key).is_some() || is_fixed(key)) && !run.settings.has(key, value) {
            in_force.insert(key, value);
        }
    }
    let describe = |(key, value): (&str, &str)| Override {
        key: key.into(),
        submitted: was_submitted(key).map(Into::into),
        in_force: value.into(),
    };
    in_force.into_iter().map(describe).collect()
}
