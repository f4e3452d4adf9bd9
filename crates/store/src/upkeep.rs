//! Compaction, retention and vacuum, each by the library's own operation.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use deltalake_core::delta_datafusion::DeltaSessionContext;
use deltalake_core::operations::vacuum::VacuumMode;
use deltalake_core::{DeltaTableError, FilterOp, FilterValue, checkpoints};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::columns::PARTITIONS;
use crate::place::wait;
use crate::table::{SKIPPED, Table};
use crate::{Result, Store};

const TARGET_BYTES: u64 = 32 << 20;
/// A partition is compacted once it has rested with this many small files, or has that many.
const FILES_AT_REST: usize = 4;
const FILES_AT_MOST: usize = 256;
/// A row of `runs` can hold a megabyte.
const ROWS_AT_ONCE: &str = "128";
/// A younger file that no commit names may be one that a writer is about to commit.
const LONGEST_WRITE: Duration = Duration::from_hours(1);

#[derive(Clone, Copy)]
pub struct Upkeep {
    pub compact_after: Duration,
    /// Without these, nothing is deleted.
    pub keep: Option<Duration>,
    pub vacuum_after: Option<Duration>,
}

impl Upkeep {
    pub(crate) fn oldest_day(&self, now: Timestamp) -> Option<Date> {
        Some(Offset::UTC.to_datetime(now.checked_sub(self.keep?).ok()?).date())
    }
}

impl Store {
    /// Runs beside the writer, on copies of its handles.
    pub fn tidy(&self) -> Result<()> {
        self.save_index_if_due()?;
        let mut all = Vec::new();
        for table in self.tables().each() {
            wait(table.follow())?;
            all.push(table.clone());
        }
        for table in &mut all {
            match wait(table.tidy(&self.upkeep)) {
                // Another writer came first. What is left is done next time.
                Err(crate::Error::Delta(DeltaTableError::Transaction { .. })) => break,
                result => result?,
            }
        }
        self.refresh()?;
        if let Some(age) = self.upkeep.vacuum_after {
            all.iter_mut().try_for_each(|table| wait(table.vacuum(age)))?;
        }
        self.save_index_if_due()
    }
}

impl Table {
    async fn tidy(&mut self, upkeep: &Upkeep) -> Result<()> {
        let now = Timestamp::now();
        let mut days = self.partitions()?;
        if let Some(oldest) = upkeep.oldest_day(now).map(|day| day.to_string())
            // Without its note, a log that is too old would be read again.
&& self.name != SKIPPED
&& days.keys().any(|day| *day < oldest)
        {
            let expired = format!("{} < DATE '{oldest}'", PARTITIONS[0]);
            self.delta = self.delta.clone().delete().with_predicate(expired).await?.0;
            days = days.split_off(&oldest);
        }
        let rested = now.as_millisecond().saturating_sub(upkeep.compact_after.as_millis() as i64);
        for (day, hours) in &days {
            let is_due = |written: &Vec<i64>| {
                written.len() >= FILES_AT_MOST
                    || written.len() >= FILES_AT_REST && written.iter().all(|at| *at <= rested)
            };
            let due: Vec<_> = hours
                .iter()
                .filter(|(_, written)| is_due(written))
                .map(|(hour, _)| hour.as_str())
                .collect();
            if !due.is_empty() {
                self.compact(day, due).await?;
            }
        }
        Ok(())
    }

    /// By day and hour, when each small file was written.
    fn partitions(&self) -> Result<BTreeMap<String, BTreeMap<String, Vec<i64>>>> {
        let mut days = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for file in self.delta.snapshot()?.log_data() {
            let mut values = file.partition_values_map();
            let [day, hour] =
                PARTITIONS.map(|column| values.remove(column).flatten().unwrap_or_default());
            let is_small = (file.size() as u64) < TARGET_BYTES / 2;
            days.entry(day)
                .or_default()
                .entry(hour)
                .or_default()
                .extend(is_small.then(|| file.modification_time()));
        }
        Ok(days)
    }

    async fn compact(&mut self, day: &str, hours: Vec<&str>) -> Result<()> {
        let filters = [
            (PARTITIONS[0], FilterOp::Eq, FilterValue::Scalar(day)),
            (PARTITIONS[1], FilterOp::In, FilterValue::Set(hours)),
        ];
        let settings = [("datafusion.execution.batch_size".into(), ROWS_AT_ONCE.into())];
        let session = DeltaSessionContext::new_with_session_overrides(&settings.into())?;
        let compaction = self
            .delta
            .clone()
            .optimize()
            .with_filters(&filters)
            .with_target_size(const { NonZero::new(TARGET_BYTES).unwrap() })
            .with_writer_properties(self.writer_properties())
            .with_session_state(Arc::new(session.state()))
            .with_max_concurrent_tasks(1);
        self.delta = compaction.await?.0;
        Ok(())
    }

    async fn vacuum(&mut self, age: Duration) -> Result<()> {
        // Nothing is as old as a length that does not fit.
        let Ok(period) = chrono::TimeDelta::from_std(age) else { return Ok(()) };
        // It takes any file that its snapshot lacks for an orphan.
        self.delta.update_state().await?;
        let vacuum = self
            .delta
            .clone()
            .vacuum()
            .with_mode(if age < LONGEST_WRITE { VacuumMode::Lite } else { VacuumMode::Full })
            .with_retention_period(period)
            .with_enforce_retention_duration(false);
        self.delta = vacuum.await?.0;
        checkpoints::cleanup_metadata(&self.delta, None).await?;
        Ok(())
    }
}
