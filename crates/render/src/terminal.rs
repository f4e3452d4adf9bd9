//! A document as text of at most 100 columns.

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;
use textwrap::{Options, WordSeparator, WordSplitter};

use crate::document::{Block, Document, Fit, Line, Span, Table, Tone, inert};

const WIDTH: usize = 100;
const LABEL_WIDTH: usize = 8;
const GAP: &str = "  ";
const NARROWEST_COLUMN: usize = 4;

impl Document {
    pub fn to_plain(&self) -> String {
        anstream::adapter::strip_str(&self.to_terminal()).to_string()
    }

    /// With colour codes, for the output stream to keep or strip.
    pub fn to_terminal(&self) -> String {
        let blocks: Vec<_> = self
            .blocks
            .iter()
            .map(|block| lines(block).into_iter().map(|line| line + "\n").collect::<String>())
            .collect();
        blocks.join("\n")
    }
}

fn lines(block: &Block) -> Vec<String> {
    match block {
        Block::Title(spans) => wrap_spans(spans, WIDTH),
        Block::Heading(text) => wrap(text, Tone::Strong, WIDTH),
        Block::Paragraph(Span(text, tone, _)) => wrap(text, *tone, WIDTH),
        Block::Section(label, lines) if label.len() < LABEL_WIDTH => {
            let body = lines.iter().flat_map(|line| section_line(line, WIDTH - LABEL_WIDTH));
            hang(&paint(&format!("{label:LABEL_WIDTH$}"), Tone::Strong), LABEL_WIDTH, body)
        }
        Block::Section(label, lines) => {
            let body = lines.iter().flat_map(|line| section_line(line, WIDTH - LABEL_WIDTH));
            [paint(label, Tone::Strong)]
                .into_iter()
                .chain(hang(&" ".repeat(LABEL_WIDTH), LABEL_WIDTH, body))
                .collect()
        }
        Block::Table(table) => table_lines(table),
        Block::Preformatted(lines) => {
            let indented = |(indent, Span(text, tone, _)): &(String, Span)| {
                hang(
                    indent,
                    indent.len() + GAP.len(),
                    wrap(text, *tone, WIDTH - indent.len() - GAP.len()),
                )
            };
            lines.iter().flat_map(indented).collect()
        }
    }
}

fn section_line(line: &Line, width: usize) -> Vec<String> {
    match line {
        Line::Text(spans) => wrap_spans(spans, width),
        Line::Code(code) => hang(GAP, GAP.len(), wrap(code, Tone::Plain, width - GAP.len())),
        Line::Item(marker, text, note) => {
            let spans: Vec<_> = [Span::from(text)]
                .into_iter()
                .chain(note.as_ref().map(|note| Tone::Faint.of(note)))
                .collect();
            hang(
                &format!("{marker} "),
                marker.len() + 1,
                wrap_spans(&spans, width - marker.len() - 1),
            )
        }
    }
}

/// Puts `first` before the first line, and as many spaces before the others.
fn hang(first: &str, indent: usize, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let spaces = " ".repeat(indent);
    lines
        .into_iter()
        .enumerate()
        .map(|(place, line)| format!("{}{line}", if place == 0 { first } else { &spaces }))
        .collect()
}

fn wrap(text: &str, tone: Tone, width: usize) -> Vec<String> {
    let options = Options::new(width)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&inert(text), options).iter().map(|line| paint(line, tone)).collect()
}

/// Each span follows the one before on its line if it fits there whole.
fn wrap_spans(spans: &[Span], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for Span(text, tone, _) in spans.iter().filter(|span| !span.0.is_empty()) {
        match (lines.last_mut(), wrap(text, *tone, width)) {
            (Some(last), own)
                if own.len() == 1
                    && display_width(last) + GAP.len() + display_width(&own[0]) <= width =>
            {
                last.extend([GAP, &own[0]])
            }
            (_, own) => lines.extend(own),
        }
    }
    lines
}

fn table_lines(table: &Table) -> Vec<String> {
    let header: Vec<_> = table.columns.iter().map(|(name, _)| Tone::Faint.of(name)).collect();
    let clean = |row: &Vec<Span>| {
        row.iter().map(|Span(text, tone, _)| (inert(text), *tone)).collect::<Vec<_>>()
    };
    let rows: Vec<_> = [&header].into_iter().chain(&table.rows).map(clean).collect();
    let mut widths: Vec<_> = (0..header.len())
        .map(|column| {
            rows.iter().map(|row| display_width(&row[column].0)).max().unwrap_or(0).min(WIDTH)
        })
        .collect();
    while widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1) > WIDTH {
        // Prose gives way first, down to a few words; then whatever is widest.
        let give = |column: &usize| {
            (table.columns[*column].1 == Fit::Prose && widths[*column] > 12, widths[*column])
        };
        match (0..widths.len()).max_by_key(give) {
            Some(widest) if widths[widest] > NARROWEST_COLUMN => widths[widest] -= 1,
            _ => break,
        }
    }
    let line = |row: &Vec<(String, Tone)>| {
        let cells =
            row.iter().zip(&widths).zip(&table.columns).map(|(((text, tone), width), (_, fit))| {
                let text = shorten(text, *width);
                let padding = " ".repeat(width.saturating_sub(display_width(&text)));
                if fit.is_number() {
                    padding + &paint(&text, *tone)
                } else {
                    paint(&text, *tone) + &padding
                }
            });
        cells.collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

fn shorten(text: &str, width: usize) -> String {
    if display_width(text) <= width {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += display_width(c.encode_utf8(&mut [0; 4]));
        used <= width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

fn paint(text: &str, tone: Tone) -> String {
    let style = match tone {
        _ if text.is_empty() => Style::new(),
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Faint => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Warning => AnsiColor::Yellow.on_default().bold(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
    };
    format!("{style}{text}{style:#}")
}
