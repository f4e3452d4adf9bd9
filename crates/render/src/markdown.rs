//! A document as GitHub-flavoured Markdown, in which text from a log cannot become markup.

use crate::document::{Block, Document, Line, Span, Table, Tone, inert};

impl Document {
    pub fn to_markdown(&self) -> String {
        self.blocks.iter().map(|one| block(one) + "\n").collect::<Vec<_>>().join("\n")
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Title(spans) => format!("# {}", joined(spans.iter().map(|span| escape(&span.0)))),
        Block::Heading(text) => format!("## {}", escape(text)),
        Block::Paragraph(text) => span(text),
        Block::Section(label, lines) => [format!("**{label}**")]
            .into_iter()
            .chain(Line::runs(lines).map(run))
            .collect::<Vec<_>>()
            .join("\n\n"),
        Block::Table(rows) => table(rows),
        Block::Preformatted(lines) => fenced(
            &lines
                .iter()
                .map(|(indent, text)| format!("{indent}{}", inert(&text.0)))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
    }
}

fn run(lines: &[Line]) -> String {
    let line = |line: &Line| match line {
        Line::Text(spans) => joined(spans.iter().map(span)),
        Line::Item(marker, text, None) => format!("{marker} {}", escape(text)),
        Line::Item(marker, text, Some(note)) => {
            format!("{marker} {} ({})", escape(text), escape(note))
        }
        Line::Code(code) => inert(code),
    };
    let text = lines.iter().map(line).collect::<Vec<_>>().join("\n");
    if matches!(lines[0], Line::Code(_)) { fenced(&text) } else { text }
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let header = row(table.columns.iter().map(|(name, _)| escape(name)).collect());
    let rule = row(table
        .columns
        .iter()
        .map(|(_, fit)| if fit.is_number() { "---:" } else { "---" }.into())
        .collect());
    let rows = table.rows.iter().map(|cells| row(cells.iter().map(span).collect()));
    [header, rule].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

fn span(Span(text, tone, _): &Span) -> String {
    let text = escape(text);
    if matches!(tone, Tone::Strong | Tone::Warning | Tone::Bad) && !text.is_empty() {
        format!("**{text}**")
    } else {
        text
    }
}

fn fenced(code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{code}\n{fence}")
}

fn escape(text: &str) -> String {
    let (text, mut escaped) = (inert(text), String::new());
    let text = text.trim();
    let leading_digits = text.bytes().take_while(u8::is_ascii_digit).count();
    for (at, c) in text.char_indices() {
        let opens_a_list = at == leading_digits
            && (at == 0 && "-+=".contains(c)
                || at > 0 && ".)".contains(c) && text[at + 1..].starts_with(' '));
        let opens_a_link = text[at..].starts_with("://") || c == '.' && text[..at].ends_with("www");
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if "\\`*_[]|#~$@".contains(c) || opens_a_list || opens_a_link => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
