use sparkwhy_model::Metric;
use sparkwhy_report::{Cause, Confidence, Fix, Symptom, Unit, human};
use sparkwhy_settings::units::MIB;

use crate::draft::{Draft, advice, computed};
use crate::facts::{Facts, StageFacts};
use crate::rules::{Check, Depth, Rule};

const FEWEST_FILES: i64 = 200;
const SMALL: i64 = 4 * MIB;
const GOOD_SIZE: i64 = 128 * MIB;
const ROW_LIMIT: &str = "spark.sql.files.maxRecordsPerFile";

pub(crate) const RULE: Rule = Rule {
    id: "small-files-written",
    causes: &[Cause::SmallFilesWritten],
    explanation: &[
        "A write makes 200 files or more, of under 4 MiB on average.",
        "A limit on rows closes each file early, each task writes to many partition folders, or \
         there are too many tasks. Every later reader pays for those files again, which the saving \
         leaves out.",
        "The replay keeps the time that the same rows and bytes take in large files, and drops \
         the driver's commit.",
    ],
    depth: Depth::Structure,
    check: Check::Stage(check),
};

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let totals = &stage.stage.totals;
    let bytes = Some(totals[Metric::OutputBytes]).filter(|bytes| *bytes > 0)?;
    let write = stage.operators().write();
    let files =
        write.and_then(|write| write.metric("number of written files")).unwrap_or(stage.tasks());
    if files < FEWEST_FILES || bytes / files > SMALL {
        return None;
    }
    let folders = write
        .and_then(|write| write.metric("number of dynamic part"))
        .filter(|folders| *folders > 0);
    let into = folders
        .map(|folders| format!(" into {}", human::counted(folders, "partition folder")))
        .unwrap_or_default();
    let summary = format!(
        "Stage {}, with {}, writes {} of {} on average{into}.",
        stage.reference(),
        human::counted(stage.tasks(), "task"),
        human::counted(files, "file"),
        human::bytes(bytes / files)
    );
    let columns = write
        .and_then(|write| write.list_after(", ["))
        .filter(|list| !list.contains('='))
        .unwrap_or_else(|| "the partition columns".into());
    let cure = match folders {
        Some(folders) if files >= 2 * folders => format!(
            "Repartition by {columns} before the write, so that each folder is written by one task."
        ),
        Some(_) => format!("Partition the output by something coarser than {columns}."),
        None => format!(
            "Repartition to about {} before the write, or let Spark choose with the REBALANCE hint.",
            (bytes / GOOD_SIZE).max(1)
        ),
    };
    let fix =
        lifted_row_limit(stage, files, folders.unwrap_or(1)).unwrap_or_else(|| advice([cure]));
    let mut change = stage.with_fewer_files(files, bytes, totals[Metric::OutputRecords]);
    let commit = write.and_then(|write| write.metric("job commit time")).zip(stage.stage.completed);
    change.driver.extend(commit.map(|(took, from)| (from, from.saturating_add(took))));
    let draft = Draft::new(
        Cause::SmallFilesWritten,
        Symptom::Slow,
        if bytes / files < SMALL / 16 { Confidence::High } else { Confidence::Medium },
        summary,
    )
    .showing([
        stage.evidence("files written", files, Unit::Count),
        stage.evidence("bytes written", bytes, Unit::Bytes),
    ])
    .at(write)
    .fixed_by(fix);
    Some(draft.cured_as(change).in_stage(stage))
}

/// Where the limit closed most files. The writer's own option comes before the setting.
fn lifted_row_limit(stage: &StageFacts, files: i64, folders: i64) -> Option<Fix> {
    let write = stage.operators().write();
    let option = write.and_then(|write| write.option("maxrecordsperfile=")?.parse::<i64>().ok());
    let limit = option.or_else(|| stage.run.settings_of(stage.stage).count(ROW_LIMIT))?;
    let rows = stage.stage.totals[Metric::OutputRecords];
    // With no limit, a task writes one file to a folder.
    if limit <= 0 || rows / limit < files / 2 || files / folders < 2 * stage.tasks() {
        return None;
    }
    let step = format!("Each file is closed at {}.", human::counted(limit, "row"));
    if option.is_some() {
        return Some(advice([step + " Remove the writer's maxRecordsPerFile option."]));
    }
    let arithmetic = format!(
        "{} / {limit} = {} files.",
        human::counted(rows, "row"),
        human::count(rows / limit)
    );
    Some(Fix {
        advice: vec![step + " Lift that limit."],
        ..computed(ROW_LIMIT, "0".into(), arithmetic)
    })
}
