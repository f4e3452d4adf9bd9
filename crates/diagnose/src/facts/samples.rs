//! Several thread dumps together: where one task, one stage or the driver keeps being found.

use foldhash::HashMap;
use sparkwhy_model::{Run, TextLog, Thread, ThreadDump};
use sparkwhy_report::{Evidence, Location};

use super::threads::{self, Doing, frames};
use crate::trace::Frame;

/// The threads that did one piece of work, in the order of their dumps.
#[derive(Default)]
pub(crate) struct Samples<'a>(Vec<(&'a TextLog, &'a Thread)>);

/// Where most samples agree.
pub(crate) struct Sighting<'a> {
    pub frame: Frame<'a>,
    pub doing: Doing,
    pub count: usize,
    pub evidence: Evidence,
}

/// What a driver's thread is found in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Chore {
    Listing,
    Committing,
    Metastore,
    Planning,
    OwnCode,
    /// Under `spark-submit` only. Otherwise, it may be a notebook that waits for its user.
    Python,
}

const CHORES: &[(Chore, &[&str])] = &[
    (Chore::Committing, &[".commitJob"]),
    (
        Chore::Listing,
        &[
            "InMemoryFileIndex",
            "HadoopFSUtils",
            ".globPath",
            ".globStatus",
            "FileInputFormat.listStatus",
            ".getSplits",
        ],
    ),
    (Chore::Metastore, &["HiveClientImpl", "ThriftHiveMetastore"]),
    (Chore::Planning, &[".catalyst.", ".execution.QueryExecution"]),
];

/// From `Executor task launch worker for task 3.0 in stage 7.0 (TID 41)`, or before Spark 3.1 `… for task 41`.
fn task_of(thread: &Thread) -> Option<(i64, Option<u32>)> {
    let rest = thread.name.strip_prefix("Executor task launch worker for task ")?;
    let stage =
        rest.split_once(" in stage ").and_then(|(_, stage)| stage.split('.').next()?.parse().ok());
    Some((rest.rsplit(' ').next()?.trim_end_matches(')').parse().ok()?, stage))
}

fn of_tasks(run: &Run) -> impl Iterator<Item = ((i64, Option<u32>), (&TextLog, &Thread))> {
    run.logs.iter().flat_map(|log| {
        // An idle worker keeps the name of its last task.
        let threads = log
            .dumps
            .iter()
            .flat_map(|dump| &dump.threads)
            .filter(|thread| !thread.stack.contains("ThreadPoolExecutor.getTask"));
        threads.filter_map(move |thread| Some((task_of(thread)?, (&**log, thread))))
    })
}

impl<'a> Samples<'a> {
    /// By task id.
    pub fn of_each_task(run: &'a Run) -> HashMap<i64, Self> {
        let mut all = HashMap::<_, Self>::default();
        for ((id, _), sample) in of_tasks(run) {
            let samples = &mut all.entry(id).or_default().0;
            // What it did during an earlier capture is over.
            samples.retain(|(log, _)| log.dumps.len() == 1 || std::ptr::eq(*log, sample.0));
            samples.push(sample);
        }
        all
    }

    pub fn of_stage(run: &'a Run, id: u32) -> Self {
        Self(
            of_tasks(run)
                .filter(|((_, stage), _)| *stage == Some(id))
                .map(|(_, sample)| sample)
                .collect(),
        )
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The log of a dump in which the JVM had it in a deadlock.
    pub fn deadlocked_in(&self) -> Option<&'a TextLog> {
        let is_named = |(log, thread): &&(&TextLog, &Thread)| {
            log.dumps.iter().any(|dump| dump.deadlocked.contains(&thread.name))
        };
        self.0.iter().rfind(is_named).map(|(log, _)| *log)
    }

    pub fn in_own_code(&self) -> Option<Sighting<'a>> {
        self.commonest(Frame::is_users)
    }

    /// In Spark or a library, if not in the job's own code.
    pub fn anywhere(&self) -> Option<Sighting<'a>> {
        self.commonest(|frame| !frame.is_standard_library())
    }

    /// The innermost method that more than two thirds of the samples share, and at least two.
    fn commonest(&self, counts: fn(&Frame<'a>) -> bool) -> Option<Sighting<'a>> {
        let mut seen = HashMap::<_, Vec<usize>>::default();
        for (place, (_, thread)) in self.0.iter().enumerate() {
            for frame in frames(thread).filter(counts) {
                let places = seen.entry(frame.method).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
            }
        }
        self.0.iter().rev().find_map(|(log, thread)| {
            frames(thread).filter(counts).find_map(|frame| {
                let places = Some(&seen[frame.method])
                    .filter(|places| places.len() >= 2 && places.len() * 3 > self.len() * 2)?;
                let mut doings: Vec<_> =
                    places.iter().map(|place| Doing::of(self.0[*place].1)).collect();
                doings.sort_unstable();
                Some(Sighting {
                    frame,
                    doing: doings[(doings.len() - 1) / 2],
                    count: places.len(),
                    evidence: threads::evidence(log, thread),
                })
            })
        })
    }

    /// The JVM waits for a Python worker in every sample, whose own stack no dump shows.
    pub fn wait_for_python(&self) -> bool {
        let waits = |(_, thread): &(&TextLog, &Thread)| {
            frames(thread)
                .find(|frame| !frame.is_standard_library())
                .is_some_and(|frame| frame.method.contains(".python."))
        };
        self.len() >= 2 && self.0.iter().all(waits)
    }

    pub fn mention(&self, words: &str) -> bool {
        self.0.iter().any(|(_, thread)| thread.stack.contains(words))
    }
}

/// What the driver was doing in one dump, and the user's line that led there.
pub(crate) fn chore_in(
    log: &TextLog,
    dump: &ThreadDump,
) -> Option<(Chore, Option<Location>, Evidence)> {
    // YARN runs the main program in a thread named Driver.
    let is_main = |thread: &Thread| ["main", "Driver"].contains(&thread.name.as_str());
    let holding = |words: &'static [&str]| {
        let holds = move |thread: &&Thread| words.iter().any(|word| thread.stack.contains(word));
        dump.threads.iter().filter(holds)
    };
    let in_spark = CHORES.iter().find_map(|(chore, words)| {
        // Whoever waits for a job has the planner's frames below it.
        let thread = holding(words)
            .find(|thread| *chore != Chore::Planning || threads::is_at_work(thread))?;
        // Frames above the chore's are those of a file system or a filter that it calls.
        let is_chore = |frame: &Frame| words.iter().any(|word| frame.method.contains(word));
        Some((*chore, thread, frames(thread).position(|frame| is_chore(&frame)).unwrap_or(0)))
    });
    let in_own_code = || {
        let own =
            || dump.threads.iter().filter(|thread| frames(thread).any(|frame| frame.is_users()));
        own()
            .find(|thread| threads::is_at_work(thread))
            .or_else(|| own().find(|thread| is_main(thread)))
    };
    let (chore, thread, called) = in_spark
        .or_else(|| Some((Chore::OwnCode, in_own_code()?, 0)))
        .or_else(|| Some((Chore::Python, holding(&["deploy.PythonRunner"]).next()?, 0)))?;
    let location =
        frames(thread).skip(called).filter(Frame::is_users).find_map(|frame| frame.location());
    Some((chore, location, threads::evidence(log, thread)))
}
