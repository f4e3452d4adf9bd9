//! What a GC log says of one JVM's heap.

use sparkwhy_model::{Collection, GcLog, Millis, Process, Run, TextLog};
use sparkwhy_report::{Evidence, Step, Unit, human};

use super::ratio;
use crate::draft;

const FULL: f64 = 0.85;
const SETTLED_AFTER: usize = 10;

pub(crate) struct Heap<'a> {
    pub log: &'a TextLog,
    pub gc: &'a GcLog,
}

impl<'a> Heap<'a> {
    pub fn all(run: &'a Run) -> impl Iterator<Item = Self> {
        run.logs.iter().filter(|log| log.gc.count > 0).map(|log| Self { log, gc: &log.gc })
    }

    /// A GC log that does not say whose it is counts if it is the only one.
    pub fn of_executor(run: &'a Run, id: &str) -> Option<Self> {
        let own = Self::all(run).find(|heap| match &heap.log.process {
            Process::Executor(own) => own.as_deref() == Some(id),
            process => *process == Process::Driver && id == "driver",
        });
        let mut nameless = Self::all(run)
            .filter(|heap| matches!(heap.log.process, Process::Unknown | Process::Executor(None)));
        own.or_else(|| nameless.next().filter(|_| nameless.next().is_none()))
    }

    pub fn of_driver(run: &'a Run) -> Option<Self> {
        Self::all(run).find(|heap| heap.log.process == Process::Driver)
    }

    /// The old generation's share in use after a collection, or the whole heap's where the
    /// collector has no fixed one. A heap that can still grow counts against its maximum.
    pub fn occupancy(&self, collection: &Collection) -> f64 {
        let Some((used, committed)) = collection.heap else { return 0.0 };
        // One that has stayed at its size through many full collections is not going to.
        let has_settled = || {
            self.gc
                .full
                .iter()
                .rev()
                .nth(SETTLED_AFTER)
                .and_then(|earlier| earlier.heap)
                .is_some_and(|(_, then)| then == committed)
        };
        match (
            self.gc.max_heap.filter(|max| ratio(committed, *max) < FULL && !has_settled()),
            collection.old,
        ) {
            (Some(max), _) => ratio(used, max),
            (None, Some((old, size))) => ratio(old, size),
            (None, None) => ratio(used, committed),
        }
    }

    /// Whether the last full collections, near the end of the log, freed next to nothing.
    pub fn is_exhausted(&self) -> bool {
        let is_recent = |full: &Collection| {
            self.gc.recent.iter().rev().take(32).any(|recent| recent.line == full.line)
        };
        self.gc.full.last().is_some_and(is_recent)
            && self.gc.full.iter().rev().take(2).all(|full| self.occupancy(full) > FULL)
    }

    pub fn is_light(&self) -> bool {
        self.gc.recent.back().is_some_and(|last| self.occupancy(last) < 0.5)
    }

    /// The first and last of the full collections, if what survives them climbs step by step.
    /// A heap that fills at once and stays level is merely high.
    pub fn rising_floor(&self) -> Option<(&'a Collection, &'a Collection)> {
        let (full, used) =
            (&self.gc.full, |full: &Collection| full.heap.map_or(0, |(used, _)| used));
        let (first, last) = (full.first()?, full.last()?);
        let step = used(last) / 50;
        let mut floor = used(last);
        let mut climbs = Vec::new();
        for earlier in full.iter().rev() {
            if used(earlier) < floor - step {
                floor = used(earlier);
                climbs.push(earlier);
            }
        }
        let span = |to: &Collection| Some(to.time()?.saturating_sub(first.time()?));
        let climbs_late = span(climbs.first()?)
            .zip(span(last))
            .is_none_or(|(climb, whole)| ratio(climb, whole) >= 0.4);
        (climbs.len() >= 3
            && climbs_late
            && ratio(used(first), used(last)) <= 0.8
            && self.occupancy(last) >= 0.6)
            .then_some((first, last))
    }

    /// The least that stayed in use from `from` on and from `to` on, and whether that is a rise
    /// of a quarter of the heap. `added` places a log that has only uptimes.
    pub fn growth(
        &self,
        from: Millis,
        to: Millis,
        added: Option<Millis>,
    ) -> Option<(i64, i64, bool)> {
        let at = |collection: &Collection| {
            collection.at.or_else(|| Some(added?.saturating_add(collection.uptime?)))
        };
        let floor = |time| {
            self.gc
                .recent
                .iter()
                .filter(|later| at(later) >= Some(time))
                .filter_map(|later| later.heap)
                .min()
        };
        let ((before, _), (after, committed)) = (floor(from)?, floor(to)?);
        Some((
            before,
            after,
            ratio(after.saturating_sub(before), self.gc.max_heap.unwrap_or(committed)) >= 0.25,
        ))
    }

    /// Time spent paused in the `window` before `at`, or before the log's end where times do not compare.
    pub fn paused_within(&self, at: Option<Millis>, window: i64) -> i64 {
        let ends =
            |collection: &Collection| Some(collection.time()?.saturating_add(collection.pause));
        let on_own_clock = |at: Millis| {
            self.gc
                .first
                .and_then(|first| Some(at.saturating_sub(first.at?).saturating_add(first.time()?)))
        };
        let Some(until) = at.and_then(on_own_clock).or_else(|| ends(self.gc.recent.back()?)) else {
            return 0;
        };
        let overlap = |start: i64, end: i64| {
            end.min(until).saturating_sub(start.max(until.saturating_sub(window))).max(0)
        };
        let finished = self
            .gc
            .recent
            .iter()
            .filter_map(|collection| Some(overlap(collection.time()?, ends(collection)?)));
        let unfinished =
            self.gc.unfinished.and_then(|pause| pause.time()).map(|start| overlap(start, until));
        finished.chain(unfinished).fold(0, i64::saturating_add)
    }

    pub fn evidence(
        &self,
        collection: &Collection,
        metric: &str,
        value: impl Into<serde_json::Value>,
        unit: Unit,
    ) -> Evidence {
        Evidence {
            metric: metric.into(),
            value: value.into(),
            unit,
            source: self.log.source.clone(),
            line: Some(collection.line),
        }
    }

    /// The state of the heap as a link in a chain.
    pub fn step(&self, who: &str) -> Step {
        let longest = self.gc.longest.unwrap_or_default();
        let (text, collection) =
            match (self.gc.full.last().filter(|_| self.is_exhausted()), self.gc.unfinished) {
                (Some(last), _) => {
                    let count = human::counted(self.gc.full_count, "full collection");
                    (
                        format!(
                            "{who} ran {count}, and the last left its heap {} full.",
                            human::percent(self.occupancy(last))
                        ),
                        *last,
                    )
                }
                (None, Some(pause)) => {
                    (format!("{who} began a collection that never ended."), pause)
                }
                (None, None) => (
                    format!(
                        "{who} paused for {} in one collection.",
                        human::duration(longest.pause)
                    ),
                    longest,
                ),
            };
        Step {
            at: collection.at.and_then(draft::timestamp),
            text,
            evidence: vec![self.evidence(&collection, "pause", collection.pause, Unit::Ms)],
        }
    }
}
