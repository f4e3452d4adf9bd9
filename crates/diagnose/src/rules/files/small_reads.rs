use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::MIB;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts};
use crate::rules::{Check, Depth, Rule};

const FEWEST_FILES: i64 = 200;
const SMALL: i64 = 4 * MIB;
const GOOD_SIZE: i64 = 128 * MIB;
const STAGES_LOOKED_BACK: usize = 4;

pub(crate) const RULE: Rule = Rule {
    id: "small-files-read",
    causes: &[Cause::SmallFilesRead],
    explanation: &[
        "A scan opens 200 files or more, at least four for each slot, of under 4 MiB on average.",
        "An RDD's file read has no such count, but runs a task for each file.",
        "The replay keeps the time that the same rows and bytes take from large files, and drops \
         the job that listed them.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(facts: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (scan, totals) = (stage.operators().scan(), &stage.stage.totals);
    let by_plan = scan.and_then(|scan| {
        Some((
            scan.metric("number of files read").or_else(|| scan.metric("number of files"))?,
            scan.metric("size of files read").unwrap_or(totals[Metric::InputBytes]),
        ))
    });
    let reads_files = stage.stage.parents.is_empty()
        && totals[Metric::InputBytes] > 0
        && !stage.reads_cache()
        && stage.stage.rdds.iter().any(|rdd| {
            ["textFile", "hadoopFile", "sequenceFile", "newAPIHadoop"]
                .iter()
                .any(|read| rdd.operation.starts_with(read))
        });
    let (files, bytes) =
        by_plan.or(reads_files.then(|| (stage.tasks(), totals[Metric::InputBytes])))?;
    if files < FEWEST_FILES.max(4 * stage.slots()) || bytes / files > SMALL {
        return None;
    }
    let summary = format!(
        "Stage {} opens {} of {} on average.",
        stage.reference(),
        human::counted(files, "file"),
        human::bytes(bytes / files)
    );
    let wanted = (bytes / GOOD_SIZE).max(1);
    let mut draft = Draft::new(Cause::SmallFilesRead, Symptom::Slow, if bytes / files < SMALL / 16 { Confidence::High } else { Confidence::Medium }, summary)
        .showing([stage.evidence("files read", files, Unit::Count), stage.evidence("size of files read", bytes, Unit::Bytes)])
        .at(scan)
        .advising([format!("Compact them into about {}, and have whatever writes them write fewer. Table formats do that with OPTIMIZE or rewrite_data_files.", human::counted(wanted, "file"))])
        .cured_as(stage.with_fewer_files(files, bytes, totals[Metric::InputRecords]));
    let mut before = facts.stages
        [..facts.stages.partition_point(|other| other.stage.key < stage.stage.key)]
        .iter()
        .rev()
        .take(STAGES_LOOKED_BACK);
    if let Some(listing) =
        before.find(|other| other.lists_files()).filter(|listing| listing.tasks() == files)
    {
        draft = draft.cured_as(listing.scaled(0.0));
    }
    Some(draft.in_stage(stage))
}
