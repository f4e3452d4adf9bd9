//! Where this machine's user keeps logs.

use std::env;
use std::path::PathBuf;

use sparkwhy_remote::Places;

use crate::{Config, Settings, defaults_in};

const TOKEN: &str = "SPARKWHY_HISTORY_TOKEN";

/// What `sparkwhy.toml` says, and then what Spark's own defaults do.
pub fn places(config: &Config) -> Places {
    let home = env::var_os("SPARK_HOME").map(|home| PathBuf::from(home).join("conf"));
    let folder = env::var_os("SPARK_CONF_DIR")
        .map(PathBuf::from)
        .or(home)
        .unwrap_or("/etc/spark/conf".into());
    let mut defaults = Settings::default();
    let stated =
        defaults_in(&folder.join("spark-defaults.conf")).into_iter().flat_map(|file| file.stated);
    defaults.state(stated.map(|one| (one.key, one.value)));
    let mut directories = config.logs.directories.clone();
    for key in ["spark.history.fs.logDirectory", "spark.eventLog.dir"] {
        let directory = defaults.stated(key).map(str::to_owned);
        directories.extend(directory.filter(|directory| !directories.contains(directory)));
    }
    Places {
        directories,
        history_server: config.logs.history_server.clone(),
        token: env::var(TOKEN).ok().filter(|token| !token.is_empty()),
        trusts_inputs: false,
    }
}
