//! A user's own Delta table, whose commits time the jobs that write it. Only its log is read, so
//! its features and its data do not matter.

use deltalake_core::Path;
use deltalake_core::logstore::object_store::ObjectStoreExt;
use foldhash::HashSet;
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
    job_of: fn(&str) -> String,
    /// The stamps of the commits that have been looked at.
    seen: HashSet<String>,
}

impl ForeignTable {
    /// `job_of` makes a writer's name fit to store, and the same in all its runs.
    pub fn at(location: &str, job_of: fn(&str) -> String) -> Result<Self> {
        Ok(Self { place: Place::at(location)?, job_of, seen: HashSet::default() })
    }

    pub fn name(&self) -> &str {
        self.place.url.as_str().trim_start_matches("file://").trim_end_matches('/')
    }

    /// One for each new commit that records its time.
    pub fn new_commits(&mut self, has_read: impl Fn(&str) -> bool) -> Result<Vec<Lot>> {
        let (objects, log) = (self.place.objects(), Path::from(LOG));
        let version = |path: &Path| path.filename()?.strip_suffix(".json")?.parse::<u64>().ok();
        let listed = wait(objects.list_with_delimiter(Some(&log)))?.objects.into_iter();
        let mut commits: Vec<_> =
            listed.filter_map(|file| Some((version(&file.location)?, file))).collect();
        commits.sort_unstable_by_key(|(version, _)| std::cmp::Reverse(*version));
        if commits.is_empty() {
            return Err(Error::Unusable(format!("it has no {LOG}, so it is no Delta table")));
        }
        let (mut lots, mut seen) = (Vec::new(), HashSet::default());
        for (version, file) in commits.into_iter().take(LATEST_COMMITS) {
            // A table that is made anew counts its versions again.
            let stamp =
                format!("{}@{version}/{}", self.name(), file.last_modified.timestamp_millis());
            seen.insert(stamp.clone());
            if self.seen.contains(&stamp) || has_read(&stamp) {
                continue;
            }
            let actions = wait(async { objects.get(&file.location).await?.bytes().await })?;
            let info = actions
                .split(|byte| *byte == b'\n')
                .find(|line| line.starts_with(br#"{"commitInfo""#));
            let info = info.and_then(|line| serde_json::from_slice::<Value>(line).ok());
            let record = info.and_then(|info| self.record(version, &info["commitInfo"]));
            lots.extend(record.map(|record| Lot {
                source: self.name().into(),
                stamp,
                records: vec![record],
                problem: None,
            }));
        }
        self.seen = seen;
        Ok(lots)
    }

    fn record(&self, version: u64, info: &Value) -> Option<Record> {
        // Spark writes numbers as text.
        let metric = |names: &[&str]| {
            let mut values = names.iter().map(|name| &info["operationMetrics"][name]);
            values.find_map(|value| value.as_i64().or_else(|| value.as_str()?.parse().ok()))
        };
        let duration = metric(&TIMES).filter(|ms| *ms >= 0)?;
        let start =
            Some(info["timestamp"].as_i64()?.checked_sub(duration)?).filter(|at| *at > 0)?;
        let start = Timestamp::from_millisecond(start).ok()?;
        let id = &format!("{}@{version}-{}", self.name(), start.as_second());
        let writer = info["job"]["jobName"]
            .as_str()
            .map(|job| format!(" by {}", (self.job_of)(job)))
            .unwrap_or_default();
        let job =
            format!("{} of {}{writer}", (self.job_of)(info["operation"].as_str()?), self.name());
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
