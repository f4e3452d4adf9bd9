use sparkwhy_report::{Cause, Severity, Symptom, human};
use sparkwhy_settings::Manager;
use sparkwhy_settings::units::{GIB, MIB, spell_bytes};

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const CORES: &str = "spark.executor.cores";
const HEAP: &str = "spark.executor.memory";
const OVERHEAD: &str = "spark.executor.memoryOverhead";
const LEAST_HEAP_A_TASK: i64 = 2_000_000_000;
const MOST_SLOTS: i64 = 5;
/// What Spark itself gives Python on Kubernetes.
const PYTHON_SHARE: f64 = 0.4;
const PYTHON_ALLOWANCES: &[&str] = &[
    OVERHEAD,
    "spark.yarn.executor.memoryOverhead",
    "spark.executor.memoryOverheadFactor",
    "spark.executor.pyspark.memory",
];

pub(crate) const CHECK: Check = Check {
    id: "executor-shape",
    explanation: &[
        "An executor with under 2 GB of heap for each task, more than 5 tasks at once, no room for \
         Python, or more memory or cores than its node or queue gives.",
        "The first two are rules of thumb; a run that shows no spill and little GC may ignore them. \
         Python's workers live in the overhead, which is a tenth of the heap except on Kubernetes.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let checks = [too_large, large_driver, too_many_cores, thin_heap, crowded, python];
    checks.iter().filter(|_| !subject.is_local()).filter_map(|check| check(subject)).collect()
}

fn too_large(subject: &Subject) -> Option<Draft> {
    let memory = subject.settings.executor_memory()?;
    let most = subject.target.limits.memory.filter(|most| memory.container() > *most)?;
    let summary = format!(
        "An executor needs {}, of which {} is heap; at most {} is to be had.",
        human::bytes(memory.container()),
        human::bytes(memory.heap()),
        human::bytes(most)
    );
    let fits = |mebibytes: &i64| {
        let smaller = subject.settings.overridden_by(&[(HEAP.into(), format!("{mebibytes}m"))]);
        smaller.executor_container().is_some_and(|bytes| bytes <= most)
    };
    let heap =
        (1..=64).rev().map(|step| most / MIB * step / 64).filter(|heap| *heap >= 512).find(fits);
    // Each task keeps its usual share of the smaller heap.
    let cores = heap.zip(subject.settings.executor_slots()).and_then(|(heap, slots)| {
        let fewer = (heap * MIB + memory.off_heap) / LEAST_HEAP_A_TASK;
        let each = subject.settings.count("spark.task.cpus").unwrap_or(1);
        (1..slots).contains(&fewer).then(|| fewer.saturating_mul(each).to_string())
    });
    Some(
        subject
            .flag(HEAP, Severity::Critical, Cause::NoResources, Symptom::Stalled, summary)
            .setting(HEAP, heap.map(|heap| spell_bytes(heap * MIB)))
            .setting(CORES, cores),
    )
}

fn large_driver(subject: &Subject) -> Option<Draft> {
    let key = "spark.driver.memory";
    let heap = subject
        .stated_bytes(key)
        .filter(|_| subject.settings.stated("spark.submit.deployMode") == Some("cluster"))?;
    let most = subject.target.limits.memory.filter(|most| heap > *most)?;
    let summary = format!(
        "The driver's heap alone is {}; at most {} is to be had.",
        human::bytes(heap),
        human::bytes(most)
    );
    Some(subject.flag(key, Severity::Critical, Cause::NoResources, Symptom::Stalled, summary))
}

fn too_many_cores(subject: &Subject) -> Option<Draft> {
    let cores = subject.stated_count(CORES)?;
    let most = subject.target.limits.cores.filter(|most| cores > *most)?;
    let summary = format!("An executor needs {cores} cores; at most {most} are to be had.");
    Some(
        subject
            .flag(CORES, Severity::Critical, Cause::NoResources, Symptom::Stalled, summary)
            .setting(CORES, most.to_string()),
    )
}

fn thin_heap(subject: &Subject) -> Option<Draft> {
    let (slots, memory) = (subject.settings.executor_slots()?, subject.settings.executor_memory()?);
    let held = memory.heap().saturating_add(memory.off_heap);
    let is_chosen = subject.states(HEAP) && (slots > 1 || subject.states(CORES));
    (is_chosen && held / slots < LEAST_HEAP_A_TASK).then(|| {
        let summary = format!(
            "{} of heap for {} is {} each, under the usual 2 GB.",
            human::bytes(held),
            human::counted(slots, "task"),
            human::bytes(held / slots)
        );
        let draft = subject
            .flag(HEAP, Severity::Warning, Cause::HeapTooSmall, Symptom::Spill, summary)
            .or(&[Cause::TooManyCores]);
        let fewer = Some(held / LEAST_HEAP_A_TASK).filter(|fewer| *fewer > 0).map(|fewer| {
            format!("run {} at once on each, or ", human::counted(fewer.min(MOST_SLOTS), "task"))
        });
        draft.advising([format!(
            "If tasks spill or fail for memory, {}give each executor {}.",
            fewer.unwrap_or_default(),
            spell_bytes(slots.saturating_mul(2 * GIB))
        )])
    })
}

fn crowded(subject: &Subject) -> Option<Draft> {
    let slots = subject.settings.executor_slots().filter(|slots| *slots > MOST_SLOTS)?;
    let summary = format!(
        "{slots} tasks at once share one heap, its collector and its connections to the store."
    );
    Some(
        subject
            .flag(CORES, Severity::Warning, Cause::TooManyCores, Symptom::HighGc, summary)
            .advising(["Use more executors of 4 or 5 cores, with the same memory for each core."]),
    )
}

fn python(subject: &Subject) -> Option<Draft> {
    let memory = subject.settings.executor_memory()?;
    let is_enforced = matches!(subject.settings.manager(), None | Some(Manager::Yarn));
    (subject.settings.is_python
        && is_enforced
        && !PYTHON_ALLOWANCES.iter().any(|key| subject.states(key)))
    .then(|| {
        let summary = format!(
            "Python's workers must share the default overhead of {} with the JVM's own needs.",
            human::bytes(memory.overhead)
        );
        let wanted =
            ((memory.heap() as f64 * PYTHON_SHARE) as i64).max(GIB) / (256 * MIB) * (256 * MIB);
        subject
            .flag(
                OVERHEAD,
                Severity::Warning,
                Cause::OverheadTooSmall,
                Symptom::MemoryKill,
                summary,
            )
            .advising([
                "A job with no Python functions and no RDDs starts no workers, and needs no more.",
            ])
            .setting(
                OVERHEAD,
                subject
                    .target
                    .limits
                    .memory
                    .is_none_or(|most| memory.container() - memory.overhead + wanted <= most)
                    .then(|| spell_bytes(wanted)),
            )
    })
}
