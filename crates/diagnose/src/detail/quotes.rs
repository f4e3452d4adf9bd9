//! The words of the logs at the lines that evidence cites.

use std::collections::BTreeSet;

use sparkwhy_report::{Quote, Report};

use crate::facts::Facts;
use crate::failure::Incident;

const MOST_QUOTES: usize = 60;
const FRAMES_OF_EACH_ERROR: usize = 8;
const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 400;

pub(super) fn of(facts: &Facts, report: &Report) -> Vec<Quote> {
    let steps = report.findings.iter().flat_map(|finding| &finding.chain);
    let cited = steps
        .filter_map(|step| step.evidence.first())
        .filter_map(|one| Some((&one.source, one.line?)));
    let cited: BTreeSet<_> = cited.take(MOST_QUOTES).collect();
    let quote = |(source, line): (&String, u64)| {
        let error = facts.incidents.iter().find(|one| one.source == source && one.line == line);
        let text = error.map(Incident::text).or_else(|| {
            let logs = facts.run.logs.iter().filter(|log| log.source == *source);
            let mut threads = logs.flat_map(|log| &log.dumps).flat_map(|dump| &dump.threads);
            Some(&threads.find(|thread| thread.line == line)?.stack)
        })?;
        Some(Quote { source: source.clone(), line, text: abridged(text) })
    };
    cited.into_iter().filter_map(quote).collect()
}

/// Keeps each error of a chain of causes, with its first frames.
fn abridged(text: &str) -> String {
    let mut frames = 0;
    let lines = text.lines().filter_map(|line| {
        frames = if line.trim_start().starts_with("at ") { frames + 1 } else { 0 };
        match frames {
            ..=FRAMES_OF_EACH_ERROR if line.len() <= LONGEST_LINE => Some(line.to_owned()),
            ..=FRAMES_OF_EACH_ERROR => {
                Some(format!("{}…", &line[..line.floor_char_boundary(LONGEST_LINE)]))
            }
            _ => (frames == FRAMES_OF_EACH_ERROR + 1).then(|| "\t…".into()),
        }
    });
    let mut lines: Vec<_> = lines.collect();
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES / 2..lines.len() - MOST_LINES / 2, ["…".to_owned()]);
    }
    lines.join("\n")
}
