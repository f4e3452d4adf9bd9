//! How much worse than its baseline a run may be.

use serde::Deserialize;

/// From here on, the number was meant as a percentage.
const LARGEST_SHARE: f64 = 5.0;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "std::collections::BTreeMap<String, f64>")]
pub struct Tolerances {
    pub(super) run_time: f64,
    pub(super) core_time: f64,
    pub(super) skew_ratio: f64,
    pub(super) gc_pressure: f64,
    pub(super) serialization_overhead: f64,
    pub(super) shuffle: f64,
    pub(super) spill: f64,
    pub(super) failures: f64,
    pub(super) plan: f64,
    pub(super) missing_work: f64,
    pub(super) least_seconds: f64,
    pub(super) least_share: f64,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self {
            run_time: 0.2,
            core_time: 0.25,
            skew_ratio: 0.3,
            gc_pressure: 0.02,
            serialization_overhead: 0.01,
            shuffle: 0.2,
            spill: 0.2,
            failures: 0.0,
            plan: 0.15,
            missing_work: 0.25,
            least_seconds: 1.0,
            least_share: 0.02,
        }
    }
}

impl Tolerances {
    /// The name may be spelled with hyphens or underscores.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), String> {
        let all = [
            ("run-time", &mut self.run_time),
            ("core-time", &mut self.core_time),
            ("skew-ratio", &mut self.skew_ratio),
            ("gc-pressure", &mut self.gc_pressure),
            ("serialization-overhead", &mut self.serialization_overhead),
            ("shuffle", &mut self.shuffle),
            ("spill", &mut self.spill),
            ("failures", &mut self.failures),
            ("plan", &mut self.plan),
            ("missing-work", &mut self.missing_work),
            ("least-seconds", &mut self.least_seconds),
            ("least-share", &mut self.least_share),
        ];
        let Some(place) = all.iter().position(|(own, _)| *own == name.replace('_', "-")) else {
            return Err(format!(
                "there is no tolerance `{name}`; expected one of {}",
                all.map(|(name, _)| name).join(", ")
            ));
        };
        if !(0.0..1e15).contains(&value) {
            return Err(format!("the tolerance `{name}` must be a number of 0 or more"));
        }
        let is_a_share = !["skew-ratio", "failures", "least-seconds"].contains(&all[place].0);
        if is_a_share && value >= LARGEST_SHARE {
            return Err(format!(
                "the tolerance `{name}` is a share, so {value} would mean {value} times as much; for {value}%, write {}",
                value / 100.0
            ));
        }
        *all[place].1 = value;
        Ok(())
    }
}

impl TryFrom<std::collections::BTreeMap<String, f64>> for Tolerances {
    type Error = String;

    fn try_from(stated: std::collections::BTreeMap<String, f64>) -> Result<Self, String> {
        let mut tolerances = Self::default();
        stated.iter().try_for_each(|(name, value)| tolerances.set(name, *value))?;
        Ok(tolerances)
    }
}
