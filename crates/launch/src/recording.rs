//! The settings that make a run leave evidence, and where that evidence then lies.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sparkwhy_engine::Settings;
use sparkwhy_report::Conf;

const ENABLED: &str = "spark.eventLog.enabled";
const DIRECTORY: &str = "spark.eventLog.dir";
const DEFAULT_DIRECTORY: &str = "/tmp/spark-events";
/// Tells this run's event log from others in a shared folder.
const MARK: &str = "spark.sparkwhy.run";
const METRICS: [(&str, &str); 3] = [
    ("spark.eventLog.logStageExecutorMetrics", "true"),
    ("spark.executor.metrics.pollingInterval", "1s"),
    ("spark.executor.processTreeMetrics.enabled", "true"),
];

pub(crate) struct Recording {
    pub conf: Conf,
    events: Events,
}

enum Events {
    Own(PathBuf),
    /// The user's folder, which a History Server may read, and what it held before.
    Shared(PathBuf, BTreeSet<PathBuf>),
    OutOfReach(&'static str),
}

pub(crate) fn driver_is_remote(settings: &Settings) -> bool {
    settings.stated("spark.submit.deployMode") == Some("cluster")
        || settings.stated("spark.master") == Some("yarn-cluster")
}

impl Recording {
    /// `folder` is absolute, and no other run has it.
    pub fn plan(settings: &Settings, folder: &Path, mark: String) -> Self {
        let unset = METRICS.into_iter().filter(|(key, _)| settings.stated(key).is_none());
        let mut conf: Conf = unset.map(|(key, value)| (key.into(), value.into())).collect();
        let directory = settings.stated(DIRECTORY).unwrap_or(DEFAULT_DIRECTORY);
        let path = directory.strip_prefix("file:").unwrap_or(directory);
        let events = match settings.is_on(ENABLED) {
            false if driver_is_remote(settings) => Events::OutOfReach(
                "The event log: a driver in cluster mode cannot write one here. Set spark.eventLog.enabled=true and a spark.eventLog.dir that it can reach.",
            ),
            false => {
                conf.extend([
                    (ENABLED.into(), "true".into()),
                    (DIRECTORY.into(), format!("file:{}", folder.display())),
                ]);
                Events::Own(folder.into())
            }
            true if path.contains("://") => Events::OutOfReach(
                "The event log, which went to the job's own spark.eventLog.dir. Fetch it, and give it to sparkwhy with these logs.",
            ),
            true => {
                conf.insert(MARK.into(), mark);
                Events::Shared(path.into(), entries(Path::new(path)))
            }
        };
        Self { conf, events }
    }

    pub fn is_out_of_reach(&self) -> Option<&'static str> {
        match self.events {
            Events::OutOfReach(why) => Some(why),
            _ => None,
        }
    }

    /// Once the run has ended.
    pub fn event_logs(&self) -> Vec<PathBuf> {
        match &self.events {
            Events::Own(folder) => entries(folder).into_iter().collect(),
            Events::Shared(folder, before) => {
                let is_ours = |log: &PathBuf| {
                    !before.contains(log)
                        && sparkwhy_engine::has_setting(log, MARK, &self.conf[MARK])
                };
                entries(folder).into_iter().filter(is_ours).collect()
            }
            Events::OutOfReach(_) => Vec::new(),
        }
    }
}

/// Without Hadoop's checksum files.
fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_none_or(|ending| ending != "crc")).collect()
}
