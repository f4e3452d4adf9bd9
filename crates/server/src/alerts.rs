//! What the webhook is told.

use std::sync::Mutex;

use anyhow::Result;
use jiff::Timestamp;
use sparkwhy_live::Webhook;
use sparkwhy_report::{Change, Changed, RunSummary, Shift, SlowHost, human};

use crate::state::{lock, tell};

/// An archive that is read for the first time is no reason to call anyone.
const FRESH_MS: i64 = 6 * 3_600_000;

pub struct Alerts(Option<Mutex<Webhook>>);

pub fn is_fresh(run: &RunSummary) -> bool {
    let ended = run.started_at.as_millisecond().saturating_add(run.duration_ms.unwrap_or(0));
    ended >= Timestamp::now().as_millisecond() - FRESH_MS
}

impl Alerts {
    pub fn to(url: Option<String>) -> Result<Self> {
        Ok(Self(
            url.map(|url| Webhook::start(&url, |problem| tell(&problem)))
                .transpose()?
                .map(Mutex::new),
        ))
    }

    pub fn dropped(&self) -> u64 {
        self.0.as_ref().map_or(0, |webhook| lock(webhook).dropped())
    }

    pub fn post(&self, change: &Change) {
        self.0.iter().filter(|_| change.alert).for_each(|webhook| lock(webhook).post(change));
    }

    pub fn failure(&self, run: &RunSummary) {
        let verdict = run
            .cause
            .zip(run.summary.as_ref())
            .map(|(cause, summary)| format!(" {cause}: {summary}"));
        let text = format!("{} failed.{}", run.job, verdict.unwrap_or_default());
        self.raise(Some(&run.application_id), text, Changed::RunFailed { run: run.clone().into() });
    }

    pub fn regression(&self, shift: &Shift) {
        let reason = shift
            .reason
            .as_ref()
            .map(|reason| format!(" The largest part is {reason}"))
            .unwrap_or_default();
        let text = format!("{} regressed with this run. {}{reason}", shift.job, shift.summary);
        self.raise(
            Some(&shift.first.application_id),
            text,
            Changed::Regression { shift: shift.clone().into() },
        );
    }

    pub fn slow_host(&self, slow: &SlowHost) {
        let SlowHost { host, slow_runs, runs, jobs, .. } = slow;
        let factor = human::times(slow.factor);
        let text = format!(
            "Tasks on {host} take {factor} as long as on its peers: it was slow in {slow_runs} of its last {runs} runs, of {jobs} jobs."
        );
        self.raise(None, text, Changed::SlowHost(slow.clone()));
    }

    fn raise(&self, application: Option<&str>, text: String, what: Changed) {
        let at = Some(format!("{:.3}", Timestamp::now()));
        self.post(&Change {
            at,
            application: application.map(Into::into),
            alert: true,
            text,
            what,
        });
    }
}
