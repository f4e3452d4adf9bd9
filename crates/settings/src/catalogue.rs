//! Every key of every release line since 2.4, as `lab/record_catalogue.py` read it from Spark.

use std::sync::LazyLock;

use crate::{Kind, Version};

/// Sorted by key and then by version, under two lines of heading.
const TABLE: &str = include_str!("../catalogue.tsv");
static ENTRIES: LazyLock<Vec<Entry>> =
    LazyLock::new(|| TABLE.lines().skip(2).map(Entry::parse).collect());

/// One key, over the release lines in which nothing about it changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Entry {
    pub key: &'static str,
    pub first: Version,
    /// `None` if the newest line has it.
    pub last: Option<Version>,
    pub kind: Kind,
    pub default: Option<DefaultValue>,
    pub status: Status,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DefaultValue {
    Value(&'static str),
    /// Whatever this other key has.
    Follows(&'static str),
}

/// With the key to use instead, where Spark names one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Current,
    Internal,
    Alias(&'static str),
    Deprecated(Option<&'static str>),
    /// Spark warns of it and ignores it.
    Unused(Option<&'static str>),
    /// Spark refuses any value but the default.
    Removed,
}

impl Status {
    pub fn successor(self) -> Option<&'static str> {
        match self {
            Self::Alias(key) => Some(key),
            Self::Deprecated(key) | Self::Unused(key) => key,
            _ => None,
        }
    }
}

impl Entry {
    pub fn of(key: &str, version: Version) -> Option<Self> {
        Self::history(key).find(|entry| entry.covers(version))
    }

    /// Oldest first.
    pub fn history(key: &str) -> impl Iterator<Item = Self> {
        let from = ENTRIES.partition_point(|entry| entry.key < key);
        ENTRIES[from..].iter().copied().take_while(move |entry| entry.key == key)
    }

    /// Of every release line.
    pub fn all() -> &'static [Self] {
        &ENTRIES
    }

    pub fn is_read(&self) -> bool {
        !matches!(self.status, Status::Unused(_) | Status::Removed)
    }

    pub fn covers(&self, version: Version) -> bool {
        self.first <= version && self.last.is_none_or(|last| version <= last)
    }

    fn parse(row: &'static str) -> Self {
        let mut cells = row.split('\t');
        let [key, first, last, kind, range, default, status] =
            std::array::from_fn(|_| cells.next().unwrap_or_default());
        let (status, other) =
            status.split_once(':').map_or((status, None), |(status, key)| (status, Some(key)));
        Self {
            key,
            first: Version::parse(first).expect("a test parses every row"),
            last: Version::parse(last),
            kind: Kind::parse(kind, range).expect("a test parses every row"),
            default: match default.strip_prefix('=') {
                Some(other) => Some(DefaultValue::Follows(other)),
                None => (!default.is_empty()).then_some(DefaultValue::Value(default)),
            },
            status: match (status, other) {
                ("internal", _) => Status::Internal,
                ("alias", Some(other)) => Status::Alias(other),
                ("deprecated", _) => Status::Deprecated(other),
                ("unused", _) => Status::Unused(other),
                ("removed", _) => Status::Removed,
                _ => Status::Current,
            },
        }
    }
}

impl Version {
    /// The newest release line in the catalogue.
    pub fn newest() -> Self {
        let release = TABLE.lines().next().and_then(|heading| heading.rsplit(' ').next());
        release.and_then(Self::parse).expect("the heading ends with the newest release")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_and_takes_its_own_default() {
        assert!(Version::newest() >= Version(4, 3));
        for entry in ENTRIES.iter().copied() {
            assert_eq!(Entry::of(entry.key, entry.first), Some(entry));
            if let Some(DefaultValue::Value(default)) = entry.default {
                assert!(entry.kind.accepts(default), "{entry:?}");
            }
        }
    }
}
