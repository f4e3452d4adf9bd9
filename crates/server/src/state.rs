//! What the server's threads share.

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use sparkwhy_engine::{Config, Fetch};
use sparkwhy_store::Store;

use crate::alerts::Alerts;
use crate::analysis::Analysis;
use crate::args::Arguments;
use crate::ingest::keeper::{Delivery, Keeper};
use crate::ingest::listener::Streams;
use crate::ingest::schedule::Schedule;
use crate::metrics::Counters;

const PROBLEMS_KEPT: usize = 1000;

pub struct Server {
    pub arguments: Arguments,
    pub config: Config,
    pub store: Store,
    pub source_names: Vec<String>,
    pub schedule: Schedule,
    pub keeper: Keeper,
    pub streams: Streams,
    pub analysis: Analysis,
    pub alerts: Alerts,
    pub counters: Counters,
    /// What goes wrong now, by what it goes wrong with.
    problems: Mutex<BTreeMap<String, String>>,
}

impl Server {
    pub fn new(
        arguments: Arguments,
        config: Config,
        store: Store,
        source_names: Vec<String>,
    ) -> Result<(Self, Receiver<Delivery>)> {
        let (keeper, deliveries) = Keeper::new();
        let server = Self {
            alerts: Alerts::to(
                arguments.webhook.clone().or_else(|| sparkwhy::variable(sparkwhy::WEBHOOK)),
            )?,
            schedule: Schedule::new(arguments.patience),
            arguments,
            config,
            store,
            source_names,
            keeper,
            streams: Streams::default(),
            analysis: Analysis::default(),
            counters: Counters::new()?,
            problems: Mutex::default(),
        };
        Ok((server, deliveries))
    }

    pub fn fetching(&self) -> Fetch<'_> {
        Fetch::OfFailures { allowed: &self.arguments.fetch_logs_from, config: &self.config }
    }

    /// A problem is told when it begins, and stands until its subject next succeeds.
    pub fn track<T>(&self, subject: &str, result: Result<T, impl ToString>) -> Option<T> {
        let mut problems = lock(&self.problems);
        match result.map_err(|problem| sparkwhy_read::masked(&problem.to_string())) {
            Ok(value) => {
                problems.remove(subject);
                return Some(value);
            }
            Err(_)
                if problems.len() >= PROBLEMS_KEPT && subject != crate::ingest::keeper::STORE => {}
            Err(problem) => {
                if problems.insert(subject.into(), problem.clone()).is_none() {
                    tell(&problem);
                }
            }
        }
        None
    }

    pub fn forget_problem_of(&self, subject: &str) {
        lock(&self.problems).remove(subject);
    }

    pub fn has_problem_with(&self, subject: &str) -> bool {
        lock(&self.problems).contains_key(subject)
    }

    pub fn problems(&self) -> Vec<String> {
        lock(&self.problems).values().cloned().collect()
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn tell(text: &str) {
    // With standard error closed there is nowhere left to complain.
    _ = writeln!(std::io::stderr(), "{}", sparkwhy_render::inert(text));
}

/// A thread whose work begins again if it panics.
pub fn spawn(name: &str, mut work: impl FnMut() + Send + 'static) {
    let run = move || {
        while catch_unwind(AssertUnwindSafe(&mut work)).is_err() {
            std::thread::sleep(Duration::from_secs(1));
        }
    };
    sparkwhy_read::decoding_thread().name(name.into()).spawn(run).expect("a thread can be started");
}
