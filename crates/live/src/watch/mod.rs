//! The loop: fold what has come, look at the run about once a second, and stop when it has ended.

mod ending;
mod outlets;

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use sparkwhy_diagnose::{Config, Profile, Window, diagnose, judge_so_far};
use sparkwhy_read::{Feed, Growth};
use sparkwhy_remote::Driver;
use sparkwhy_report::{Change, Changed, Judgement, human};

use crate::capture::{Capturer, Extras};
use crate::changes::change;
use crate::metrics::Exporter;
use crate::sources::Message;
use crate::webhook::Webhook;
use crate::{Error, Monitor, Source};
use ending::End;
pub use ending::Watched;
pub use outlets::Audience;
use outlets::Outlets;

const MESSAGES_QUEUED: usize = 8;
const TICK: Duration = Duration::from_millis(100);
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// The fold gets this many times as long as a look took.
const FOLD_SHARE: u32 = 10;
/// While events come without a pause. To fall behind them would lose some.
const PRESSED_FOLD_SHARE: u32 = 30;
/// Spark fails the jobs that it cuts off after it has announced its end.
pub const AFTER_THE_END: Duration = Duration::from_millis(1500);
/// A driver is heard every second or two.
const ALARMING_SILENCE: Duration = Duration::from_secs(30);
const DEFAULT_PATIENCE: Duration = Duration::from_secs(300);

pub struct Options {
    /// Where thread dumps are saved. With none, none is taken.
    pub captures: Option<PathBuf>,
    pub heap_histograms: bool,
    /// Whether a capture may fetch its executor's log, for the tracebacks of its Python workers.
    pub fetch_logs: bool,
    /// The driver's UI, where the listener's word for it does not serve.
    pub ui: Option<String>,
    pub metrics: Option<SocketAddr>,
    pub webhook: Option<String>,
    /// How long the source may be silent.
    pub patience: Option<Duration>,
    pub gate: Option<Gate>,
}

pub struct Gate {
    pub baseline: Profile,
    pub window: Option<Window>,
}

struct Watch<'a> {
    feed: Feed,
    monitor: Monitor,
    outlets: Outlets<'a>,
    capturer: Option<Capturer>,
    exporter: Option<Exporter>,
    ui: Option<String>,
    sender: Option<IpAddr>,
    gate: Option<&'a Gate>,
    config: &'a Config,
}

pub fn watch(
    source: Source,
    options: Options,
    config: &Config,
    audience: &mut dyn Audience,
) -> Result<Watched, Error> {
    std::thread::scope(|scope| {
        let thread = sparkwhy_read::decoding_thread()
            .spawn_scoped(scope, || follow(source, options, config, audience));
        thread
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn follow(
    source: Source,
    options: Options,
    config: &Config,
    audience: &mut dyn Audience,
) -> Result<Watched, Error> {
    let Options {
        captures,
        heap_histograms,
        fetch_logs,
        mut ui,
        metrics,
        webhook,
        mut patience,
        gate,
    } = options;
    let (inbox, messages) = sync_channel(MESSAGES_QUEUED);
    let mut feed = Feed::new(matches!(source, Source::Driver(_)));
    match &source {
        Source::Driver(page) => {
            feed.start_part("REST API".into());
            ui = Some(page.clone());
        }
        Source::Listener(_) => feed.start_part("listener".into()),
        // Its job may be at one stage for hours.
        Source::Log(_) => patience = patience.or(Some(Duration::MAX)),
    }
    let patience = patience.unwrap_or(DEFAULT_PATIENCE);
    let complaints = inbox.clone();
    let complain = move |text| _ = complaints.try_send(Message::Notice(text));
    let webhook = webhook.map(|url| Webhook::start(&url, complain)).transpose()?;
    let (exporter, address) = metrics.map(Exporter::start).transpose()?.unzip();
    source.start(patience, inbox.clone())?;
    let extras = Extras { heap_histograms, python_tracebacks: fetch_logs };
    let mut watch = Watch {
        feed,
        monitor: Monitor::default(),
        outlets: Outlets { audience, webhook },
        capturer: captures.map(|folder| Capturer::new(folder, extras, inbox)),
        exporter,
        ui,
        sender: None,
        gate: gate.as_ref(),
        config,
    };
    address
        .into_iter()
        .for_each(|address| watch.notice(format!("Metrics are at {address}/metrics")));
    let end = watch.until_the_end(&messages, patience)?;
    watch.conclude(end)
}

impl Watch<'_> {
    fn notice(&mut self, text: String) {
        self.outlets.notice(self.feed.run(), text);
    }

    fn until_the_end(
        &mut self,
        messages: &Receiver<Message>,
        patience: Duration,
    ) -> Result<End, Error> {
        let (mut last_heard, mut is_stale) = (None::<Instant>, true);
        let (mut last_look, mut share) = (None::<(Instant, Duration)>, FOLD_SHARE);
        let mut has_alarmed = false;
        while !self.outlets.audience.wants_to_stop() {
            let quiet = last_heard.map_or(Duration::ZERO, |at| at.elapsed());
            let message = messages.recv_timeout(TICK);
            share = if message.is_err() { FOLD_SHARE } else { share };
            match message {
                Ok(Message::Over(result)) => return result.map(|()| End::Over),
                Ok(message) => {
                    let is_of_source =
                        !matches!(message, Message::Captured(_) | Message::Notice(_));
                    self.take(message)?;
                    has_alarmed &= !is_of_source;
                    (last_heard, is_stale) = (is_of_source.then(Instant::now).or(last_heard), true);
                }
                Err(_) if self.feed.run().application.ended.is_some() && quiet > AFTER_THE_END => {
                    return Ok(End::Over);
                }
                Err(_) if quiet > patience => {
                    self.notice(format!(
                        "Nothing has come for {}, so the driver is taken to be gone.",
                        human::duration(patience.as_millis() as i64)
                    ));
                    return Ok(End::Over);
                }
                Err(_)
                    if quiet > ALARMING_SILENCE && self.feed.run().is_current() && !has_alarmed =>
                {
                    let text = format!(
                        "Nothing has come from the driver for {}.",
                        human::duration(quiet.as_millis() as i64)
                    );
                    self.outlets.tell(Change {
                        alert: true,
                        ..change(self.feed.run(), Changed::Notice, text)
                    });
                    has_alarmed = true;
                }
                Err(_) => {}
            }
            let began = Instant::now();
            let is_due = last_look
                .is_none_or(|(ended, took)| began - ended >= BETWEEN_LOOKS.max(took * share));
            if is_stale && is_due && self.feed.run().application.ended.is_none() {
                if let Some(judgement) = self.look() {
                    return Ok(End::Tripped(Box::new(judgement)));
                }
                last_look = Some((Instant::now(), began.elapsed()));
                (share, is_stale) = (PRESSED_FOLD_SHARE, false);
            }
        }
        Ok(End::Stopped)
    }

    fn take(&mut self, message: Message) -> Result<(), Error> {
        match message {
            Message::Polled(poll) => {
                self.feed.add_lines(poll.lines.as_bytes())?;
                self.feed.add_events(poll.events)?;
                if poll.stages_left_out > 0 && self.feed.run().input_problems.is_empty() {
                    self.feed.report_problem("Stages that had ended unseen were left out, since asking for their tasks would burden the driver.".into());
                }
            }
            Message::Grown(Growth::PartStarted(name)) => self.feed.start_part(name),
            Message::Grown(Growth::PartEnded(damage)) => self.feed.end_part(damage),
            Message::Grown(Growth::Lines(lines)) => {
                self.feed.add_lines(&lines)?;
                if self.feed.run().application == Default::default() {
                    return Err(Error::Input(
                        "the file is no event log; `sparkwhy diagnose` reads other logs",
                    ));
                }
            }
            Message::Received { lost, lines, sender } => {
                self.sender = Some(sender);
                if lost > 0 {
                    self.feed.lose_events(lost);
                }
                self.feed.add_lines(&lines)?;
                if lost > 0 {
                    let text = format!("{} never arrived.", human::counted(lost, "event"));
                    self.outlets.tell(change(
                        self.feed.run(),
                        Changed::Gap { lost_events: lost },
                        text,
                    ));
                }
            }
            Message::Captured(captured) => {
                let kept =
                    self.capturer.as_ref().map(|capturer| capturer.keep(captured, &mut self.feed));
                kept.transpose()?.into_iter().for_each(|change| self.outlets.tell(change));
            }
            Message::Notice(text) => self.notice(text),
            Message::Over(_) => {}
        }
        Ok(())
    }

    /// Returns the gate's judgement if it trips.
    fn look(&mut self) -> Option<Judgement> {
        let run = self.feed.run();
        let (report, judgement) = match self.gate {
            Some(gate) => judge_so_far(&gate.baseline, run, gate.window, self.config),
            None => (diagnose(run, self.config), None),
        };
        self.monitor
            .look_with(run, report)
            .into_iter()
            .for_each(|change| self.outlets.tell(change));
        self.outlets.audience.show(&self.monitor.status);
        self.exporter.iter().for_each(|exporter| exporter.publish(run, &self.monitor.status));
        let named = || Driver::address_at(run.live.driver.as_ref()?.ui_url.as_ref()?, self.sender?);
        if let Some((capturer, ui)) =
            self.capturer.as_mut().zip(self.ui.clone().or_else(named)).filter(|_| run.is_current())
        {
            capturer.start_what_is_due(&ui, run, &self.monitor);
        }
        judgement
    }
}
