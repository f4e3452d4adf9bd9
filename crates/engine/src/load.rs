//! Reads the runs that a request names.

use rayon::prelude::*;
use sparkwhy_model::{Budget, Run};
use sparkwhy_read::{Discovery, EventLog, Input, Progress, ReadError, ReadOptions, Skipped};
use sparkwhy_remote::Transfers;
use sparkwhy_report::human;

use crate::texts::Texts;
use crate::{Error, Fetch, Signatures};

const SKIPPED_NAMED: usize = 5;

pub struct Request<'a> {
    pub inputs: Vec<Input>,
    /// Keeps only the application with this id.
    pub application: Option<String>,
    pub attempt: Option<String>,
    pub fetch_logs: Fetch<'a>,
    pub progress: &'a Progress,
}

pub struct Answer<T> {
    pub value: T,
    /// What the user should know that is no part of the result.
    pub notices: Vec<String>,
}

impl<'a> Request<'a> {
    pub fn of(inputs: Vec<Input>, progress: &'a Progress) -> Self {
        Self { inputs, application: None, attempt: None, fetch_logs: Fetch::Never, progress }
    }

    /// A transfer that failed voids whatever was made of the rest.
    pub(crate) fn whole<T>(self, read: impl FnOnce(Self) -> Result<T, Error>) -> Result<T, Error> {
        let transfers = Transfers::default();
        let inputs = self.inputs.into_iter().map(|input| transfers.watch(input)).collect();
        let result = read(Self { inputs, ..self });
        transfers.check()?;
        result
    }

    /// Runs are read side by side and freed one by one, so a folder of any size fits in memory.
    /// Text logs are read only with `signatures`.
    pub(crate) fn each_run<T: Send>(
        self,
        budget: Budget,
        signatures: Option<&Signatures>,
        use_run: impl Fn(Run) -> T + Sync,
    ) -> Result<Answer<Vec<T>>, Error> {
        self.whole(|request| request.read_runs(budget, signatures, use_run))
    }

    fn read_runs<T: Send>(
        self,
        budget: Budget,
        signatures: Option<&Signatures>,
        use_run: impl Fn(Run) -> T + Sync,
    ) -> Result<Answer<Vec<T>>, Error> {
        let Self { inputs, application, attempt, fetch_logs, progress } = self;
        let Discovery { event_logs, texts: files, mut skipped } = sparkwhy_read::discover(inputs)?;
        event_logs.iter().for_each(|log| progress.expect(log.stored_bytes()));
        let texts = match signatures {
            Some(signatures) => {
                files.iter().for_each(|file| progress.expect(file.stored_bytes()));
                Texts::read(&files, &event_logs, signatures, progress, &mut skipped)?
            }
            None => {
                let named = files.iter().filter(|file| file.named);
                skipped.extend(named.map(|file| Skipped {
                    name: file.name().to_owned(),
                    reason: "is not an event log".into(),
                    damaged: false,
                }));
                Texts::default()
            }
        };
        let mut notices = describe(&skipped);
        if event_logs.is_empty() && texts.is_empty() {
            let found = if notices.is_empty() {
                "the input holds no log.".into()
            } else {
                notices.join("\n")
            };
            return Err(Error::NoLog { found, takes_text: signatures.is_some() });
        }
        let wanted = |run: &Run| {
            // A run without an id is listed under its first file's name.
            let name = run
                .application
                .id
                .as_ref()
                .or(run.sources.first())
                .or(run.logs.first().map(|log| &log.source));
            (application.is_none() || application.as_ref() == name)
                && (attempt.is_none() || attempt == run.application.attempt)
        };
        let options = ReadOptions { budget, ..ReadOptions::default() };
        let read = |log: &EventLog| {
            let (mut runs, mut secrets) = log.read(options, progress)?;
            // A damaged file beside a lone log may be a part of it.
            let is_alone =
                || event_logs.iter().filter(|other| other.folder() == log.folder()).count() == 1;
            let beside = skipped
                .iter()
                .filter(|file| file.damaged && file.name.starts_with(log.folder()))
                .take(SKIPPED_NAMED);
            let problems: Vec<_> = beside.filter(|_| is_alone()).map(ToString::to_string).collect();
            for run in &mut runs {
                texts.attach_to(run, log);
                if let Some(signatures) = signatures.filter(|_| wanted(run)) {
                    fetch_logs.attach_to(run, signatures, progress);
                }
                run.logs.iter_mut().for_each(|text| secrets.mask_log(text));
                run.input_problems.extend_from_slice(&problems);
            }
            Ok(runs.into_iter().filter(wanted).map(&use_run).collect::<Vec<_>>())
        };
        let results: Vec<Result<_, ReadError>> = if event_logs.len() > 1 {
            event_logs.par_iter().map(read).collect()
        } else {
            event_logs.iter().map(read).collect()
        };
        let (mut values, mut errors) = (Vec::new(), Vec::new());
        results.into_iter().for_each(|result| {
            result.map_or_else(|error| errors.push(error), |more| values.extend(more))
        });
        values.extend(texts.unclaimed().into_iter().filter(wanted).map(&use_run));
        if values.is_empty() {
            let absent = || {
                Error::Absent("no application in the input has that id and attempt; without --app and --attempt, all are listed".into())
            };
            return Err(errors.into_iter().next().map_or_else(absent, Error::Read));
        }
        notices.extend(errors.iter().map(ToString::to_string));
        Ok(Answer { value: values, notices })
    }

    /// Nothing is dropped to save memory, since a table lists everything.
    pub(crate) fn one_run<T: Send>(
        self,
        tabulate: impl Fn(&Run) -> Result<T, Error> + Sync,
    ) -> Result<Answer<T>, Error> {
        let Answer { value: (table, problems), mut notices } =
            self.last_attempt(Budget::UNLIMITED, None, |run| (tabulate(&run), run.input_problems))?;
        notices.extend(problems);
        Ok(Answer { value: table?, notices })
    }

    /// Of one application. Text logs that belong to no event log count only where there is none.
    pub(crate) fn last_attempt<T: Send>(
        self,
        budget: Budget,
        signatures: Option<&Signatures>,
        use_run: impl Fn(Run) -> T + Sync,
    ) -> Result<Answer<T>, Error> {
        let Answer { value: mut runs, mut notices } = self.each_run(budget, signatures, |run| {
            let (application, is_recorded) = (run.application.clone(), run.has_event_log());
            (use_run(run), application, is_recorded)
        })?;
        if runs.iter().any(|(.., is_recorded)| *is_recorded) {
            runs.retain(|(.., is_recorded)| *is_recorded);
        }
        let mut ids: Vec<_> = runs
            .iter()
            .map(|(_, application, _)| application.id.as_deref().unwrap_or("one without an id"))
            .collect();
        ids.sort_unstable();
        ids.dedup();
        if ids.len() > 1 {
            return Err(Error::Ambiguous(human::list(ids, 3)));
        }
        let attempts = runs.len();
        runs.sort_by_key(|(_, application, _)| {
            (
                application.attempt.as_ref().and_then(|attempt| attempt.parse::<u32>().ok()),
                application.started,
            )
        });
        let (value, application, _) = runs.pop().expect("an answer holds at least one run");
        if attempts > 1 {
            let last = application
                .attempt
                .map_or("the latest".into(), |attempt| format!("attempt {attempt}"));
            notices.push(format!(
                "Showing {last} of {attempts} logs of this application; --attempt picks another."
            ));
        }
        Ok(Answer { value, notices })
    }
}

fn describe(skipped: &[Skipped]) -> Vec<String> {
    let mut lines: Vec<_> = skipped.iter().take(SKIPPED_NAMED).map(ToString::to_string).collect();
    if skipped.len() > SKIPPED_NAMED {
        lines.push(format!(
            "{} gave no log either.",
            human::counted((skipped.len() - SKIPPED_NAMED) as u64, "more file")
        ));
    }
    lines
}
