//! The settings that can tell two runs apart.

use std::collections::BTreeSet;

use sparkwhy_report::{Conf, SettingChange, human};
use sparkwhy_settings::{Settings, Version};

use super::Profile;
use crate::facts::Facts;

/// In a baseline, the value of a setting on which its runs disagree.
pub(crate) const VARIES: &str = "(varies)";
/// Keys with such a part name the run or its place, and say nothing of how it works.
const INCIDENTAL: &[&str] = &[
    "id",
    "name",
    "host",
    "hostname",
    "port",
    "ip",
    "address",
    "bindaddress",
    "url",
    "uri",
    "user",
    "starttime",
    "submittime",
    "tags",
    "description",
    "callsite",
    "podnameprefix",
    "label",
    "annotation",
    "eventlog",
    "ui",
    "sparkwhy",
    "param",
    "repl",
    "clusterusagetags",
    "rdd",
    "queryid",
    "batchid",
    "executorenv",
    "appmasterenv",
];
const LONGEST_VALUE: usize = 200;

/// With what the job's code had set by its longest stage.
pub(super) fn of(facts: &Facts) -> Conf {
    let longest = facts.stages.iter().max_by_key(|own| own.wall);
    let settings =
        longest.map_or_else(|| facts.run.settings.clone(), |own| facts.run.settings_of(own.stage));
    let telling = |(key, value): (&str, &str)| {
        let is_incidental = key.to_lowercase().split('.').any(|part| INCIDENTAL.contains(&part));
        let value = match key {
            "spark.rdd.compress" => value.to_owned(),
            _ if key.ends_with("JavaOptions") => {
                let is_tuning = |option: &&str| {
                    option.starts_with("-XX:")
                        && !option.contains('/')
                        && !option.contains("IgnoreUnrecognized")
                };
                value.split_whitespace().filter(is_tuning).collect::<Vec<_>>().join(" ")
            }
            _ if is_incidental || value.contains('/') || value.contains("****") => return None,
            _ => value.to_owned(),
        };
        (!value.is_empty()).then(|| (key.to_owned(), human::excerpt(&value, LONGEST_VALUE)))
    };
    settings.all_stated().filter_map(telling).collect()
}

pub(crate) fn changes(before: &Profile, after: &Profile) -> Vec<SettingChange> {
    let [old, new] = [before, after].map(|profile| {
        let mut settings = Settings::default().with(&profile.settings);
        settings.version = profile.spark_version.as_deref().and_then(Version::parse);
        settings
    });
    let keys: BTreeSet<_> = before.settings.keys().chain(after.settings.keys()).collect();
    let change = |key: &String| {
        let (was, is) = (old.get(key), new.get(key));
        let is_same = was == Some(VARIES) || is.is_some_and(|value| old.has(key, value));
        (!is_same).then(|| SettingChange {
            key: key.clone(),
            before: was.map(Into::into),
            after: is.map(Into::into),
        })
    };
    keys.into_iter().filter_map(change).collect()
}
