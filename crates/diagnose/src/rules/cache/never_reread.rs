use sparkwhy_model::Extent;
use sparkwhy_report::{Activity, Cause, Confidence, Outcome, Symptom, Unit, human};

use crate::draft::Draft;
use crate::facts::{Cache, Facts};
use crate::rules::{Check, Depth, Rule};

pub(crate) const RULE: Rule = Rule {
    id: "unused-cache",
    causes: &[Cause::UnusedCache],
    explanation: &[
        "Rows are cached, and no later stage reads them.",
        "Spark does not time the building of a cache. The replay takes two thirds off the stage that fills it.",
    ],
    depth: Depth::Layout,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    // A run that goes on, or went wrong, might have read it yet.
    let is_whole = facts.ending.is(Outcome::Succeeded)
        && facts.run.extent == Extent::Whole
        && facts.run.retired.stages == 0;
    let unused = Cache::all(facts).filter(|cache| is_whole && cache.rereaders().next().is_none());
    let draft = |cache: Cache| {
        let filler = cache.filler();
        let size = Some(cache.state.peak_memory_bytes)
            .filter(|bytes| *bytes > 0)
            .map(|bytes| format!(" ({})", human::bytes(bytes)))
            .unwrap_or_default();
        let summary = format!(
            "Stage {} fills a cache of {}{size} that nothing reads again.",
            filler.reference(),
            human::counted(cache.rdd.partitions, "partition")
        );
        let building = filler
            .stage
            .task_duration
            .saturating_sub(filler.spending()[Activity::Python])
            .saturating_sub(filler.spending()[Activity::Waiting] / 2);
        let draft = Draft::new(Cause::UnusedCache, Symptom::Slow, Confidence::High, summary)
            .showing([filler.evidence("stages that reread the cache", 0, Unit::Count)])
            .advising(["Remove the cache() or persist(). Besides its own cost, it keeps filters and column pruning from reaching the source."])
            .cured_as(filler.without(building / 3 * 2));
        cache
            .readers
            .iter()
            .fold(draft, |draft, reader| draft.cured_as(reader.scaled(0.5)))
            .in_stage(filler)
    };
    unused.map(draft).collect()
}
