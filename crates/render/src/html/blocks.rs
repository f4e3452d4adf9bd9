//! The parts of a document as HTML.

use maud::{Html, html};

use crate::document::{Block, Fit, Line, Span, Table, Tone, inert};

/// A shorter table is taken in at a glance.
const FEWEST_ROWS_TO_SEARCH: usize = 13;

pub(super) fn block(block: &Block) -> Html {
    html! {
        @match block {
            Block::Title(spans) => (title(spans)),
            Block::Heading(text) => h2 { (inert(text)) },
            Block::Paragraph(text) => p { (span(text)) },
            Block::Section(label, own) => section.card.labelled { h2 { (label) } div { (lines(own, true)) } },
            Block::Table(rows) => section.card { (table(rows, (rows.rows.len() >= FEWEST_ROWS_TO_SEARCH).then_some("rows"))) },
            Block::Preformatted(own) => pre.card.tree tabindex="0" { @for (indent, text) in own { (indent) (span(text)) "\n" } },
        }
    }
}

pub(super) fn title(spans: &[Span]) -> Html {
    html! { h1 { @for one in spans.iter().filter(|one| !one.0.is_empty()) { span.(class(one.1)) { (inert(&one.0)) } " " } } }
}

pub(super) fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Strong => "strong",
        Tone::Faint => "faint",
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    }
}

pub(super) fn span(Span(text, tone, _): &Span) -> Html {
    html! { @if *tone == Tone::Plain || text.is_empty() { (inert(text)) } @else { span.(class(*tone)) { (inert(text)) } } }
}

pub(super) fn lines(lines: &[Line], is_copied: bool) -> Html {
    html! {
        @for run in Line::runs(lines) {
            @match &run[0] {
                Line::Text(spans) => p { @for one in spans { (span(one)) " " } },
                Line::Item(marker, ..) if marker == "-" => ul { (items(run)) },
                Line::Item(..) => ol { (items(run)) },
                Line::Code(_) => div.code {
                    pre { (code(run)) }
                    @if is_copied { button.copy type="button" { "Copy" } }
                },
            }
        }
    }
}

fn items(run: &[Line]) -> Html {
    html! {
        @for line in run {
            @if let Line::Item(_, text, note) = line {
                li { (inert(text)) @if let Some(note) = note { " " span.faint { (inert(note)) } } }
            }
        }
    }
}

/// Flags are joined so that they can be pasted into one command.
fn code(run: &[Line]) -> String {
    let texts: Vec<_> = run
        .iter()
        .filter_map(|line| if let Line::Code(text) = line { Some(inert(text)) } else { None })
        .collect();
    texts.join(if texts.iter().all(|text| text.starts_with("--conf ")) { " \\\n" } else { "\n" })
}

/// With `searched`, the plural of what a row is.
pub(super) fn table(table: &Table, searched: Option<&str>) -> Html {
    linked_table(table, searched, |_, _| None)
}

/// `link` gives the address of a cell, by its row and column.
pub(super) fn linked_table(
    table: &Table,
    searched: Option<&str>,
    link: impl Fn(usize, usize) -> Option<String>,
) -> Html {
    let largest = |column: usize| {
        table
            .rows
            .iter()
            .filter_map(|row| row[column].2)
            .map(i64::unsigned_abs)
            .max()
            .unwrap_or(0)
            .max(1)
    };
    let scales: Vec<_> = (0..table.columns.len()).map(largest).collect();
    let kind = |fit: Fit| match fit {
        Fit::Number | Fit::Change => Some("n"),
        Fit::Prose => Some("prose"),
        Fit::Word => None,
    };
    html! {
        div.table {
            @if let Some(rows) = searched {
                input type="search" placeholder={ "Search " (rows) } aria-label={ "Search " (rows) };
                " " output.faint {}
            }
            div.scroll tabindex="0" { table {
                thead { tr { @for (name, fit) in &table.columns {
                    th scope="col" class=[kind(*fit)] { @if !name.is_empty() { button type="button" { (name) } } }
                } } }
                tbody { @for (place, row) in table.rows.iter().enumerate() { tr {
                    @for (column, ((cell, (_, fit)), scale)) in row.iter().zip(&table.columns).zip(&scales).enumerate() {
                        td class=[kind(*fit)] data-v=[cell.2.filter(|worth| *worth != 0)] {
                            @match link(place, column).filter(|_| !cell.0.is_empty()) {
                                Some(address) => a href=(address) { (span(cell)) },
                                None => (span(cell)),
                            }
                            @if *fit == Fit::Change {
                                @let share = cell.2.unwrap_or(0).unsigned_abs() as f64 / *scale as f64;
                                span.track { span.(class(cell.1)) style={ "width:" ((share * 100.0).round()) "%" } {} }
                            }
                        }
                    }
                } } }
            } }
        }
    }
}
