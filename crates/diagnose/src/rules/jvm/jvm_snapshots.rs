use sparkwhy_report::{Cause, Severity};

use crate::draft::{Draft, Harm};
use crate::facts::{Facts, histogram, threads};
use crate::rules::{Check, Depth, Rule};

pub(crate) const RULE: Rule = Rule {
    id: "jvm-snapshot",
    causes: &[Cause::SlowUdf, Cause::SlowSource, Cause::StuckTask, Cause::UserMemory],
    explanation: &[
        "Thread dumps show where the job's own code is, or a heap histogram shows which classes fill the heap.",
        "Of the task threads (or, in a JVM without any, the running threads), the rule counts the innermost frame of the user's own \
         code, and whether it computes, waits on the network or is blocked. Three dumps that agree give medium confidence.",
        "In a histogram, a class of the user's own or one that Spark uses for a known purpose is named if it holds 5% of the bytes.",
        "A snapshot shows no cost, so beside an event log these findings are information.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let severity = if facts.run.has_event_log() { Severity::Info } else { Severity::Warning };
    let hottest =
        threads::hottest_frame(facts.run).filter(|_| threads::deadlock(facts.run).is_none());
    let heaps = facts.run.logs.iter().filter_map(|log| histogram::read(log));
    hottest.into_iter().chain(heaps).map(|draft| draft.costing(Harm::Stated(severity))).collect()
}
