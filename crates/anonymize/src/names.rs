//! The placeholders handed out so far.

use foldhash::{HashMap, HashSet};

/// They name no one, and are words of our own sentences too.
const COMMON: &str =
    "localhost local driver spark root hadoop yarn hdfs hive user host data worker master";
const SHORTEST_FRAGMENT: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Host,
    User,
    Path,
    Literal,
}

#[derive(Default)]
pub(crate) struct Names {
    given: HashMap<String, (Kind, String)>,
    placeholders: HashSet<String>,
    counts: [u32; 4],
}

impl Names {
    pub fn of(&mut self, kind: Kind, original: &str) -> String {
        let is_common = kind != Kind::Literal && COMMON.split(' ').any(|word| word == original);
        if is_common || original.is_empty() || self.is_placeholder(original) {
            return original.to_owned();
        }
        if let Some((_, placeholder)) = self.given.get(original) {
            return placeholder.clone();
        }
        self.counts[kind as usize] += 1;
        let placeholder = format!(
            "{}-{}",
            ["host", "user", "path", "literal"][kind as usize],
            self.counts[kind as usize]
        );
        self.placeholders.insert(placeholder.clone());
        self.given.insert(original.to_owned(), (kind, placeholder.clone()));
        // Logs also call a machine by the first part of its name.
        let short = original.split('.').next().filter(|short| {
            short.contains(|c: char| c.is_ascii_digit()) && short.starts_with(char::is_alphabetic)
        });
        if let Some(short) = short.filter(|_| kind == Kind::Host) {
            self.given.entry(short.to_owned()).or_insert((kind, placeholder.clone()));
        }
        placeholder
    }

    pub fn is_placeholder(&self, text: &str) -> bool {
        self.placeholders.contains(text)
    }

    pub fn known(&self, original: &str) -> Option<(Kind, &str)> {
        self.given.get(original).map(|(kind, placeholder)| (*kind, placeholder.as_str()))
    }

    /// Whether text that was cut short may be the start of a host or a user.
    pub fn begins_a_name(&self, fragment: &str) -> bool {
        fragment.len() >= SHORTEST_FRAGMENT
            && self.given.iter().any(|(name, (kind, _))| {
                matches!(kind, Kind::Host | Kind::User) && name.starts_with(fragment)
            })
    }
}
