//! Takes thread dumps of a JVM in trouble while it can still be asked, and saves them.

mod limits;
mod python;
mod triggers;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use sparkwhy_model::{Event, Millis, Run};
use sparkwhy_read::{Feed, ReadError};
use sparkwhy_remote::{Driver, Trouble};
use sparkwhy_report::{Change, Changed};

use crate::Monitor;
use crate::changes::change;
use crate::sources::{Inbox, Message};
use limits::Limits;
use python::ExecutorLog;
use triggers::Trigger;

const DUMPS: u32 = 3;
const BETWEEN_DUMPS: Duration = Duration::from_millis(1500);
const WAIT_FOR_A_LOG: Duration = Duration::from_secs(5);
const PYTHON_RUNNER: &str = "spark.api.python.";

pub(crate) struct Capturer {
    folder: PathBuf,
    extras: Extras,
    /// Found by the first capture that reaches it.
    driver: Arc<OnceLock<Driver>>,
    limits: Limits,
    inbox: Inbox,
}

/// What a capture takes beside thread dumps.
#[derive(Clone, Copy)]
pub(crate) struct Extras {
    pub heap_histograms: bool,
    pub python_tracebacks: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Threads,
    Python,
}

pub(crate) struct Captured {
    kind: Kind,
    trigger: Trigger,
    at: Millis,
    text: Result<String, Trouble>,
}

impl Capturer {
    pub fn new(folder: PathBuf, extras: Extras, inbox: Inbox) -> Self {
        Self { folder, extras, driver: Arc::default(), limits: Limits::default(), inbox }
    }

    /// Each capture takes seconds, so it has a thread.
    pub fn start_what_is_due(&mut self, ui: &str, run: &Run, monitor: &Monitor) {
        let at = run.now();
        for trigger in triggers::all(run, monitor) {
            if self.limits.allow(&trigger.executor, &trigger.subject, at) {
                let (ui, id) = (ui.to_owned(), run.application.id.clone());
                let (inbox, driver, extras) =
                    (self.inbox.clone(), self.driver.clone(), self.extras);
                let log = extras.python_tracebacks.then(|| ExecutorLog::of(run, &trigger.executor));
                std::thread::spawn(move || {
                    let began = Instant::now();
                    let text = driver_of(&ui, id, &driver).and_then(|driver| {
                        take(driver, &trigger, (at, began), extras.heap_histograms)
                    });
                    let runs_python = text.as_ref().is_ok_and(|text| text.contains(PYTHON_RUNNER));
                    if let Some(log) = log.flatten().filter(|_| runs_python) {
                        send_tracebacks(log, trigger.clone(), at, inbox.clone());
                    }
                    _ = inbox.send(Message::Captured(Captured {
                        kind: Kind::Threads,
                        trigger,
                        at,
                        text,
                    }));
                });
            }
        }
    }

    pub fn keep(
        &self,
        Captured { kind, trigger, at, text }: Captured,
        feed: &mut Feed,
    ) -> Result<Change, ReadError> {
        let (whose, executor) = (name_of(&trigger.executor), trigger.executor.as_str().into());
        let text = match text {
            Ok(text) => feed.masked(&text),
            Err(trouble) => {
                if matches!(trouble, Trouble::Slow) {
                    feed.add_remark(Event::ExecutorUnanswering { executor });
                }
                return Ok(change(
                    feed.run(),
                    Changed::Notice,
                    format!("No thread dump of {whose}: {trouble}."),
                ));
            }
        };
        let folder = self
            .folder
            .join(as_file_name(feed.run().application.id.as_deref().unwrap_or("application")));
        let time =
            sparkwhy_diagnose::timestamp(at).unwrap_or_default().replace([':', '-', '.'], "");
        let (what, ending) = match kind {
            Kind::Threads => ("thread dumps", "txt"),
            Kind::Python => ("Python tracebacks", "python.txt"),
        };
        let file = folder
            .join(format!("{}-{time}.{ending}", as_file_name(whose.trim_start_matches("the "))));
        let saved = std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&file, &text));
        let name = file.display().to_string();
        if kind == Kind::Threads {
            feed.add_remark(Event::ExecutorHeard { executor });
        }
        feed.add_capture(name.clone(), text)?;
        let place = saved.as_ref().map_or_else(
            |error| format!("They cannot be saved as {name}: {error}."),
            |()| format!("They are in {name}"),
        );
        let text = format!("Took {what} of {whose}, since {}. {place}", trigger.reason);
        Ok(change(
            feed.run(),
            Changed::Capture { executor: trigger.executor, file: saved.ok().map(|()| name) },
            text,
        ))
    }
}

fn driver_of<'a>(
    ui: &str,
    id: Option<String>,
    known: &'a OnceLock<Driver>,
) -> Result<&'a Driver, Trouble> {
    if let Some(driver) = known.get() {
        return Ok(driver);
    }
    let driver = Driver::find(ui)?;
    if id.is_some_and(|id| id != driver.application) {
        return Err(Trouble::Other("the UI is that of another application".into()));
    }
    Ok(known.get_or_init(|| driver))
}

/// `at` is the driver's time at `began`.
fn take(
    driver: &Driver,
    trigger: &Trigger,
    (at, began): (Millis, Instant),
    histogram: bool,
) -> Result<String, Trouble> {
    let mut text = String::new();
    for number in 0..DUMPS {
        std::thread::sleep(BETWEEN_DUMPS * u32::from(number > 0));
        let time = sparkwhy_diagnose::timestamp(at + began.elapsed().as_millis() as i64)
            .unwrap_or_default();
        match driver.threads(&trigger.executor) {
            Ok(threads) => {
                text += &format!(
                    "Full thread dump taken at {time}, since {}\n\n{threads}",
                    trigger.reason
                )
            }
            Err(trouble) if text.is_empty() => return Err(trouble),
            Err(_) => return Ok(text),
        }
    }
    // Spark has them from 3.5.
    text.extend(histogram.then(|| driver.heap_histogram(&trigger.executor).ok()).flatten());
    Ok(text)
}

/// Sent before the dumps, they give the first finding its line. But a log can be slow or out of reach.
fn send_tracebacks(log: ExecutorLog, trigger: Trigger, at: Millis, inbox: Inbox) {
    let (done, is_done) = mpsc::channel();
    std::thread::spawn(move || {
        let captured = |text| Captured { kind: Kind::Python, trigger, at, text: Ok(text) };
        match log.tracebacks() {
            Ok(text) if text.is_empty() => {}
            Ok(text) => _ = inbox.send(Message::Captured(captured(text))),
            Err(problem) => _ = inbox.send(Message::Notice(problem)),
        }
        _ = done.send(());
    });
    _ = is_done.recv_timeout(WAIT_FOR_A_LOG);
}

fn name_of(executor: &str) -> String {
    if executor == "driver" { "the driver".into() } else { format!("executor {executor}") }
}

/// Ids come from the network.
fn as_file_name(text: &str) -> String {
    text.chars()
        .take(100)
        .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
        .collect()
}
