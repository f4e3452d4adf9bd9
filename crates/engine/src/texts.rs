//! Reads the text files of a request, and decides which application each log belongs to.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use sparkwhy_diagnose::Signatures;
use sparkwhy_model::{Process, Run, TextLog};
use sparkwhy_read::{EventLog, Progress, ReadError, Skipped, TextFile, Watchlist};

/// What a log is known to belong to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Application(String),
    /// The event log of this name.
    EventLog(String),
    /// Whatever else lies in this folder without an owner.
    Folder(String),
}

struct Placed {
    log: Arc<TextLog>,
    problem: Option<String>,
    claimed: AtomicBool,
}

#[derive(Default)]
pub(crate) struct Texts(BTreeMap<Owner, Vec<Placed>>);

struct Found<'a> {
    file: &'a TextFile,
    log: TextLog,
    problem: Option<String>,
}

impl Texts {
    /// Files that prove to be no log are added to `skipped`.
    pub fn read(
        files: &[TextFile],
        event_logs: &[EventLog],
        signatures: &Signatures,
        progress: &Progress,
        skipped: &mut Vec<Skipped>,
    ) -> Result<Self, ReadError> {
        let watchlist = Watchlist::new(signatures.own_literals());
        let read = |file: &TextFile| file.read(&watchlist, progress);
        let results: Vec<_> = if files.len() > 1 {
            files.par_iter().map(read).collect()
        } else {
            files.iter().map(read).collect()
        };
        let mut found = Vec::new();
        for (file, result) in files.iter().zip(results) {
            let mut text = match result {
                Err(error) if !file.named => {
                    skipped.push(Skipped::unreadable(file.name(), &error));
                    continue;
                }
                result => result?,
            };
            // Prose that mentions an error counts only if the user pointed at it.
            text.logs.retain(|log| sparkwhy_diagnose::is_evidence(log, signatures, file.named));
            if text.logs.is_empty() && file.named {
                skipped.push(Skipped {
                    name: file.name().to_owned(),
                    reason: "is not a log".into(),
                    damaged: false,
                });
            }
            found.extend(text.logs.into_iter().map(|log| Found {
                file,
                log,
                problem: text.problem.take(),
            }));
        }
        share_identities(&mut found);
        Ok(Self::place(found, event_logs))
    }

    /// A log that names no application goes with the only one there is, or the only one nearest above it.
    fn place(found: Vec<Found>, event_logs: &[EventLog]) -> Self {
        let mut anchors = BTreeMap::<&str, Vec<Owner>>::new();
        for one in &found {
            let owners =
                one.log.application.clone().map(|id| {
                    (anchors.entry(one.file.folder()).or_default(), Owner::Application(id))
                });
            owners.into_iter().for_each(|(owners, owner)| {
                owners.extend((owners.len() < 2 && !owners.contains(&owner)).then_some(owner))
            });
        }
        for log in event_logs {
            let owners = anchors.entry(log.folder()).or_default();
            owners.retain(|owner| matches!(owner, Owner::EventLog(_)));
            owners.push(Owner::EventLog(log.name.clone()));
        }
        let mut everyone: Vec<_> = anchors
            .values()
            .flatten()
            .filter(|owner| event_logs.is_empty() || matches!(owner, Owner::EventLog(_)))
            .collect();
        everyone.sort_unstable();
        everyone.dedup();
        let mut texts = Self::default();
        for Found { file, log, problem } in found {
            let mut above = file
                .folder()
                .rmatch_indices(['/', '\\'])
                .map(|(at, _)| &file.folder()[..=at])
                .chain([""]);
            let nearest =
                above.find_map(|folder| anchors.get(folder)).and_then(|owners| only(owners));
            let owner = match (&log.application, nearest.or(only(&everyone).copied())) {
                (Some(id), _) => Owner::Application(id.clone()),
                (None, Some(owner)) => owner.clone(),
                (None, None) => {
                    Owner::Folder(if file.named { "" } else { file.folder() }.to_owned())
                }
            };
            texts.0.entry(owner).or_default().push(Placed {
                log: Arc::new(log),
                problem,
                claimed: AtomicBool::new(false),
            });
        }
        texts
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn attach_to(&self, run: &mut Run, event_log: &EventLog) {
        let owners = run
            .application
            .id
            .clone()
            .map(Owner::Application)
            .into_iter()
            .chain([Owner::EventLog(event_log.name.clone())]);
        owners
            .filter_map(|owner| self.0.get(&owner))
            .flatten()
            .for_each(|placed| placed.offer_to(run));
    }

    /// For logs that were asked for in this run's name.
    pub fn attach_all_to(&self, run: &mut Run) {
        self.0.values().flatten().for_each(|placed| placed.offer_to(run));
    }

    /// A run for each application, or attempt, that has logs and no event log.
    pub fn unclaimed(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for group in self.0.values() {
            let left: Vec<_> =
                group.iter().filter(|placed| !placed.claimed.load(Relaxed)).collect();
            let mut attempts: Vec<_> =
                left.iter().filter_map(|placed| placed.log.attempt.as_ref()).map(Some).collect();
            attempts.sort_unstable();
            attempts.dedup();
            attempts.extend((attempts.is_empty() && !left.is_empty()).then_some(None));
            for attempt in attempts {
                let mut run = Run::default();
                run.application.attempt = attempt.cloned();
                left.iter()
                    .filter(|placed| {
                        placed.log.attempt.as_ref().is_none_or(|own| Some(own) == attempt)
                    })
                    .for_each(|placed| placed.attach_to(&mut run));
                runs.push(run);
            }
        }
        runs
    }
}

impl Placed {
    fn offer_to(&self, run: &mut Run) {
        let attempts = self.log.attempt.as_ref().zip(run.application.attempt.as_ref());
        if attempts.is_none_or(|(own, wanted)| own == wanted) {
            self.attach_to(run);
        }
    }

    fn attach_to(&self, run: &mut Run) {
        self.claimed.store(true, Relaxed);
        run.attach(Arc::clone(&self.log));
        run.input_problems.extend(self.problem.clone());
    }
}

fn only<T>(items: &[T]) -> Option<&T> {
    items.first().filter(|_| items.len() == 1)
}

/// A process's stdout and GC log say nothing of whose they are, but lie beside its stderr: under
/// the same name with another ending, or in a folder that holds that one process alone.
fn share_identities(found: &mut [Found]) {
    fn stem(file: &TextFile) -> &str {
        let name = &file.name()[file.folder().len()..];
        let is_generic = ["std", "gc.", "hs_err"].iter().any(|start| name.starts_with(start));
        &file.name()[..file.folder().len()
            + if is_generic { 0 } else { name.find('.').unwrap_or(name.len()) }]
    }
    let mut known = BTreeMap::new();
    for one in found.iter().filter(|one| one.log.milestones.started.is_some()) {
        known
            .entry(stem(one.file))
            .and_modify(|identity| *identity = None)
            .or_insert(Some((one.log.process.clone(), one.log.application.clone())));
    }
    for one in found
        .iter_mut()
        .filter(|one| one.log.milestones.started.is_none() && one.log.attempt.is_none())
    {
        if let Some(Some((process, application))) = known.get(stem(one.file)) {
            if matches!(one.log.process, Process::Unknown | Process::Executor(None)) {
                one.log.process = process.clone();
            }
            one.log.application = one.log.application.take().or_else(|| application.clone());
        }
    }
}
