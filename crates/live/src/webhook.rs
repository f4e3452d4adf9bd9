//! Posts alerts from a thread of its own, so that a slow endpoint holds nothing up.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::time::Duration;

use sparkwhy_remote::Endpoint;
use sparkwhy_report::Change;

use crate::Error;

const ALERTS_QUEUED: usize = 100;
/// Chat services take about one message a second.
const PAUSE: Duration = Duration::from_secs(1);
const LAST_DELIVERIES: Duration = Duration::from_secs(10);

pub struct Webhook {
    queue: SyncSender<String>,
    /// Closes when the thread ends.
    done: Receiver<()>,
    dropped: u64,
}

impl Webhook {
    pub fn start(url: &str, complain: impl Fn(String) + Send + 'static) -> Result<Self, Error> {
        let endpoint =
            Endpoint::new(url, &[], None).map_err(|problem| Error::Send("webhook", problem))?;
        let ((queue, alerts), (working, done)) = (sync_channel::<String>(ALERTS_QUEUED), channel());
        std::thread::spawn(move || {
            for (number, alert) in alerts.into_iter().enumerate() {
                std::thread::sleep(PAUSE * u32::from(number > 0));
                if let Err(problem) =
                    endpoint.post(&[("Content-Type", "application/json")], alert.into())
                {
                    complain(format!("The webhook did not take an alert: {problem}."));
                }
            }
            drop(working);
        });
        Ok(Self { queue, done, dropped: 0 })
    }

    pub fn post(&mut self, change: &Change) {
        // Chat services show `text`, and take what stands in angle brackets for a link or a mention.
        let text = format!("{}: {}", change.application.as_deref().unwrap_or("Spark"), change.text);
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let alert = serde_json::json!(Change { text, ..change.clone() });
        self.dropped += u64::from(self.queue.try_send(alert.to_string()).is_err());
    }

    /// How many alerts came too fast to be sent.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Returns [`Self::dropped`].
    pub(crate) fn finish(self) -> u64 {
        drop(self.queue);
        _ = self.done.recv_timeout(LAST_DELIVERIES);
        self.dropped
    }
}
