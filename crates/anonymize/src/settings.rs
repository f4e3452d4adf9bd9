//! A setting's value is kept only where its form shows that it names nothing.

use std::sync::LazyLock;

use regex::Regex;
use sparkwhy_settings::{Entry, Form, Settings};

use crate::Anonymizer;
use crate::names::Kind;
use crate::text::Author;

/// The ends of keys whose values are Spark's own words, or stand in the report's title.
const TECHNICAL: &[&str] = &[
    "codec",
    "mode",
    "Mode",
    "master",
    "Implementation",
    "Policy",
    "app.name",
    "app.id",
    "executor.id",
];

const LONGEST_PLAIN_NUMBER: usize = 3;

/// Keys that set something for one bucket, account or name service.
static NAME_IN_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\.bucket\.([^.]+)|\.([^.]+)\.(?:dfs|blob)\.core\.|\.(?:namenodes|-address|proxy\.provider)\.([^.]+)").expect("tests compile it")
});
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?i:true|false|\*+|\(varies\)|-?[0-9]{1,6}(\.[0-9]+)?([kmgt]i?b?|b|ms|s|min|h|d)?|org\.apache\.[\w.$]+)$").expect("tests compile it")
});

impl Anonymizer {
    pub(crate) fn learn_from(&mut self, settings: &Settings) {
        for (key, value) in settings.all_stated() {
            let last = key.rsplit(['.', '_']).next().unwrap_or(key).to_lowercase();
            let kind = match last.as_str() {
                "host" | "hostname" | "hosts" => Kind::Host,
                "user" | "username" | "owner" | "proxyuser" | "principal" | "acls" => Kind::User,
                _ => continue,
            };
            let names = value
                .split([',', '@', '/'])
                .map(str::trim)
                .filter(|name| name.len() > 1 && !AMOUNT.is_match(name));
            names.for_each(|name| _ = self.names.of(kind, name));
        }
    }

    pub(crate) fn key(&mut self, key: &str) -> String {
        let names = NAME_IN_KEY
            .captures_iter(key)
            .filter_map(|found| found.iter().skip(1).flatten().next());
        let key = names.fold(key.to_owned(), |key, name| {
            key.replace(name.as_str(), &self.names.of(Kind::Host, name.as_str()))
        });
        self.text(&key, Author::Own)
    }

    pub(crate) fn setting(&mut self, key: &str, value: &str) -> String {
        let form = Entry::history(key).last().map(|entry| entry.kind.form);
        let is_a_place =
            (value.starts_with('/') || value.contains(":/")) && !value.contains([' ', ',']);
        match form {
            // A job's own key may hold an id.
            None if value.len() > LONGEST_PLAIN_NUMBER
                && value.parse::<u64>().is_ok()
                && !key.starts_with("spark.hadoop.") =>
            {
                self.names.of(Kind::Literal, value)
            }
            _ if AMOUNT.is_match(value) => value.to_owned(),
            _ if key.ends_with("JavaOptions") => {
                let options = value.split_whitespace().map(|option| match option.split_once('=') {
                    _ if option.starts_with("--add-") => option.to_owned(),
                    Some((name, value)) => {
                        format!("{}={}", self.places(name), self.setting("", value))
                    }
                    None => self.text(option, Author::Log),
                });
                options.collect::<Vec<_>>().join(" ")
            }
            Some(form) if form != Form::Text => self.text(value, Author::Log),
            _ if is_a_place || TECHNICAL.iter().any(|end| key.ends_with(end)) => {
                self.text(value, Author::Log)
            }
            _ => self.names.of(Kind::Literal, value),
        }
    }
}
