//! Finds the Spark commands in a shell script or a paste, and splits them into words.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::limits;

pub(super) static LAUNCHER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(^|[/$({])(spark[23]?[-_](submit|shell|sql)|pyspark[23]?)(\.cmd|\.sh|\})?$")
});
/// What only running the script, or rendering its template, would tell.
static COMPUTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\(\([^\n]*?\)\)|\$\([^()\n]*\)|`[^`\n]+`|\{\{[^\n]*?\}\}"));
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\{(\w+)(?:\[[@*]\])?(?::?[-=]([^{}]*))?\}|\$(\w+)"));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)^([A-Za-z_]\w*)(\+?)=(.*)$"));
/// Quotes, escapes and comments are matched so that a semicolon inside them is not.
static SEMICOLON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"'[^']*'|"(?s:\\.|[^"\\])*"|\\.|(?:^|\s)#.*|;"#));
const DECLARATIONS: &[&str] = &["export", "local", "readonly", "declare", "-a", "-r"];
/// Programs that name a launcher without running it.
const MENTIONS: &[&str] = &["echo", "printf", "which", "command", "pip", "pip3", "import", "from"];
const SEPARATORS: &[&str] = &["|", "||", "&&", ";", "&", "|&"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("tests compile every pattern")
}

#[derive(Clone)]
pub(super) struct Word {
    pub text: String,
    pub line: u32,
}

/// The launcher, and the words after it.
pub(super) type Command = Vec<Word>;

pub(super) fn commands(text: &str) -> Result<Vec<Command>, String> {
    let text = COMPUTED.replace_all(text, "$$UNKNOWN");
    let (mut variables, mut commands) = (Variables::default(), Vec::<Command>::new());
    let mut previous_was_spark = false;
    let has_launcher =
        text.split(|c: char| c.is_whitespace() || c == '"').any(|word| LAUNCHER.is_match(word));
    if !has_launcher && !text.lines().any(|line| line.trim_start().starts_with("--")) {
        return Ok(commands);
    }
    for statement in statements(&text)? {
        if variables.assign(&statement)? {
            continue;
        }
        let words = variables.expand(&statement)?;
        let Some(first) = words.first() else { continue };
        let is_loose = first.text.starts_with("--");
        if is_loose && previous_was_spark {
            return Err(format!(
                "the command ends before line {}, so Spark never sees what follows: each line above needs a backslash as its very last character, with no comment between",
                first.line
            ));
        }
        let before = commands.len();
        if is_loose && !has_launcher {
            let launcher = Word { text: String::new(), line: first.line };
            commands.resize(1, vec![launcher]);
            commands[0].extend(words);
            continue;
        }
        for simple in words.split(|word| SEPARATORS.contains(&&*word.text)) {
            let launcher = simple.iter().position(|word| LAUNCHER.is_match(&word.text));
            let runs = simple.first().is_some_and(|first| !MENTIONS.contains(&&*first.text));
            commands.extend(launcher.filter(|_| runs).map(|place| simple[place..].to_vec()));
        }
        previous_was_spark = commands.len() > before;
    }
    let is_typeset = |word: &&Word| {
        word.text.starts_with(['–', '—']) || word.text.contains(['“', '”', '‘', '’'])
    };
    match commands.iter().flatten().find(is_typeset) {
        Some(word) => Err(format!(
            "line {} has a typographic dash or quote, which a shell takes as text; retype it",
            word.line
        )),
        None => Ok(commands),
    }
}

/// A statement runs on past a backslash, and inside quotes or an array.
fn statements(text: &str) -> Result<Vec<Vec<Word>>, String> {
    let mut statements = Vec::new();
    let mut unread = text;
    let mut line = 1;
    while !unread.is_empty() {
        let (mut end, mut words) = (0, None);
        for piece in unread.split_inclusive('\n').take(limits::STATEMENT_LINES) {
            end += piece.len();
            let continues = piece.ends_with("\\\n")
                && !piece.trim_start().starts_with('#')
                && end < unread.len();
            words = (!continues)
                .then(|| split(&unread[..end], line))
                .flatten()
                .filter(|words| !is_open_array(words));
            if words.is_some() {
                break;
            }
        }
        // An apostrophe in prose or in a here-document opens no quote.
        let first = unread.split_inclusive('\n').next().unwrap_or_default();
        if words.is_none() && first.split_whitespace().any(|word| LAUNCHER.is_match(word)) {
            return Err(format!(
                "the command on line {line} has a quote that is never closed, or passes {} lines",
                limits::STATEMENT_LINES
            ));
        }
        let (statement, rest) = unread.split_at(if words.is_some() { end } else { first.len() });
        line += statement.matches('\n').count() as u32;
        unread = rest;
        statements.extend(words);
    }
    Ok(statements)
}

fn split(statement: &str, first_line: u32) -> Option<Vec<Word>> {
    let statement = SEMICOLON.replace_all(statement, |found: &Captures| {
        if &found[0] == ";" { " ; ".into() } else { found[0].to_owned() }
    });
    let mut lexer = shlex::Shlex::new(statement.trim_end_matches(['\\', '\n']));
    let mut words = Vec::new();
    while let Some(text) = lexer.next() {
        words.push(Word { text, line: first_line + lexer.line_no as u32 - 1 });
    }
    // A continuation between two words comes out as an empty one.
    words.retain(|word| !word.text.trim().is_empty());
    (!lexer.had_error).then_some(words)
}

fn is_open_array(words: &[Word]) -> bool {
    words
        .iter()
        .take(3)
        .any(|word| ASSIGNMENT.captures(&word.text).is_some_and(|parts| parts[3].starts_with('(')))
        && words.last().is_some_and(|last| !last.text.ends_with(')'))
}

/// Those that the script itself assigns, each as the words that it stands for.
#[derive(Default)]
struct Variables {
    values: HashMap<String, Vec<Word>>,
    expanded_bytes: usize,
}

impl Variables {
    fn assign(&mut self, statement: &[Word]) -> Result<bool, String> {
        let start = statement.iter().take_while(|word| DECLARATIONS.contains(&&*word.text)).count();
        let Some((first, rest)) = statement[start..].split_first() else { return Ok(false) };
        let Some(parts) = ASSIGNMENT.captures(&first.text) else { return Ok(false) };
        let is_array = parts[3].starts_with('(');
        if !is_array && !rest.is_empty() {
            return Ok(false);
        }
        let mut value =
            [&[Word { text: parts[3].trim_start_matches('(').into(), line: first.line }], rest]
                .concat();
        if let Some(last) = value.last_mut().filter(|_| is_array) {
            last.text.pop();
        }
        value.retain(|word| !word.text.is_empty());
        let value = self.expand(&value)?;
        let known = self.values.entry(parts[1].into()).or_default();
        if parts[2].is_empty() {
            known.clear();
        }
        known.extend(value);
        Ok(true)
    }

    fn expand(&mut self, words: &[Word]) -> Result<Vec<Word>, String> {
        let mut expanded = Vec::new();
        for word in words {
            let value_of =
                |found: &Captures| self.values.get(found.get(1).or(found.get(3))?.as_str());
            let whole =
                VARIABLE.captures(&word.text).filter(|found| found[0].len() == word.text.len());
            let mut size = self.expanded_bytes;
            let mut fits = |words: &[Word]| {
                size += words.iter().map(|word| word.text.len() + 1).sum::<usize>();
                size as u64 <= limits::SETTINGS_BYTES
            };
            match whole.as_ref().and_then(value_of).filter(|value| fits(value)) {
                // Several options in one string are split where it is used.
                Some(value) if value.len() == 1 && value[0].text.trim_start().starts_with("--") => {
                    expanded.extend(split(&value[0].text, value[0].line).unwrap_or_default())
                }
                Some(value) => expanded.extend_from_slice(value),
                None => {
                    let text =
                        VARIABLE.replace_all(&word.text, |found: &Captures| {
                            match value_of(found).filter(|value| fits(value)) {
                                Some(value) => value
                                    .iter()
                                    .map(|word| &*word.text)
                                    .collect::<Vec<_>>()
                                    .join(" "),
                                None => {
                                    found.get(2).unwrap_or(found.get_match()).as_str().to_owned()
                                }
                            }
                        });
                    expanded.push(Word { text: text.into(), line: word.line });
                }
            }
            self.expanded_bytes = size;
            if size as u64 > limits::SETTINGS_BYTES {
                return Err(format!(
                    "its variables expand past the limit of {} KiB",
                    limits::SETTINGS_BYTES >> 10
                ));
            }
        }
        Ok(expanded)
    }
}
