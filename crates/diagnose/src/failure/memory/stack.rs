//! What the allocating stack of an OutOfMemoryError says. The thread that fails is not always the
//! one that filled the heap, so most clues need other evidence beside them.

use sparkwhy_report::Location;

use crate::failure::Incident;
use crate::trace::Frame;

/// Deeper frames only drive the code that allocates.
const FRAMES_READ: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clue {
    Broadcast,
    OpenWriters,
    ColumnBatch,
    Cache,
    Window,
    Explode,
    JoinBuffer,
    GroupBuffer,
    Results,
    Bookkeeping,
    UserCode,
}

const IN_TASKS: &[(&str, Clue)] = &[
    ("TorrentBroadcast", Clue::Broadcast),
    ("PythonBroadcast", Clue::Broadcast),
    ("DynamicPartitionDataConcurrentWriter.setup", Clue::OpenWriters),
    ("DynamicPartitionDataConcurrentWriter.write$", Clue::OpenWriters),
    ("FanoutWriter.", Clue::OpenWriters),
    ("VectorizedParquetRecordReader", Clue::ColumnBatch),
    ("VectorizedColumnReader", Clue::ColumnBatch),
    ("ParquetFileReader$Consecutive", Clue::ColumnBatch),
    ("ParquetFileReader.readNext", Clue::ColumnBatch),
    ("OrcColumnarBatchReader", Clue::ColumnBatch),
    ("orc.impl.RecordReaderImpl", Clue::ColumnBatch),
    ("execution.columnar.", Clue::Cache),
    ("ValuesHolder.storeValue", Clue::Cache),
    ("execution.window.", Clue::Window),
    ("GenerateExec", Clue::Explode),
    (".generate_doConsume", Clue::Explode),
    ("SortMergeJoinScanner", Clue::JoinBuffer),
    ("findNextJoinRows", Clue::JoinBuffer),
    ("findNextInnerJoinRows", Clue::JoinBuffer),
    ("CompactBuffer", Clue::GroupBuffer),
    ("aggregate.Collect", Clue::GroupBuffer),
    ("TypedImperativeAggregate", Clue::GroupBuffer),
];

const IN_DRIVER: &[(&str, Clue)] = &[
    ("Broadcast", Clue::Broadcast),
    ("HashedRelation", Clue::Broadcast),
    ("sql.catalyst.trees.", Clue::Bookkeeping),
    ("sql.catalyst.plans.", Clue::Bookkeeping),
    ("sql.catalyst.optimizer.", Clue::Bookkeeping),
    ("sql.catalyst.analysis.", Clue::Bookkeeping),
    ("QueryExecution.", Clue::Bookkeeping),
    ("SparkPlanInfo", Clue::Bookkeeping),
    ("ExplainUtils", Clue::Bookkeeping),
    ("FileIndex", Clue::Bookkeeping),
    ("HadoopFSUtils", Clue::Bookkeeping),
    (".getPartitions", Clue::Bookkeeping),
    (".getSplits", Clue::Bookkeeping),
    ("MapStatus", Clue::Bookkeeping),
    ("MapOutputTracker", Clue::Bookkeeping),
    ("AppStatusListener", Clue::Bookkeeping),
    ("submitMissingTasks", Clue::Bookkeeping),
    ("TaskResult", Clue::Results),
    ("xecuteCollect", Clue::Results),
    ("decodeUnsafeRows", Clue::Results),
    ("collectFromPlan", Clue::Results),
    ("ollectToPython", Clue::Results),
    ("ollectAsArrow", Clue::Results),
    ("ollectAndServe", Clue::Results),
    ("$anonfun$collect$", Clue::Results),
    ("$anonfun$collectAsList$", Clue::Results),
];

pub(super) fn in_task(incident: &Incident) -> Option<(Clue, Option<Location>)> {
    read(incident, IN_TASKS, FRAMES_READ)
}

pub(super) fn in_driver(incident: &Incident) -> Option<(Clue, Option<Location>)> {
    // A broadcast collects its rows first, so its frames lie below those of a collect.
    let broadcasts = incident.mentions(&["BroadcastExchangeExec", "broadcast-exchange"]);
    broadcasts
        .then_some((Clue::Broadcast, None))
        .or_else(|| read(incident, IN_DRIVER, 4 * FRAMES_READ))
        .or_else(|| incident.mentions(&["task-result-getter"]).then_some((Clue::Results, None)))
}

/// For a paste that is cut off before the frames that would say whose it is.
pub(super) fn is_drivers(incident: &Incident) -> bool {
    in_task(incident).is_none()
        && in_driver(incident).is_some_and(|(clue, _)| clue != Clue::Broadcast)
}

fn read(
    incident: &Incident,
    clues: &[(&str, Clue)],
    depth: usize,
) -> Option<(Clue, Option<Location>)> {
    let link = incident.reading.link()?;
    let mut frames =
        link.frames.iter().filter(|frame| !frame.is_standard_library()).take(depth).peekable();
    if let Some(own) = frames.next_if(|frame| frame.is_users() && !frame.method.is_empty()) {
        return Some((Clue::UserCode, own.location()));
    }
    // A trailing `$` in a clue stands for the end of the method's name.
    let fits = |frame: &Frame, text: &str| {
        frame.method.contains(text)
            || text.strip_suffix('$').is_some_and(|whole| frame.method.ends_with(whole))
    };
    frames
        .find_map(|frame| clues.iter().find(|(text, _)| fits(frame, text)))
        .map(|(_, clue)| (*clue, None))
}
