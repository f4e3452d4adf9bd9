use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use sparkwhy::{address, length};

/// Diagnoses and remembers every run of a Spark fleet, and finds its regressions
///
/// Jobs with sparkwhy's listener can send to it too. With SPARKWHY_TOKEN set, every request but
/// /healthz needs that token.
#[derive(Parser)]
#[command(name = "sparkwhy-server", version)]
pub struct Arguments {
    /// A folder of event logs, as a path or a URL (s3, gs, abfss, hdfs, webhdfs), or a History
    /// Server's URL. May be repeated
    #[arg(long, value_name = "URL")]
    pub logs: Vec<String>,
    /// Where the history is kept: a folder, or a URL (s3, gs, abfss)
    #[arg(long, value_name = "URL")]
    pub store: String,
    /// Beyond loopback it needs SPARKWHY_TOKEN
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7477", value_parser = address)]
    pub listen: SocketAddr,
    /// A PEM certificate, to serve HTTPS
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// A Delta table whose history times the jobs that write it. May be repeated
    #[arg(long, value_name = "URL")]
    pub table: Vec<String>,
    /// Hosts that a failed run's logs may be fetched from, such as '*.nodes.example.com'; `kubectl`
    /// and `yarn` allow those commands
    #[arg(long, value_name = "HOSTS", value_delimiter = ',')]
    pub fetch_logs_from: Vec<String>,
    /// Where alerts are posted [default: SPARKWHY_WEBHOOK]
    #[arg(long, value_name = "URL")]
    pub webhook: Option<String>,
    /// Thresholds, prices, signatures and findings to ignore [default: sparkwhy.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// How long an unfinished log or a listener may be silent before its run is stored as it is
    #[arg(long, value_name = "LENGTH", default_value = "2m", value_parser = length)]
    pub patience: Duration,
    /// Delete runs that started longer ago than this, such as 90d [default: never]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub keep: Option<Duration>,
    /// Delete files that the tables have not used for this long, such as 7d [default: never]
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub vacuum_after: Option<Duration>,
    /// Compact an hour's small files once it has had no new one for this long
    #[arg(long, value_name = "LENGTH", default_value = "15m", value_parser = length)]
    pub compact_after: Duration,
}
