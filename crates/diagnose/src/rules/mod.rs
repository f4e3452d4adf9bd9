//! One rule to a file. To add one, write the file and list it here.

mod deserialization;
mod failed_job;
mod gc_pressure;
mod heap_pressure;
mod jvm_snapshots;
mod long_tail;
mod retries;
mod spill;

use sparkwhy_report::Cause;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts};

pub(crate) struct Rule {
    pub id: &'static str,
    /// The causes that it names by itself.
    pub causes: &'static [Cause],
    /// Paragraphs for `sparkwhy explain` and the reference. The first says what it looks for.
    pub explanation: &'static [&'static str],
    pub check: Check,
}

#[derive(Clone, Copy)]
pub(crate) enum Check {
    Run(fn(&Facts) -> Vec<Draft>),
    /// Of all such rules, only the one that explains a stage best is heard.
    Stage(fn(&StageFacts) -> Option<Draft>),
}

pub(crate) const ALL: &[Rule] = &[
    failed_job::RULE,
    long_tail::RULE,
    spill::RULE,
    gc_pressure::RULE,
    deserialization::RULE,
    retries::RULE,
    heap_pressure::RULE,
    jvm_snapshots::RULE,
];
