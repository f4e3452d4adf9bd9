//! One rule to a file. To add one, write the file and list it here.

mod deserialization;
mod failed_job;
mod gc_pressure;
mod long_tail;
mod spill;

use sparkwhy_report::Cause;

use crate::draft::Draft;
use crate::facts::Facts;

pub(crate) struct Rule {
    pub id: &'static str,
    /// The causes that it names by itself.
    pub causes: &'static [Cause],
    /// Paragraphs for `sparkwhy explain` and the reference. The first says what it looks for.
    pub explanation: &'static [&'static str],
    pub check: fn(&Facts) -> Vec<Draft>,
}

pub(crate) const ALL: &[Rule] =
    &[failed_job::RULE, long_tail::RULE, spill::RULE, gc_pressure::RULE, deserialization::RULE];
