use sparkwhy_diagnose::{BaselineError, Refusal};
use sparkwhy_read::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Remote(#[from] sparkwhy_remote::RemoteError),
    #[error(transparent)]
    Baseline(#[from] BaselineError),
    #[error(transparent)]
    Gate(#[from] Refusal),
    #[error(
        "{found}\n\
         Expected a Spark event log: JSON lines such as {{\"Event\":\"SparkListenerLogStart\",…}}, plain or compressed, or a folder \
         or archive of them.{}\n\
         To have Spark write an event log, run the job with:\n  \
         --conf spark.eventLog.enabled=true --conf spark.eventLog.dir=DIRECTORY",
        if *takes_text { " A driver, executor or GC log, a thread dump or a pasted error also serves." } else { "" }
    )]
    NoLog { found: String, takes_text: bool },
    #[error(
        "{0}Expected a spark-submit command, a properties file such as spark-defaults.conf, a SparkApplication or an event log."
    )]
    NoSettings(String),
    #[error("the input holds several applications ({0}); choose one with --app ID")]
    Ambiguous(String),
    /// The input lacks what was asked for by name.
    #[error("{0}")]
    Absent(String),
}
