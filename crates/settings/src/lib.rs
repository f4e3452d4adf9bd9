//! Spark's settings: the values in force for a run, their units, and their defaults by version.

mod defaults;
mod memory;
pub mod units;
mod version;

use std::collections::BTreeMap;

pub use version::Version;

/// Settings as Spark resolves them: the stated value, or else that version's default.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub version: Option<Version>,
    stated: BTreeMap<String, String>,
}

impl Settings {
    pub fn state(&mut self, pairs: impl IntoIterator<Item = (String, String)>) {
        self.stated.extend(pairs);
    }

    /// These settings with a query's or job's own values on top.
    pub fn overridden_by(&self, pairs: &[(String, String)]) -> Self {
        let mut settings = self.clone();
        settings.state(pairs.iter().cloned());
        settings
    }

    pub fn is_empty(&self) -> bool {
        self.stated.is_empty()
    }

    pub fn stated(&self, key: &str) -> Option<&str> {
        self.stated.get(key).map(|value| value.trim())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.stated(key).or_else(|| defaults::lookup(key, self.version?))
    }

    /// Whether this version has the key. False when the version is unknown.
    pub fn supports(&self, key: &str) -> bool {
        self.version.is_some_and(|version| defaults::lookup(key, version).is_some())
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// `bare_unit` is what Spark takes a number with no suffix to mean for this key.
    pub fn bytes(&self, key: &str, bare_unit: i64) -> Option<i64> {
        units::parse_bytes(self.get(key)?, bare_unit)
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
