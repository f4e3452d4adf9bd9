//! The arguments of `watch` and `replay`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::release::Terms;
use super::{ConfigFiles, FailOn, Output};

#[derive(Args)]
pub struct Watch {
    /// The URL of a driver's UI, or an event log that is being written
    #[arg(value_name = "URL", required_unless_present = "listen", conflicts_with = "listen")]
    pub source: Option<PathBuf>,
    /// Take events from sparkwhy's listener. A port alone is on loopback; other addresses need SPARKWHY_TOKEN
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "7477", value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// Listen with TLS, under this PEM certificate
    #[arg(long, value_name = "FILE", requires_all = ["listen", "tls_key"])]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// The driver's UI, if it is not on the address that the listener sends from
    #[arg(long, value_name = "URL", requires = "listen")]
    pub ui: Option<String>,
    /// Serve Prometheus metrics. A port alone is on loopback
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub metrics: Option<SocketAddr>,
    /// Post each alert to this URL as JSON [default: $SPARKWHY_WEBHOOK]
    #[arg(long, value_name = "URL")]
    pub webhook: Option<String>,
    /// Save thread dumps under this folder
    #[arg(long, value_name = "DIR", default_value = "sparkwhy-captures")]
    pub captures: PathBuf,
    /// Take no thread dumps
    #[arg(long, conflicts_with_all = ["captures", "heap_histograms", "fetch_logs"])]
    pub no_captures: bool,
    /// Add a heap histogram to each capture, which pauses that JVM for a full collection
    #[arg(long)]
    pub heap_histograms: bool,
    /// Add the tracebacks of an executor's Python workers to its captures, from its log on the cluster
    #[arg(long)]
    pub fetch_logs: bool,
    /// Give the job up after this long without a sign of it [default: 5m, or never for a log]
    #[arg(long, value_name = "TIME", value_parser = length)]
    pub patience: Option<Duration>,
    /// Hold the job against the file that `sparkwhy baseline` wrote, and exit with 1 as soon as the gate trips
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub terms: Terms,
    /// Also show findings that cost little in the diagnosis
    #[arg(long)]
    pub all: bool,
    /// Exit with 1 if a finding of the diagnosis is at least this severe
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    #[command(flatten)]
    pub files: ConfigFiles,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Replay {
    /// One application's event log
    pub log: PathBuf,
    /// The receiver. Its token is taken from SPARKWHY_TOKEN
    #[arg(long, value_name = "URL")]
    pub to: String,
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim();
    let on_loopback = text
        .trim_start_matches(':')
        .parse()
        .ok()
        .map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    let named = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    on_loopback.or_else(named).ok_or("expected a port, or an address such as 0.0.0.0:7477")
}

pub fn length(text: &str) -> Result<Duration, &'static str> {
    let ms = sparkwhy_engine::parse_length(text.trim()).filter(|ms| *ms > 0);
    ms.map(|ms| Duration::from_millis(ms as u64)).ok_or("expected a length such as 90s or 10m")
}
