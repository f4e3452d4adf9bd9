//! Adds runs, each once, whoever else writes and wherever a writer is killed.
//!
//! Tables cannot commit together. So the other tables' rows go first, under revisions that no other
//! try will use, and count only once `runs` has them. `runs` is committed only on top of the
//! version against which the runs were found to be new.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::Offset;
use sparkwhy_report::{Record, RunSummary, SkippedSource};

use crate::columns::{Key, Nothing, Row};
use crate::index::follow::catch_up;
use crate::place::wait;
use crate::table::Tables;
use crate::{Index, Result, Store};

/// What one source gave.
#[derive(Default)]
pub struct Lot {
    pub source: String,
    pub stamp: String,
    pub records: Vec<Record>,
    /// Why it, or a part of it, gave nothing.
    pub problem: Option<String>,
}

/// A record under its revision.
struct New<'a> {
    run: RunSummary,
    record: &'a Record,
    replaces: Option<i64>,
}

impl Store {
    /// Returns the revisions that it stored. After an error, calling it again is harmless.
    pub fn add(&self, lots: &[Lot]) -> Result<Vec<Arc<RunSummary>>> {
        let tables = &mut *self.tables();
        wait(async {
            loop {
                catch_up(&self.index, tables).await?;
                let (new, skipped) = self.sift(lots, &self.index());
                if new.is_empty() || self.commit(&new, tables).await? {
                    let skipped: Vec<_> =
                        skipped.iter().map(|one| Row::new(one.read_at, one, Nothing {})).collect();
                    let noted = tables.skipped.append(&skipped).await;
                    let rest = noted.and(catch_up(&self.index, tables).await);
                    // What was stored is told even so, since a second call would find nothing new.
                    if new.is_empty() {
                        rest?;
                    }
                    return Ok(new.into_iter().map(|new| Arc::new(new.run)).collect());
                }
            }
        })
    }

    fn sift<'a>(&self, lots: &'a [Lot], index: &Index) -> (Vec<New<'a>>, Vec<SkippedSource>) {
        let now = Timestamp::now();
        let (mut new, mut skipped) = (HashMap::<_, New>::default(), Vec::new());
        let (mut revision, oldest_day) = (now.as_microsecond(), self.upkeep.oldest_day(now));
        for lot in lots.iter().filter(|lot| !index.has_read(&lot.stamp)) {
            let mut reason = lot.records.first().map(|_| "a stored revision has as much evidence");
            for record in &lot.records {
                let (run, key) = (&record.run, (&record.run.application_id, &record.run.attempt));
                let stored = index.current(key.0, key.1).map(|stored| &**stored);
                let best = new.get(&key).map(|new| &new.run).or(stored);
                if Some(Offset::UTC.to_datetime(run.started_at).date()) < oldest_day {
                    reason = reason.and(Some("it is older than the runs that are kept"));
                } else if best.is_none_or(|best| run.outweighs(best)) {
                    let replaces = stored.map(|stored| stored.revision);
                    // Another writer's clock may be ahead.
                    revision = revision.max(replaces.unwrap_or(0)) + 1;
                    let (source, source_stamp) = (lot.source.clone(), lot.stamp.clone());
                    let run = RunSummary { revision, source, source_stamp, ..run.clone() };
                    let outweighed = new.insert(key, New { run, record, replaces });
                    skipped.extend(outweighed.map(|New { run, .. }| SkippedSource {
                        source: run.source,
                        source_stamp: run.source_stamp,
                        read_at: now,
                        reason: "another source has more evidence".into(),
                    }));
                    reason = None;
                }
            }
            skipped.extend(lot.problem.as_deref().or(reason).map(|reason| SkippedSource {
                source: lot.source.clone(),
                source_stamp: lot.stamp.clone(),
                read_at: now,
                reason: reason.into(),
            }));
        }
        let mut new: Vec<_> = new.into_values().collect();
        new.sort_by_key(|new| new.run.started_at);
        (new, skipped)
    }

    /// False if another writer has meanwhile stored one of the runs.
    async fn commit(&self, new: &[New<'_>], tables: &mut Tables) -> Result<bool> {
        fn rows<'a, T>(new: &'a [New], of: fn(&Record) -> &[T]) -> Vec<Row<Key<'a>, &'a T>> {
            new.iter()
                .flat_map(|new| of(new.record).iter().map(|own| Row::of_run(&new.run, own)))
                .collect()
        }
        let stages = rows(new, |record| &record.stages);
        let executors = rows(new, |record| &record.executors);
        let findings = rows(new, |record| &record.findings);
        let runs: Vec<_> = new
            .iter()
            .map(|new| Row::new(new.run.started_at, &new.run, &new.record.texts))
            .collect();
        let (files, ..) = tokio::try_join!(
            tables.runs.write(&runs),
            tables.stages.append(&stages),
            tables.executors.append(&executors),
            tables.findings.append(&findings),
        )?;
        while !tables.runs.commit(&files).await? {
            catch_up(&self.index, tables).await?;
            let index = self.index();
            let current =
                |run: &RunSummary| Some(index.current(&run.application_id, &run.attempt)?.revision);
            if new.iter().any(|new| current(&new.run) != new.replaces) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
