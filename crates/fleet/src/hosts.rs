//! Hosts that are slow whatever runs on them.

use std::collections::{BTreeMap, BTreeSet};

use sparkwhy_diagnose::median;
use sparkwhy_report::SlowHost;

const LATEST_RUNS: usize = 20;
const SLOW: f64 = 1.3;
const FEWEST_SLOW_RUNS: usize = 5;
const LEAST_SHARE: f64 = 0.7;
/// In fewer, the data that lies on the host could be the cause.
const FEWEST_JOBS: usize = 3;

/// Of one run: each host's time over that of its peers.
pub type HostPaces = BTreeMap<String, f32>;

/// `runs` give their job, latest first. The slowest host comes first.
pub fn slow_hosts<'a>(runs: impl IntoIterator<Item = (&'a str, &'a HostPaces)>) -> Vec<SlowHost> {
    let mut by_host = foldhash::HashMap::<&str, Vec<(&str, f64)>>::default();
    for (job, paces) in runs {
        for (host, factor) in paces {
            let latest = by_host.entry(host).or_default();
            latest.extend((latest.len() < LATEST_RUNS).then_some((job, f64::from(*factor))));
        }
    }
    let judged = by_host.into_iter().filter_map(|(host, runs)| {
        let slow: Vec<_> =
            runs.iter().filter(|(_, factor)| *factor >= SLOW).map(|(job, _)| job).collect();
        let jobs = BTreeSet::from_iter(&slow).len();
        let is_slow = slow.len() >= FEWEST_SLOW_RUNS
            && slow.len() as f64 >= LEAST_SHARE * runs.len() as f64
            && jobs >= FEWEST_JOBS;
        is_slow.then(|| SlowHost {
            host: host.into(),
            factor: (median(runs.iter().map(|(_, factor)| *factor).collect()) * 100.0).round()
                / 100.0,
            slow_runs: slow.len(),
            runs: runs.len(),
            jobs,
        })
    });
    let mut hosts: Vec<_> = judged.collect();
    hosts.sort_by(|one, other| other.factor.total_cmp(&one.factor).then(one.host.cmp(&other.host)));
    hosts
}
