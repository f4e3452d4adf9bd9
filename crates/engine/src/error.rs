use sparkwhy_read::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(
        "{0}\n\
         Expected a Spark event log: JSON lines such as {{\"Event\":\"SparkListenerLogStart\",…}}, plain or compressed, or a folder \
         or archive of them.\n\
         To have Spark write one, run the job with:\n  \
         --conf spark.eventLog.enabled=true --conf spark.eventLog.dir=DIRECTORY"
    )]
    NoLog(String),
    #[error("the input holds several applications ({0}); choose one with --app ID")]
    Ambiguous(String),
    /// The input lacks what was asked for by name.
    #[error("{0}")]
    Absent(String),
}
