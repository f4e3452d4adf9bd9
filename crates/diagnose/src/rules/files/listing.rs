use sparkwhy_report::{Cause, Confidence, Side, Symptom, Unit, human};
use sparkwhy_simulate::Change;

use crate::draft::Draft;
use crate::facts::{Facts, Spells, length};
use crate::rules::{Check, Depth, Rule};

const LEFT: f64 = 0.1;

pub(crate) const RULE: Rule = Rule {
    id: "file-listing",
    causes: &[Cause::SlowListing],
    explanation: &[
        "The application spends its time listing files.",
        "The event log shows the jobs that list more than 32 folders at once. Listing in the \
         driver alone shows only in the driver's log.",
        "The replay leaves a tenth of that time.",
    ],
    depth: Depth::Structure,
    check: Check::Run(check),
};

fn check(facts: &Facts) -> Vec<Draft> {
    let jobs: Vec<_> = facts.stages.iter().filter(|stage| stage.lists_files()).collect();
    let of_jobs =
        jobs.iter().filter_map(|stage| Some((stage.stage.started()?, stage.stage.completed?)));
    let spells: Spells = facts.timeline.listing.iter().chain(of_jobs).collect();
    let (ms, paths) = (length(spells.iter()), jobs.iter().map(|stage| stage.tasks()).sum::<i64>());
    if ms == 0 {
        return Vec::new();
    }
    let how = if paths > 0 {
        format!(
            ", with {} over {}",
            human::counted(jobs.len() as u64, "job"),
            human::counted(paths, "path")
        )
    } else {
        " in the driver".to_owned()
    };
    let driver =
        spells.iter().map(|(from, to)| (from, to - ((to - from) as f64 * LEFT) as i64)).collect();
    let draft = Draft::new(Cause::SlowListing, Symptom::Idle, Confidence::High, format!("Listing files takes {}{how}.", human::duration(ms)))
        .advising(["Name the partitions that are needed in the path (with basePath), or read through a catalog or a table format that knows its files. Fewer, coarser folders help too."])
        .cured_as(Change { driver, ..Change::default() });
    let mut draft = jobs.iter().fold(draft, |draft, stage| draft.cured_as(stage.scaled(LEFT)));
    draft.side = Some(Side::Driver);
    if let Some(longest) = jobs.iter().max_by_key(|stage| stage.wall) {
        draft = draft.showing([longest.evidence("time listing", ms, Unit::Ms)]).in_stage(longest);
    }
    vec![Draft { identity: "listing".into(), ..draft }]
}
