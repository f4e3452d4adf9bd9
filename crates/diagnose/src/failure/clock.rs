//! Puts text logs, which state no time zone, on the event log's clock.

use sparkwhy_model::{Mark, Millis, Process, Run, TextLog};

/// Every zone's offset is a multiple of this, and a process logs its start well within half of it.
const ZONE_STEP_MS: i64 = 15 * 60_000;
const LARGEST_OFFSET_MS: i64 = 14 * 3_600_000;

/// What to add to one log's times.
#[derive(Clone, Copy)]
pub(crate) struct Clock(Option<i64>);

impl Clock {
    /// One for each log. A log that cannot be set by its own start borrows another's setting,
    /// as the machines of one cluster share a zone.
    pub fn for_each_log(run: &Run) -> Vec<Self> {
        let own: Vec<_> = run.logs.iter().map(|log| offset(run, log)).collect();
        let shared = own.iter().copied().flatten().next();
        own.into_iter().map(|own| Self(own.or(shared))).collect()
    }

    /// The time, and whether it is truly UTC. If not, it still orders events among the text logs.
    pub fn read(self, mark: Mark) -> Option<(Millis, bool)> {
        let time = mark.at?;
        Some(if time.zoned {
            (time.millis, true)
        } else {
            (time.millis + self.0.unwrap_or(0), self.0.is_some())
        })
    }
}

fn offset(run: &Run, log: &TextLog) -> Option<i64> {
    let of_gc = || {
        run.logs
            .iter()
            .filter(|other| other.process == log.process)
            .find_map(|other| other.gc.first.and_then(|first| Some(first.at? - first.uptime?)))
    };
    let (logged, truly) = match (log.milestones.started.and_then(|start| start.at), &log.process) {
        (Some(start), Process::Executor(Some(id))) => (
            start,
            run.executors
                .iter()
                .find(|executor| executor.id == id)
                .and_then(|executor| executor.added)
                .or_else(of_gc)?,
        ),
        (Some(start), _) => (start, run.application.started.or_else(of_gc)?),
        // A fragment can be placed only in a run that is shorter than the step between zones.
        (None, _) => (
            log.milestones.end.at?,
            run.application
                .span
                .filter(|(first, last)| last.saturating_sub(*first) < ZONE_STEP_MS / 2)?
                .1,
        ),
    };
    let difference = truly.checked_sub(logged.millis).filter(|difference| {
        !logged.zoned && difference.unsigned_abs() <= (LARGEST_OFFSET_MS + ZONE_STEP_MS) as u64
    })?;
    Some((difference + ZONE_STEP_MS / 2).div_euclid(ZONE_STEP_MS) * ZONE_STEP_MS)
}
