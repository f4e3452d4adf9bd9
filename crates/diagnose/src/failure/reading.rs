//! What one error says by itself.

use sparkwhy_report::{Cause, Confidence, Retry, Side, Symptom};

use crate::draft::{Draft, advice};
use crate::signatures::{Match, Signature, Signatures};
use crate::trace::{Link, Trace};

/// What the languages themselves throw at a bug. A class from elsewhere may be a library's.
const JVM_BUG_PACKAGES: &[&str] =
    &["java.lang.", "java.util.", "java.time.", "java.text.", "java.math.", "scala."];

/// Their messages are the offending value, which can be any words.
const QUOTE_DATA: &[&str] =
    &["KeyError", "ValueError", "NumberFormatException", "MatchError", "DateTimeParseException"];

#[derive(Clone)]
pub(crate) struct Reading<'a> {
    pub trace: Trace<'a>,
    pub signature: Option<&'a Signature>,
    pub cause: Cause,
    pub confidence: Confidence,
    /// The deepest error that matters, on one line.
    pub error: String,
    pub side: Option<Side>,
    /// The place of that error in the trace's chain.
    pub(super) link: Option<usize>,
}

impl<'a> Reading<'a> {
    pub fn of(text: &'a str, signatures: &'a Signatures) -> Self {
        let trace = Trace::parse(text);
        let root = trace.root();
        let users_bug = root.map(|root| &trace.links[root]).filter(|link| {
            link.is_thrown_by_user() && link.class.is_some() && !passes_on_a_failure(link)
        });
        let outweighs_the_bug = |found: &Match, bug: &Link| {
            let is_wrapper = found.signature.cause == Some(Cause::Unknown)
                && found.signature.symptom.is_none()
                || Some(found.link) < root;
            let quotes_data = QUOTE_DATA
                .iter()
                .any(|class| bug.class.is_some_and(|thrown| thrown.ends_with(class)));
            !(trace.is_aside(found.link) || found.signature.generic && (is_wrapper || quotes_data))
        };
        let found = signatures
            .best(&trace)
            .filter(|found| users_bug.is_none_or(|bug| outweighs_the_bug(found, bug)));
        let (cause, confidence) = match (found, users_bug) {
            // A bare class around a deeper error that nothing knows is only a hint.
            (Some(found), _)
                if found.signature.generic
                    && root.is_some_and(|root| {
                        root > found.link
                            && !trace.links[found.link]
                                .text
                                .contains(trace.links[root].class.unwrap_or_default())
                    })
                    && found.signature.confidence != Some(Confidence::High) =>
            {
                (found.signature.cause.unwrap_or(Cause::Unknown), Confidence::Low)
            }
            (Some(found), _) => (
                found.signature.cause.unwrap_or(Cause::Unknown),
                found.signature.confidence.unwrap_or(Confidence::Medium),
            ),
            (None, Some(link)) => (Cause::UserException, confidence_in_bug(link, trace.side())),
            (None, None) => (Cause::Unknown, Confidence::Low),
        };
        let link = found.map(|found| found.link).or(root);
        let error = link
            .map(|link| trace.links[link].headline(found.map(|found| found.literal)))
            .unwrap_or_default();
        Self {
            side: trace.side(),
            signature: found.map(|found| found.signature),
            cause,
            confidence,
            error,
            link,
            trace,
        }
    }

    pub fn link(&self) -> Option<&Link<'a>> {
        self.trace.links.get(self.link?)
    }

    /// The signature's id, or nothing.
    pub fn id(&self) -> &'a str {
        self.signature.map_or("", |signature| &signature.id)
    }

    pub fn is_trace(&self) -> bool {
        self.trace.links.iter().any(|link| link.class.is_some() || !link.frames.is_empty())
    }

    /// A shortage of memory whose cause the error alone does not settle.
    pub fn is_memory(&self) -> bool {
        match self.symptom() {
            Symptom::HeapOom => self.cause == Cause::Unknown,
            symptom => symptom == Symptom::MemoryKill,
        }
    }

    pub fn symptom(&self) -> Symptom {
        let thrown = if self.side == Some(Side::Executor) {
            Symptom::TaskException
        } else {
            Symptom::DriverException
        };
        self.signature.and_then(|signature| signature.symptom).unwrap_or(thrown)
    }

    fn retry(&self) -> Retry {
        let of_own_code =
            if self.cause == Cause::UserException { Retry::Futile } else { Retry::Unknown };
        self.signature.and_then(|signature| signature.retry).unwrap_or(of_own_code)
    }

    /// The finding as far as this error alone goes.
    pub fn draft(&self) -> Draft {
        let location = self.trace.location();
        let (summary, steps) = match (self.signature, self.cause) {
            (Some(signature), _) => (signature.summary.clone(), signature.advice.clone()),
            (None, Cause::UserException) => {
                let place = location
                    .as_ref()
                    .map_or(String::new(), |place| format!(" at {}:{}", place.file, place.line));
                (
                    format!("The job's own code threw {}", self.error),
                    vec![format!(
                        "Fix the code{place}, or guard it against the value that broke it. No setting helps."
                    )],
                )
            }
            (None, _) if self.error.is_empty() => (
                "It failed without a message.".into(),
                vec!["Read the end of the driver log.".into()],
            ),
            (None, _) => (
                format!("The deepest error is not one that sparkwhy knows: {}", self.error),
                vec![
                    "Read the log of the process that threw it, from just before this error."
                        .into(),
                ],
            ),
        };
        let mut draft = Draft::new(self.cause, self.symptom(), self.confidence, summary)
            .fixed_by(advice(steps));
        draft.retry = self.retry();
        draft
            .fix
            .conf
            .extend(self.signature.into_iter().flat_map(|signature| signature.conf.clone()));
        let kind = self
            .signature
            .map(|signature| signature.id.as_str())
            .or_else(|| self.link()?.class)
            .unwrap_or_default();
        draft.identity = format!("{kind} {}", location.as_ref().map_or("", |place| &place.file));
        (draft.error, draft.side, draft.location) =
            (Some(self.error.clone()).filter(|error| !error.is_empty()), self.side, location);
        draft.or(self.signature.map_or(&[], |signature| &signature.alternatives))
    }
}

/// Schedulers, wrapper scripts and handlers throw when the job that they started has failed.
fn passes_on_a_failure(link: &Link) -> bool {
    let of_a_process = ["ProcessError", "ProcessFail", "Airflow", "ExitCode", "SystemExit"]
        .iter()
        .any(|word| link.class.unwrap_or_default().contains(word));
    of_a_process
        || link.is_classless_throw()
            && ["error occurred while calling", "Job aborted", "Spark job", "Py4J"]
                .iter()
                .any(|words| link.says(words))
}

fn confidence_in_bug(link: &Link, side: Option<Side>) -> Confidence {
    let class = link.class.unwrap_or_default();
    let wraps_the_outside =
        ["Timeout", "Interrupted", "OSError", "IOError", "Connection", "HTTP", "Execution"]
            .iter()
            .any(|word| class.contains(word));
    let is_the_languages =
        !class.contains('.') || JVM_BUG_PACKAGES.iter().any(|package| class.starts_with(package));
    // A frame can be that of a library that is not known here, unless Spark called it directly.
    let mut own = link
        .frames
        .iter()
        .skip_while(|frame| frame.is_standard_library())
        .take_while(|frame| frame.is_users());
    let is_one_project =
        own.next().is_none_or(|thrower| own.all(|caller| caller.project() == thrower.project()));
    let may_be_rethrown = link.is_classless_throw() && side != Some(Side::Executor);
    let may_be_connector = link.frames.iter().find(|frame| frame.is_users()).is_some_and(|frame| {
        [".spark.", ".client.", ".connector"].iter().any(|part| frame.method.contains(part))
    });
    match (
        is_the_languages && !wraps_the_outside && !may_be_rethrown,
        is_one_project && !may_be_connector,
    ) {
        (true, true) => Confidence::High,
        (false, false) => Confidence::Low,
        _ => Confidence::Medium,
    }
}
