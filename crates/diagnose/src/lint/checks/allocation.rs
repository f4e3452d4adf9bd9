use sparkwhy_report::{Cause, Severity, Symptom};
use sparkwhy_settings::Manager;

use crate::draft::Draft;
use crate::lint::{Check, Subject};

const DYNAMIC: &str = "spark.dynamicAllocation.enabled";
const SERVICE: &str = "spark.shuffle.service.enabled";
const TRACKING: &str = "spark.dynamicAllocation.shuffleTracking.enabled";

pub(crate) const CHECK: Check = Check {
    id: "dynamic-allocation",
    explanation: &[
        "Dynamic allocation with nothing to keep a released executor's shuffle files: no shuffle \
         service, tracking, migration or shuffle plugin.",
        "Tracking is on by default from Spark 3.4. Kubernetes has no shuffle service.",
    ],
    check,
};

fn check(subject: &Subject) -> Vec<Draft> {
    let settings = &subject.settings;
    let on_kubernetes = settings.manager() == Some(Manager::Kubernetes);
    let may_be_on = |key| settings.supports(key) && !settings.is_off(key);
    let migrates = may_be_on("spark.decommission.enabled")
        && may_be_on("spark.storage.decommission.shuffleBlocks.enabled");
    let is_kept = may_be_on(SERVICE) && !on_kubernetes
        || may_be_on(TRACKING)
        || migrates
        || subject.states("spark.shuffle.sort.io.plugin.class");
    let unkept = (settings.is_on(DYNAMIC) && !is_kept && !subject.is_local()).then(|| {
        // Elsewhere the cluster's own defaults may turn the service on.
        let severity = if on_kubernetes || subject.states(SERVICE) { Severity::Critical } else { Severity::Warning };
        let summary = "Nothing keeps a released executor's shuffle files, so Spark refuses dynamic allocation.";
        let draft = subject.flag(DYNAMIC, severity, Cause::InvalidConfig, Symptom::DriverException, summary.into());
        match settings.supports(TRACKING) {
            true => draft.setting(TRACKING, "true".to_owned()),
            false => draft.advising([format!("Run the external shuffle service on every node, and set {SERVICE}=true.")]),
        }
    });
    let absent = (on_kubernetes && settings.is_on(SERVICE)).then(|| {
        subject
            .flag(
                SERVICE,
                Severity::Warning,
                Cause::ShuffleServiceDown,
                Symptom::ExecutorLost,
                "Kubernetes has no shuffle service for executors to register with.".into(),
            )
            .setting(SERVICE, "false".to_owned())
    });
    unkept.into_iter().chain(absent).collect()
}
