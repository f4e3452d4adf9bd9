//! What views and formats agree on. Every string in a document is plain text, whoever wrote it.

use sparkwhy_report::Severity;

#[derive(Debug, Default)]
pub struct Document {
    pub(crate) blocks: Vec<Block>,
}

#[derive(Debug)]
pub(crate) enum Block {
    Title(Vec<Span>),
    Heading(String),
    Paragraph(Span),
    /// Lines under a short label, such as "Cause" or "Fix".
    Section(&'static str, Vec<Line>),
    Table(Table),
    /// Lines whose layout matters, each with the indentation of its wrapped remainder.
    Preformatted(Vec<(String, Span)>),
}

#[derive(Debug)]
pub(crate) enum Line {
    Text(Vec<Span>),
    /// One of a list: its marker, its text, and a note on where it comes from.
    Item(String, String, Option<String>),
    /// Something to copy, or a quotation from a log.
    Code(String),
}

/// The number is what a table sorts it by.
#[derive(Debug, Clone)]
pub(crate) struct Span(pub String, pub Tone, pub Option<i64>);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
}

#[derive(Debug)]
pub(crate) struct Table {
    pub columns: Vec<(String, Fit)>,
    pub rows: Vec<Vec<Span>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    Number,
    /// A gain or a loss, which a page also draws as a bar.
    Change,
    Word,
    /// Shortened first when the table is too wide.
    Prose,
}

impl Document {
    pub(crate) fn push(&mut self, block: Block) {
        let is_empty = match &block {
            Block::Section(_, lines) => lines.is_empty(),
            Block::Table(table) => table.rows.is_empty(),
            _ => false,
        };
        self.blocks.extend((!is_empty).then_some(block));
    }

    pub fn append(&mut self, other: Self) {
        self.blocks.extend(other.blocks);
    }
}

impl Table {
    pub fn new<const N: usize>(
        columns: [(&str, Fit); N],
        rows: impl IntoIterator<Item = [Span; N]>,
    ) -> Self {
        Self {
            columns: columns.map(|(name, fit)| (name.to_owned(), fit)).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
        }
    }

    /// Drops the columns that are blank in every row.
    pub fn without_blank_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].0.is_empty()) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }
}

impl Fit {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Change)
    }
}

impl Span {
    pub fn worth(self, number: i64) -> Self {
        Self(self.0, self.1, Some(number))
    }
}

impl Line {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Text(vec![Tone::Plain.of(text)])
    }

    /// Consecutive lines that make one list or one block of code.
    pub fn runs(lines: &[Self]) -> impl Iterator<Item = &[Self]> {
        lines.chunk_by(|one, next| {
            matches!((one, next), (Self::Code(_), Self::Code(_)) | (Self::Item(..), Self::Item(..)))
        })
    }

    /// Bulleted, unless there is only one.
    pub fn list(items: &[String]) -> Vec<Self> {
        match items {
            [only] => vec![Self::plain(only)],
            _ => items.iter().map(|item| Self::Item("-".into(), item.clone(), None)).collect(),
        }
    }
}

impl Tone {
    pub fn of(self, text: impl Into<String>) -> Span {
        Span(text.into(), self, None)
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Critical => Self::Bad,
            Severity::Warning => Self::Warning,
            Severity::Info => Self::Faint,
        }
    }
}

impl<T: Into<String>> From<T> for Span {
    fn from(text: T) -> Self {
        Tone::Plain.of(text)
    }
}

/// One line with nothing in it that a terminal would obey or that would reorder the text.
pub fn inert(text: &str) -> String {
    let replace = |c: char| match c {
        '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => '\u{FFFD}',
        c if c.is_control() => '\u{FFFD}',
        c => c,
    };
    text.chars().map(replace).collect()
}
