//! A user's own Delta table, whose commits time the jobs that write it. Only its log is read, so
//! its features and its data do not matter.

use deltalake_core::Path;
use deltalake_core::logstore::object_store::ObjectStoreExt;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use serde_json::Value;
use sparkwhy_report::{
    Application, Origin, Outcome, Record, Report, RunSummary, RunTexts, SCHEMA_VERSION,
};

use crate::place::{Place, wait};
use crate::{Error, Lot, Result};

const LOG: &str = "_delta_log";
const LATEST_COMMITS: usize = 10_000;
/// Spark's names, and then those of delta-rs.
const TIMES: [&str; 2] = ["executionTimeMs", "execution_time_ms"];
const ROWS: [&str; 4] = ["numSourceRows", "numOutputRows", "num_source_rows", "num_added_rows"];

pub struct ForeignTable {
    place: Place,
    /// The latest commit that has been looked at.
    seen: Option<Path>,
}

impl ForeignTable {
    pub fn at(location: &str) -> Result<Self> {
        Ok(Self { place: Place::at(location)?, seen: None })
    }

    pub fn name(&self) -> &str {
        self.place.url.as_str().trim_start_matches("file://").trim_end_matches('/')
    }

    /// One for each new commit that records its time.
    pub fn new_commits(&mut self, has_read: impl Fn(&str) -> bool) -> Result<Vec<Lot>> {
        let (objects, log) = (self.place.objects(), Path::from(LOG));
        let listed = objects.list_with_offset(Some(&log), self.seen.as_ref().unwrap_or(&log));
        let version = |path: &Path| {
            path.as_ref()
                .strip_prefix(LOG)?
                .strip_prefix('/')?
                .strip_suffix(".json")?
                .parse::<u64>()
                .ok()
        };
        let listed: Vec<_> = wait(listed.try_collect())?;
        let mut commits: Vec<_> = listed
            .into_iter()
            .filter_map(|file| Some((version(&file.location)?, file.location)))
            .collect();
        commits.sort_unstable();
        if commits.is_empty() && self.seen.is_none() {
            return Err(Error::Unusable(format!("it has no {LOG}, so it is no Delta table")));
        }
        let mut lots = Vec::new();
        for (version, path) in &commits[commits.len().saturating_sub(LATEST_COMMITS)..] {
            let id = format!("{}@{version}", self.name());
            if has_read(&id) {
                continue;
            }
            let actions = wait(async { objects.get(path).await?.bytes().await })?;
            let info = actions
                .split(|byte| *byte == b'\n')
                .find(|line| line.starts_with(br#"{"commitInfo""#));
            let info = info.and_then(|line| serde_json::from_slice::<Value>(line).ok());
            let record = info.and_then(|info| self.record(&id, &info["commitInfo"]));
            lots.extend(record.map(|record| Lot {
                source: self.name().into(),
                stamp: id,
                records: vec![record],
                problem: None,
            }));
        }
        self.seen = commits.pop().map(|(_, path)| path).or(self.seen.take());
        Ok(lots)
    }

    fn record(&self, id: &str, info: &Value) -> Option<Record> {
        // Spark writes numbers as text.
        let metric = |names: &[&str]| {
            let mut values = names.iter().map(|name| &info["operationMetrics"][name]);
            values.find_map(|value| value.as_i64().or_else(|| value.as_str()?.parse().ok()))
        };
        let duration = metric(&TIMES).filter(|ms| *ms >= 0)?;
        let start =
            Some(info["timestamp"].as_i64()?.checked_sub(duration)?).filter(|at| *at > 0)?;
        let start = Timestamp::from_millisecond(start).ok()?;
        let writer =
            info["job"]["jobName"].as_str().map(|job| format!(" by {job}")).unwrap_or_default();
        let job = format!("{} of {}{writer}", info["operation"].as_str()?, self.name());
        let report = Report {
            schema: SCHEMA_VERSION,
            application: Application {
                id: Some(id.into()),
                name: Some(job.clone()),
                started_at: Some(format!("{start:.3}")),
                duration_ms: Some(duration),
                outcome: Some(Outcome::Succeeded),
                ..Application::default()
            },
            not_checked: vec!["All but its time: a table's history holds no events. Set spark.eventLog.enabled=true for the job.".into()],
            sources: vec![self.name().into()],
            ..Report::default()
        };
        Some(Record {
            run: RunSummary {
                name: Some(job.clone()),
                job,
                duration_ms: Some(duration),
                outcome: Some(Outcome::Succeeded),
                input_rows: metric(&ROWS).unwrap_or(0),
                ..RunSummary::bare(id.into(), start, Origin::Table)
            },
            texts: RunTexts { report: serde_json::to_string(&report).ok()?, ..RunTexts::default() },
            stages: Vec::new(),
            executors: Vec::new(),
            findings: Vec::new(),
        })
    }
}
