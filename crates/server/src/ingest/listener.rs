//! Folds what listeners send, looks at each running application, and stores it when it ends.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use foldhash::HashMap;
use jiff::Timestamp;
use sparkwhy_engine::Progress;
use sparkwhy_live::{AFTER_THE_END, Batch, Monitor, Numbering};
use sparkwhy_read::Feed;
use sparkwhy_report::{Detailed, HEALTHY, LiveApplication, Origin};
use sparkwhy_store::Lot;

use super::LAST_WRITES;
use crate::state::{Server, lock};

const MOST_STREAMS: usize = 2000;
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
/// A fold gets this many times as long as a look at it took.
const FOLD_SHARE: u32 = 30;
const STAGES_SHOWN: usize = 10;
const EXECUTORS_SHOWN: usize = 100;

#[derive(Default)]
pub struct Streams(Mutex<HashMap<String, Arc<Stream>>>);

struct Stream {
    /// `None` once it has been handed over to be stored.
    fold: Mutex<Option<Fold>>,
    /// Of the latest look, so that a list waits for no fold.
    shown: Mutex<Option<LiveApplication>>,
}

struct Fold {
    numbering: Numbering,
    feed: Feed,
    monitor: Monitor,
    heard: Instant,
    has_news: bool,
    next_look: Instant,
}

impl Streams {
    fn all(&self) -> Vec<(String, Arc<Stream>)> {
        lock(&self.0).iter().map(|(name, stream)| (name.clone(), Arc::clone(stream))).collect()
    }

    /// Those with the most to tell first.
    pub fn applications(&self) -> Vec<LiveApplication> {
        let mut all: Vec<_> =
            self.all().iter().filter_map(|(_, stream)| lock(&stream.shown).clone()).collect();
        all.sort_by_key(|one| {
            (
                one.findings.is_empty() && one.unhealthy_executors.is_empty(),
                one.application_id.clone(),
            )
        });
        all
    }
}

/// Of an application that runs now.
pub fn diagnose(server: &Server, id: &str) -> Option<Detailed> {
    let is_it = |stream: &Stream| {
        lock(&stream.shown).as_ref().is_some_and(|shown| shown.application_id == id)
    };
    let (_, stream) = server.streams.all().into_iter().find(|(_, stream)| is_it(stream))?;
    let fold = lock(&stream.fold);
    Some(sparkwhy_diagnose::diagnose_in_detail(fold.as_ref()?.feed.run(), &server.config))
}

pub fn take(server: &Server, batch: Batch) -> Result<(), StatusCode> {
    let (name, is_last) = (batch.stream.clone(), batch.is_last());
    let stream = {
        let mut streams = lock(&server.streams.0);
        if streams.len() >= MOST_STREAMS && !streams.contains_key(&name) {
            return Err(StatusCode::TOO_MANY_REQUESTS);
        }
        Arc::clone(streams.entry(name.clone()).or_insert_with(Stream::new))
    };
    let mut guard = lock(&stream.fold);
    let fold = guard.as_mut().ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let (lost, lines) = fold.numbering.admit(batch)?;
    if lost > 0 {
        fold.feed.lose_events(lost);
        server.counters.lost_events.inc_by(lost);
    }
    (fold.heard, fold.has_news) = (Instant::now(), true);
    fold.feed.add_lines(&lines).map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
    let ended = guard.take_if(|_| is_last);
    drop(guard);
    match ended.and_then(|fold| conclude(server, &name, fold)) {
        Some(receipt) => {
            receipt.recv_timeout(LAST_WRITES).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
        }
        None => Ok(()),
    }
}

pub fn review(server: &'static Server) {
    for (name, stream) in server.streams.all() {
        let mut guard = lock(&stream.fold);
        let is_over = |fold: &mut Fold| {
            let has_ended = fold.feed.run().application.ended.is_some();
            fold.heard.elapsed() > if has_ended { AFTER_THE_END } else { server.arguments.patience }
        };
        if let Some(fold) = guard.take_if(is_over) {
            // Fetching its logs may take long.
            let mut last = Some(fold);
            crate::state::spawn("ending", move || {
                _ = last.take().map(|fold| conclude(server, &name, fold))
            });
        } else if let Some(fold) =
            guard.as_mut().filter(|fold| fold.has_news && fold.next_look <= Instant::now())
        {
            let shown = fold.look(server);
            *lock(&stream.shown) = shown;
        }
    }
}

/// Before the process ends: the applications that have ended, and are not yet stored.
pub fn store_all(server: &Server) {
    let ended = server.streams.all().into_iter().filter_map(|(name, stream)| {
        let fold =
            lock(&stream.fold).take_if(|fold| fold.feed.run().application.ended.is_some())?;
        conclude(server, &name, fold)
    });
    ended.for_each(drop);
    // Lots are stored in order, so an empty one waits for all before it.
    _ = server.keeper.deliver_for_a_receipt(Lot::default()).recv();
}

fn conclude(server: &Server, name: &str, Fold { feed, .. }: Fold) -> Option<Receiver<()>> {
    lock(&server.streams.0).remove(name);
    let mut secrets = feed.secrets();
    let mut run = feed.finish(false).ok().filter(|run| run.application.id.is_some())?;
    server.fetching().attach_to(&mut run, &server.config.signatures, &Progress::default());
    run.logs.iter_mut().for_each(|log| secrets.mask_log(log));
    let now = Timestamp::now();
    let records = vec![sparkwhy_diagnose::record(&run, Origin::Listener, now, &server.config)];
    let source = format!("the listener of {}", records[0].run.application_id);
    Some(server.keeper.deliver_for_a_receipt(Lot {
        source,
        stamp: format!("{name}@{now}"),
        records,
        problem: None,
    }))
}

impl Stream {
    fn new() -> Arc<Self> {
        let (mut feed, now) = (Feed::new(false), Instant::now());
        feed.start_part("listener".into());
        let fold = Fold {
            numbering: Numbering::default(),
            feed,
            monitor: Monitor::default(),
            heard: now,
            has_news: false,
            next_look: now,
        };
        Arc::new(Self { fold: Mutex::new(Some(fold)), shown: Mutex::default() })
    }
}

impl Fold {
    fn look(&mut self, server: &Server) -> Option<LiveApplication> {
        let (began, run) = (Instant::now(), self.feed.run());
        let changes = self.monitor.look(run, &server.config);
        // A replayed log is no emergency, and an end is told once it is stored.
        changes.iter().filter(|_| run.is_current()).for_each(|change| server.alerts.post(change));
        (self.next_look, self.has_news) =
            (Instant::now() + BETWEEN_LOOKS.max(began.elapsed() * FOLD_SHARE), false);
        let status = &self.monitor.status;
        let unhealthy = status.executors.iter().filter(|health| health.score < HEALTHY);
        Some(LiveApplication {
            name: status.application.name.clone(),
            duration_ms: status.application.duration_ms,
            stages: status.foremost_stages(STAGES_SHOWN).into_iter().cloned().collect(),
            executors: Some(status.executors.len()),
            unhealthy_executors: unhealthy.take(EXECUTORS_SHOWN).cloned().collect(),
            findings: status.findings.clone(),
            ..LiveApplication::named(
                status.application.id.clone()?,
                Origin::Listener,
                Timestamp::now() - self.heard.elapsed(),
            )
        })
    }
}
