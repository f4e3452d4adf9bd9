//! What the settings say of the cluster: who manages it, and how many tasks it runs at once.

use crate::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    Local,
    Standalone,
    Yarn,
    Kubernetes,
}

impl Settings {
    pub fn manager(&self) -> Option<Manager> {
        let master = self.stated("spark.master")?;
        let kinds = [
            ("local", Manager::Local),
            ("spark:", Manager::Standalone),
            ("yarn", Manager::Yarn),
            ("k8s:", Manager::Kubernetes),
        ];
        kinds.into_iter().find(|(prefix, _)| master.starts_with(prefix)).map(|(_, manager)| manager)
    }

    /// A standalone executor takes all of its worker's cores unless it is told otherwise.
    pub fn executor_slots(&self) -> Option<i64> {
        let key = "spark.executor.cores";
        let is_known = self.stated(key).is_some()
            || matches!(self.manager(), Some(Manager::Yarn | Manager::Kubernetes));
        self.slots_of(self.count(key).filter(|_| is_known)?)
    }

    pub fn cluster_slots(&self) -> Option<i64> {
        let key = match self.is_on("spark.dynamicAllocation.enabled") {
            true => "spark.dynamicAllocation.maxExecutors",
            false => "spark.executor.instances",
        };
        let by_executors =
            || self.stated(key)?.parse::<i64>().ok()?.checked_mul(self.executor_slots()?);
        match self.manager() {
            Some(Manager::Local) => None,
            Some(Manager::Yarn | Manager::Kubernetes) => by_executors(),
            _ => self
                .count("spark.cores.max")
                .and_then(|cores| self.slots_of(cores))
                .or_else(by_executors),
        }
        .filter(|slots| *slots > 0)
    }

    fn slots_of(&self, cores: i64) -> Option<i64> {
        let each = self.number("spark.task.cpus").filter(|cpus| *cpus > 0.0)?;
        Some((cores as f64 / each) as i64).filter(|slots| *slots > 0)
    }
}
