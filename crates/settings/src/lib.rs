//! Spark's settings: the values in force for a run, their units, and their defaults by version.

mod catalogue;
mod cluster;
mod kind;
mod memory;
pub mod spelling;
mod submission;
pub mod units;
mod version;

use std::collections::BTreeMap;

pub use catalogue::{DefaultValue, Entry, Status};
pub use cluster::Manager;
pub use kind::{Form, Kind};
pub use memory::{Memory, RESERVED};
pub use submission::{Stated, Submission};
pub use version::Version;

/// Settings as Spark resolves them: the stated value, or else that version's default.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub version: Option<Version>,
    /// Kubernetes gives such an application more overhead.
    pub is_python: bool,
    stated: BTreeMap<String, String>,
}

impl Settings {
    pub fn state(&mut self, pairs: impl IntoIterator<Item = (String, String)>) {
        self.stated.extend(pairs);
    }

    /// These settings with a query's or job's own values on top.
    pub fn overridden_by(&self, pairs: &[(String, String)]) -> Self {
        self.with(pairs.iter().map(|(key, value)| (key, value)))
    }

    pub fn with<'a>(&self, conf: impl IntoIterator<Item = (&'a String, &'a String)>) -> Self {
        let mut settings = self.clone();
        settings.state(conf.into_iter().map(|(key, value)| (key.clone(), value.clone())));
        settings
    }

    /// Whether the key has this value, however it is spelled.
    pub fn has(&self, key: &str, value: &str) -> bool {
        let other = Self { stated: [(key.into(), value.into())].into(), ..Self::default() };
        self.get(key).is_some_and(|own| own.eq_ignore_ascii_case(value.trim()))
            || self.size(key).is_some_and(|own| other.size(key) == Some(own))
            || self.time(key).is_some_and(|own| other.time(key) == Some(own))
            || self.number(key).is_some_and(|own| other.number(key) == Some(own))
    }

    pub fn is_empty(&self) -> bool {
        self.stated.is_empty()
    }

    pub fn stated(&self, key: &str) -> Option<&str> {
        self.stated.get(key).map(|value| value.trim())
    }

    pub fn all_stated(&self) -> impl Iterator<Item = (&str, &str)> {
        self.stated.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.stated(key).or_else(|| match self.entry(key)?.default? {
            DefaultValue::Value(value) => Some(value),
            DefaultValue::Follows(other) => self.get(other),
        })
    }

    /// Whether this version reads the key. False when the version is unknown.
    pub fn supports(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    fn entry(&self, key: &str) -> Option<Entry> {
        Entry::of(key, self.version?).filter(Entry::is_read)
    }

    /// Not the opposite of [`Self::is_on`]: a value can be unknown.
    pub fn is_off(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case("false"))
    }

    pub fn count(&self, key: &str) -> Option<i64> {
        self.get(key)?.parse().ok()
    }

    /// In bytes.
    pub fn size(&self, key: &str) -> Option<i64> {
        let Form::Bytes { bare, .. } = self.form(key)? else { return self.count(key) };
        units::parse_bytes(self.get(key)?, bare)
    }

    /// In nanoseconds.
    pub fn time(&self, key: &str) -> Option<i64> {
        let Form::Time { bare } = self.form(key)? else { return None };
        units::parse_time(self.get(key)?, bare)
    }

    /// A key keeps its unit from version to version.
    fn form(&self, key: &str) -> Option<Form> {
        Entry::history(key).map(|entry| entry.kind.form).filter(|form| *form != Form::Text).last()
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(version: &str) -> Settings {
        Settings { version: Version::parse(version), ..Settings::default() }
    }

    #[test]
    fn defaults_follow_the_version() {
        assert!(!of("3.1.2").is_on("spark.sql.adaptive.enabled"));
        assert!(of("3.2.0").is_on("spark.sql.adaptive.enabled"));
        assert!(!of("2.4.8").supports("spark.sql.adaptive.skewJoin.enabled"));
        assert!(!of("").supports("spark.sql.adaptive.enabled"));
    }

    #[test]
    fn a_stated_value_wins() {
        let pairs = [("spark.sql.adaptive.enabled".to_owned(), " FALSE ".to_owned())];
        assert!(!of("4.0.0").overridden_by(&pairs).is_on("spark.sql.adaptive.enabled"));
    }
}
