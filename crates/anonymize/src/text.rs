//! Names and values in free text: errors, log lines, SQL and our own sentences about them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::names::Kind;
use crate::{Anonymizer, plan};

const CODE_FILES: &[&str] = &["py", "scala", "java", "kt", "R", "r", "sql", "jar", "ipynb"];
const DOMAINS: &str = "com net org io co ai dev edu gov cloud internal local localdomain lan corp svc \
    intra example invalid uk de fr nl cn jp ru br au ca ch eu se";
const SHORTEST_BARE_LITERAL: usize = 4;
const MOST_PARTS_OF_A_NAME: usize = 24;

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("tests compile it")
}

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"(?x)
        (?<scheme> jdbc:[a-z0-9]+:(?:[a-z]+:)?@?(?://)? | [A-Za-z][A-Za-z0-9+]*:// )
            (?<authority> \[[0-9a-fA-F:]+\][:0-9]* | [^\s/"'`<>,;()\[\]]* ) (?<rest> [^\s"'`<>,()\[\]]* )
        | (?<email> [\w.+-]+(?:/[\w.-]+)? @ [A-Za-z][\w-]*(?:\.[\w-]+)+ )
        | (?<before> [\w.-]*/ )?
            (?<address> (?:[0-9]{1,3}\.){3}[0-9]{1,3} | (?:[0-9a-fA-F]{1,4}:){4,7}[0-9a-fA-F]{1,4}
                | (?:[0-9a-f]{1,4}:)+:[0-9a-f:]*[0-9] ) (?-u:\b)
        | (?<windows> (?-u:\b)[A-Z]:\\[^\s"'<>,()]+ )
        | (?<path> [\w.~$%*+@-]* (?: /+ [\w.~$%*+@={}-]+ (?::[0-9]{2}:[0-9]{2})? )+ /? )"#,
    )
});
static REPLACED_PLACE: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"^(?:[\w+:@]*:/*|/|\w+=/?)?(?:host|path|user)-[0-9]+(?:[:/]\S*)?$"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r#"(^|[^\w]|(?-u:\b)[bur])(?:'((?:[^']|'')*)('|$)|"((?:[^"\\]|\\.)*)("|$))"#)
});
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"(?x) (?-u:\b)
        (?: (?<user> (?i:user(?:name)?|owner|principal|ugi) (?:\s?[=:]\s?["']? | \s["']) | (?:for|as)\suser\s )
            | UnknownHostException:\s | (?i:host(?:name)?)[=:]\s? )
        (?<name> \w[\w.-]*\w )"#,
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?<word>\w(?:[\w.-]*\w)?)(?<after>:[0-9]{2,5}(?-u:\b)|[.-]?…|\$)?")
});
static SQL: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"(?isx) (?-u:\b)select\s.*\sfrom\s | ^\s*(?:select|insert|update|delete|merge|create|alter)\s
        | \swhere\s+[\w.`]+\s*(?:[=<>]|in\s|between\s)",
    )
});
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"(^|[\s(,=<>])(-?[0-9][0-9.]+)(?-u:\b)"));

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    Log,
    Own,
}

pub(crate) fn is_replaced_place(token: &str) -> bool {
    REPLACED_PLACE.is_match(token)
}

fn is_code_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| CODE_FILES.contains(&extension))
}

impl Anonymizer {
    pub(crate) fn text(&mut self, text: &str, author: Author) -> String {
        let is_sql = author == Author::Log && SQL.is_match(text);
        let line = |line: &str| {
            let mut line = if plan::is_plan(line) { self.plan(line) } else { self.places(line) };
            line = self.labelled(&line);
            if author == Author::Log {
                line = self.quotations(&line);
                line = self.message(&line);
            }
            if is_sql {
                line = NUMBER
                    .replace_all(&line, |found: &Captures| {
                        found[1].to_owned() + &self.names.of(Kind::Literal, &found[2])
                    })
                    .into_owned();
            }
            WORD.replace_all(&line, |found: &Captures| {
                self.word(
                    &found["word"],
                    found.name("after").map_or("", |after| after.as_str()),
                    author,
                )
            })
            .into_owned()
        };
        text.split('\n').map(line).collect::<Vec<_>>().join("\n")
    }

    /// URLs, addresses and paths.
    pub(crate) fn places(&mut self, line: &str) -> String {
        let replace = |found: &Captures| {
            let part = |name| found.name(name).map_or("", |part| part.as_str());
            match () {
                () if !part("scheme").is_empty() => {
                    let authority = part("authority");
                    let (host, port) = authority
                        .rsplit_once(':')
                        .filter(|(_, port)| port.parse::<u16>().is_ok())
                        .unwrap_or((authority, ""));
                    let host = self.names.of(Kind::Host, host.rsplit('@').next().unwrap_or(host));
                    let colon = if port.is_empty() { "" } else { ":" };
                    format!("{}{host}{colon}{port}{}", part("scheme"), self.path(part("rest")))
                }
                () if !part("email").is_empty() => {
                    let name = part("email").split(['@', '/']).next().unwrap_or_default();
                    let user = self.names.of(Kind::User, name);
                    if user == name { self.names.of(Kind::User, part("email")) } else { user }
                }
                // Java prints an address as name/number.
                () if !part("address").is_empty() => {
                    let name = part("before")
                        .strip_suffix('/')
                        .map(|name| self.names.of(Kind::Host, name) + "/");
                    name.unwrap_or_default() + &self.names.of(Kind::Host, part("address"))
                }
                () if !part("windows").is_empty() => self.path(&part("windows").replace('\\', "/")),
                () if is_a_path(part("path")) => self.path(part("path")),
                () => found[0].to_owned(),
            }
        };
        PLACE.replace_all(line, replace).into_owned()
    }

    /// The name of a file of code stays, since a finding points to a line in it.
    fn path(&mut self, path: &str) -> String {
        let whole = path.trim_end_matches(['.', ':', ';']);
        let (end, lead) = (&path[whole.len()..], if path.starts_with('/') { "/" } else { "" });
        let file = whole
            .rsplit_once('/')
            .filter(|(_, file)| is_code_file(file.split(':').next().unwrap_or(file)));
        let (folder, file) =
            file.map_or((whole, String::new()), |(folder, file)| (folder, format!("/{file}")));
        match folder.trim_matches('/') {
            "" => path.to_owned(),
            folder => format!("{lead}{}{file}{end}", self.names.of(Kind::Path, folder)),
        }
    }

    fn labelled(&mut self, line: &str) -> String {
        let replace = |found: &Captures| {
            let kind = if found.name("user").is_some() { Kind::User } else { Kind::Host };
            found[0][..found[0].len() - found["name"].len()].to_owned()
                + &self.names.of(kind, &found["name"])
        };
        LABELLED.replace_all(line, replace).into_owned()
    }

    fn quotations(&mut self, line: &str) -> String {
        let replace = |found: &Captures| {
            let (quote, inner, close) = found.get(2).map_or_else(
                || ('"', &found[4], &found[5]),
                |inner| ('\'', inner.as_str(), &found[3]),
            );
            let is_a_name =
                is_code_file(inner) || inner.starts_with("spark.") || self.columns.contains(inner);
            // An unresolved plan marks names with one quote.
            if is_replaced_place(inner)
                || is_a_name && !inner.contains([' ', '='])
                || close.is_empty() && plan::is_plan(line)
            {
                return found[0].to_owned();
            }
            format!("{}{quote}{}{close}", &found[1], self.names.of(Kind::Literal, inner))
        };
        QUOTED.replace_all(line, replace).into_owned()
    }

    fn word(&mut self, word: &str, after: &str, author: Author) -> String {
        let is_domain = word
            .rsplit_once('.')
            .is_some_and(|(_, last)| DOMAINS.split(' ').any(|domain| domain == last))
            && !["spark.", "java.", "org.", "fs."].iter().any(|start| word.starts_with(start));
        let has_port = after.starts_with(':')
            && word.starts_with(char::is_alphabetic)
            && !is_code_file(word)
            && !word.contains(char::is_uppercase);
        // A literal that is a plain word or a number could be anything where it stands bare.
        let is_distinct = || {
            word.len() >= SHORTEST_BARE_LITERAL
                && word.contains(char::is_alphabetic)
                && !word.chars().all(|c| c.is_lowercase() || c == '_' && author == Author::Own)
                && !self.columns.contains(word)
        };
        let replaced = match self.names.known(word) {
            Some((Kind::Host | Kind::User, placeholder)) => placeholder.to_owned(),
            Some((Kind::Literal, placeholder)) if is_distinct() => placeholder.to_owned(),
            _ if is_domain && after != "$" || has_port => self.names.of(Kind::Host, word),
            _ if after.ends_with('…') && self.names.begins_a_name(word) => String::new(),
            _ => self.within(word),
        };
        replaced + after
    }

    /// A known host or user inside a longer name, as in `etl_alice_daily`.
    fn within(&self, word: &str) -> String {
        let ends: Vec<_> = word
            .match_indices(['-', '_', '.'])
            .map(|(at, _)| at)
            .take(MOST_PARTS_OF_A_NAME)
            .chain([word.len()])
            .collect();
        let (mut replaced, mut start) = (String::new(), 0);
        while start < word.len() {
            let later = || ends.iter().copied().filter(|end| *end >= start);
            let named =
                later().rev().find_map(|end| match self.names.known(&word[start..end])? {
                    (Kind::Host | Kind::User, placeholder) => Some((end, placeholder)),
                    _ => None,
                });
            let (end, part) = named.unwrap_or_else(|| {
                later().next().map_or((start, ""), |end| (end, &word[start..end]))
            });
            replaced.extend([part, word.get(end..=end).unwrap_or_default()]);
            start = end + 1;
        }
        replaced
    }
}

/// Not "and/or", "3/4", a date, or a stack frame's "java.base/java.lang.Thread".
fn is_a_path(text: &str) -> bool {
    let is_frame = ["java.", "jdk.", "app//"].iter().any(|start| text.starts_with(start))
        || text.contains("$Lambda");
    let words = text.trim_end_matches('.');
    // Our own advice names the last two.
    let is_a_word_pair =
        ["a/an", "and/or", "I/O", "N/A", "n/a", "read/write", "/user/", "$SPARK_HOME/jars"]
            .contains(&words)
            || words.ends_with("B/s");
    text.contains(char::is_alphabetic) && !is_frame && !is_a_word_pair
}
