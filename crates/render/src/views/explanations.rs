use sparkwhy_report::Explanation;

use crate::document::Fit::*;
use crate::document::{Block, Document, Line, Span, Table, Tone};

pub fn explanations(explanations: &[Explanation]) -> Document {
    let mut document = Document::default();
    for explanation in explanations {
        document.push(Block::Heading(format!("{}: {}", explanation.id, explanation.kind)));
        for paragraph in [&explanation.meaning].into_iter().chain(&explanation.details) {
            document.push(Block::Paragraph(paragraph.into()));
        }
        document.push(Block::Section("Fix", Line::list(&explanation.fixes)));
    }
    document
}

pub fn index(explanations: &[Explanation]) -> Document {
    let rows = explanations
        .iter()
        .map(|one| [Span::from(&one.id), Tone::Faint.of(&one.kind), Span::from(&one.meaning)]);
    let mut document = Document::default();
    document
        .push(Block::Table(Table::new([("Id", Word), ("Kind", Word), ("Meaning", Prose)], rows)));
    document
}
