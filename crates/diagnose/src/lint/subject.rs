//! What is being checked, and what several checks ask of it.

use std::collections::BTreeMap;

use sparkwhy_model::Run;
use sparkwhy_report::{
    Cause, Confidence, Evidence, ExecutorMemory, Location, Severity, Symptom, Unit,
};
use sparkwhy_settings::{Manager, Settings, Stated, Submission, Version};

use crate::Limits;
use crate::draft::{Draft, Harm};

/// Where the application is to run, as far as the user says.
#[derive(Debug, Clone, Default)]
pub struct Target {
    pub spark: Option<Version>,
    pub java: Option<u16>,
    pub limits: Limits,
}

pub(super) struct Subject<'a> {
    pub submission: &'a Submission,
    pub run: Option<&'a Run>,
    pub target: &'a Target,
    pub settings: Settings,
    pub version: Version,
    pub version_is_assumed: bool,
    in_force: BTreeMap<&'a str, &'a Stated>,
}

impl<'a> Subject<'a> {
    pub fn new(submission: &'a Submission, run: Option<&'a Run>, target: &'a Target) -> Self {
        let known = target.spark.or_else(|| Version::parse(submission.spark_version.as_ref()?));
        let version = known.unwrap_or_else(Version::newest);
        let mut settings = submission.settings(version);
        settings.is_python = submission.is_python;
        Self {
            submission,
            run,
            target,
            settings,
            version,
            version_is_assumed: known.is_none(),
            in_force: submission.stated.iter().map(|one| (one.key.as_str(), one)).collect(),
        }
    }

    /// The last statement of each key.
    pub fn stated(&self) -> impl Iterator<Item = &'a Stated> {
        self.in_force.values().copied()
    }

    pub fn states(&self, key: &str) -> bool {
        self.in_force.contains_key(key)
    }

    /// Not the default, which the cluster's own settings may replace.
    pub fn stated_count(&self, key: &str) -> Option<i64> {
        self.settings.count(key).filter(|_| self.states(key))
    }

    pub fn stated_bytes(&self, key: &str) -> Option<i64> {
        self.settings.size(key).filter(|_| self.states(key))
    }

    /// It sizes the driver itself, and takes values that Spark does not.
    pub fn is_on_databricks(&self) -> bool {
        self.in_force.keys().any(|key| key.starts_with("spark.databricks."))
    }

    pub fn is_local(&self) -> bool {
        self.settings.manager() == Some(Manager::Local)
    }

    /// The version, or the oldest that this Spark runs on, and whether it is certain.
    pub fn java(&self) -> (u16, bool) {
        let of_run = || {
            let text = self.run?.application.java_version.as_deref()?;
            text.trim_start_matches("1.").split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        };
        let oldest = if self.version >= Version(4, 0) && !self.version_is_assumed { 17 } else { 8 };
        self.target.java.or_else(of_run).map_or((oldest, false), |java| (java, true))
    }

    /// A finding about one key.
    pub fn flag(
        &self,
        key: &str,
        severity: Severity,
        cause: Cause,
        symptom: Symptom,
        summary: String,
    ) -> Draft {
        let mut draft =
            Draft::new(cause, symptom, Confidence::High, summary).costing(Harm::Stated(severity));
        (draft.identity, draft.key) = (key.to_owned(), Some(key.to_owned()));
        self.in_force.get(key).into_iter().fold(draft, |draft, stated| written_at(draft, stated))
    }

    /// A setting with which Spark does not start, or a session does not open.
    pub fn refused(&self, key: &str, summary: String) -> Draft {
        self.flag(key, Severity::Critical, Cause::InvalidConfig, Symptom::DriverException, summary)
    }

    /// A setting that does not do what its writer meant.
    pub fn ineffective(&self, key: &str, severity: Severity, summary: String) -> Draft {
        self.flag(key, severity, Cause::InvalidConfig, Symptom::Slow, summary)
    }

    pub fn memory(&self) -> Option<ExecutorMemory> {
        let memory = self.settings.executor_memory().filter(|_| !self.is_local())?;
        let slots = self.settings.executor_slots();
        Some(ExecutorMemory {
            container: memory.container(),
            reserved: memory.reserved,
            user: memory.user,
            execution: memory.execution,
            storage: memory.storage,
            overhead: memory.overhead,
            off_heap: memory.off_heap,
            python: memory.python,
            slots,
            task_share: slots.map(|slots| memory.pool() / slots),
        })
    }
}

pub(super) fn written_at(mut draft: Draft, stated: &Stated) -> Draft {
    draft.location = stated.line.map(|line| Location { file: stated.source.clone(), line });
    draft.showing([Evidence {
        metric: stated.key.clone(),
        value: stated.value.clone().into(),
        unit: Unit::Text,
        source: stated.source.clone(),
        line: stated.line.map(u64::from),
    }])
}
