use crate::Version;

/// Key, first release line, and the default from then on. A later row replaces an earlier one.
const DEFAULTS: &[(&str, Version, &str)] = &[
    ("spark.driver.maxResultSize", Version(1, 2), "1g"),
    ("spark.driver.memory", Version(1, 5), "1g"),
    ("spark.eventLog.logBlockUpdates.enabled", Version(2, 3), "false"),
    ("spark.executor.memory", Version(1, 5), "1g"),
    ("spark.executor.metrics.pollingInterval", Version(3, 0), "0"),
    ("spark.memory.fraction", Version(1, 6), "0.75"),
    ("spark.memory.fraction", Version(2, 0), "0.6"),
    ("spark.speculation", Version(1, 0), "false"),
    ("spark.sql.adaptive.advisoryPartitionSizeInBytes", Version(3, 0), "64m"),
    ("spark.sql.adaptive.coalescePartitions.enabled", Version(3, 0), "true"),
    ("spark.sql.adaptive.coalescePartitions.minPartitionSize", Version(3, 2), "1m"),
    ("spark.sql.adaptive.enabled", Version(1, 6), "false"),
    ("spark.sql.adaptive.enabled", Version(3, 2), "true"),
    ("spark.sql.adaptive.forceOptimizeSkewedJoin", Version(3, 3), "false"),
    ("spark.sql.adaptive.skewJoin.enabled", Version(3, 0), "true"),
    ("spark.sql.adaptive.skewJoin.skewedPartitionFactor", Version(3, 0), "5"),
    ("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", Version(3, 0), "256m"),
    ("spark.sql.autoBroadcastJoinThreshold", Version(1, 1), "10m"),
    ("spark.sql.files.maxPartitionBytes", Version(2, 0), "128m"),
    ("spark.sql.shuffle.partitions", Version(1, 1), "200"),
    ("spark.task.cpus", Version(1, 0), "1"),
    ("spark.task.maxFailures", Version(1, 0), "4"),
];

pub(crate) fn lookup(key: &str, version: Version) -> Option<&'static str> {
    let row = DEFAULTS.iter().rfind(|(name, since, _)| *name == key && *since <= version);
    row.map(|(_, _, value)| *value)
}
