//! Takes a Java, Py4J or Python stack trace apart into its chain of errors.

mod frame;

use sparkwhy_model::StageKey;
use sparkwhy_report::{Location, Side, human};

pub(crate) use frame::{Frame, locate_call};

const HEADLINE_CHARS: usize = 320;

#[derive(Clone)]
pub(crate) struct Trace<'a> {
    pub text: &'a str,
    /// From the outermost wrapper to the deepest cause.
    pub links: Vec<Link<'a>>,
    /// The task that the driver says was lost.
    pub task: Option<LostTask<'a>>,
}

/// One error: its class and message, and where it was thrown.
#[derive(Clone, Default)]
pub(crate) struct Link<'a> {
    pub text: String,
    /// The text on one line.
    pub flat: String,
    pub class: Option<&'a str>,
    /// Innermost first.
    pub frames: Vec<Frame<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct LostTask<'a> {
    pub stage: StageKey,
    pub executor: Option<&'a str>,
}

#[derive(Default)]
struct Parser<'a> {
    links: Vec<Link<'a>>,
    task: Option<LostTask<'a>>,
    /// Python prints frames before their error, outermost first. `Some` while inside a traceback.
    traceback: Option<Vec<Frame<'a>>>,
    /// The indentation of the suppressed exception being skipped.
    suppressed_at: Option<usize>,
    after_frames: bool,
}

impl<'a> Trace<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parser = Parser::default();
        text.lines().for_each(|line| parser.line(line));
        if let Some(frames) = parser.traceback.filter(|frames| !frames.is_empty()) {
            parser
                .links
                .push(Link { frames: frames.into_iter().rev().collect(), ..Link::default() });
        }
        parser.links.iter_mut().for_each(|link| link.flat = link.text.replace('\n', " "));
        Self { text, links: parser.links, task: parser.task }
    }

    /// The place of the deepest error that has a class, or failing that, of the last one with any text.
    pub fn root(&self) -> Option<usize> {
        let speaks =
            |link: &Link| !link.text.is_empty() && !link.text.starts_with("Driver stacktrace");
        let classed =
            |before: usize| self.links[..before].iter().rposition(|link| link.class.is_some());
        let last = classed(self.links.len());
        // Python prints a handler's own error after the one that it was handling.
        let is_rethrow = |last: &usize| {
            self.links[*last].is_classless_throw()
                && self.links[*last].frames.first().is_some_and(|frame| frame.method.is_empty())
                && self.text.contains("above exception")
        };
        last.filter(is_rethrow)
            .and_then(classed)
            .or(last)
            .or_else(|| self.links.iter().rposition(speaks))
    }

    /// Text after the end of a trace, such as the question that a paste came with.
    pub fn is_aside(&self, link: usize) -> bool {
        let is_plain = |link: &Link| link.class.is_none() && link.frames.is_empty();
        self.links[link..].iter().all(is_plain)
            && self.links[..link].last().is_some_and(|before| !before.frames.is_empty())
    }

    /// The user's own line nearest to the deepest error.
    pub fn location(&self) -> Option<Location> {
        // Spark 4 names the line that built a failing expression.
        let context = self
            .text
            .split_once(" was called from")
            .and_then(|(_, after)| frame::locate_site(after.trim_start().lines().next()?));
        context.or_else(|| {
            self.links
                .iter()
                .rev()
                .flat_map(|link| &link.frames)
                .filter(|frame| frame.is_users())
                .find_map(Frame::location)
        })
    }

    pub fn side(&self) -> Option<Side> {
        let mentions = |words: &[&str]| words.iter().any(|word| self.text.contains(word));
        let in_task = [
            "Executor$TaskRunner",
            "from the Python worker",
            "pyspark/worker.py",
            "Exception in task ",
            "Executor task launch worker",
        ];
        let in_driver = [
            "in thread \"main\"",
            "SparkSubmit",
            "py4j",
            "Py4J",
            "DAGScheduler",
            "ApplicationMaster",
            "BroadcastExchangeExec",
            "sparkDriver",
            "TaskResultGetter",
            "dag-scheduler",
            "task-result-getter",
        ];
        if self.task.is_some() || mentions(&in_task) {
            Some(Side::Executor)
        } else {
            mentions(&in_driver).then_some(Side::Driver)
        }
    }
}

impl Link<'_> {
    /// The line that says most: the one that holds `literal`, or else the first.
    pub fn headline(&self, literal: Option<&str>) -> String {
        let found = literal.and_then(|literal| self.text.find(literal)).unwrap_or(0);
        let start = self.text[..found].rfind('\n').map_or(0, |end| end + 1);
        let mut lines = self.text[start..].lines();
        let first = lines.next().unwrap_or_default();
        // A long line is quoted from the sentence that matters in it.
        let sentence =
            first[..found - start].rfind(". ").filter(|_| found - start > HEADLINE_CHARS / 2);
        let first = sentence.map_or(first, |end| &first[end + 2..]);
        let second = lines.next().filter(|_| first.ends_with(':')).unwrap_or_default();
        human::excerpt(&format!("{first} {second}"), HEADLINE_CHARS)
    }

    /// Of a class that says nothing, as code throws to pass on a failure from elsewhere.
    pub fn is_classless_throw(&self) -> bool {
        matches!(
            self.class,
            Some(
                "Exception" | "RuntimeError" | "java.lang.Exception" | "java.lang.RuntimeException"
            )
        )
    }

    /// Also where a terminal wrapped the line in the middle of the words.
    pub fn says(&self, words: &str) -> bool {
        self.flat.contains(words)
    }

    /// Whether the user's code threw it, directly or through the language's own library.
    pub fn is_thrown_by_user(&self) -> bool {
        self.frames.iter().find(|frame| !frame.is_standard_library()).is_some_and(Frame::is_users)
    }
}

impl<'a> Parser<'a> {
    fn line(&mut self, raw: &'a str) {
        let line = raw.trim();
        let indent = raw.len() - raw.trim_start().len();
        if self.suppressed_at.is_some_and(|start| indent >= start) || line.is_empty() {
            return;
        }
        self.suppressed_at = (indent > 0 && line.starts_with("Suppressed: ")).then_some(indent);
        if self.suppressed_at.is_some() {
            return;
        }
        if let Some(frame) = Frame::java(line) {
            self.traceback = None;
            if self.links.is_empty() {
                self.links.push(Link::default());
            }
            self.links.last_mut().into_iter().for_each(|link| link.frames.push(frame));
            self.after_frames = true;
        } else if let Some(frame) = Frame::python(line) {
            self.traceback.get_or_insert_default().push(frame);
        } else if line.starts_with("...")
            && (line.ends_with("more") || line.ends_with("omitted") || line.ends_with("elided"))
        {
            self.after_frames = true;
        } else if let Some((before, _)) = line.split_once("Traceback (most recent call last)") {
            self.traceback = None;
            self.message(before.trim_end());
            self.traceback = Some(Vec::new());
        } else if let Some(frames) = &mut self.traceback {
            // Other lines in a traceback are source code, whose words prove nothing.
            // The JVM's own output can swallow the line that names Py4J's error.
            let py4j = line.starts_with(": ").then_some("py4j.protocol.Py4JJavaError");
            if let Some(class) = python_class(line, indent).or(py4j) {
                let frames = std::mem::take(frames).into_iter().rev().collect();
                (self.traceback, self.after_frames) = (None, true);
                self.message(line);
                let opened = self.links.iter_mut().rev().find(|link| link.text.starts_with(class));
                opened.into_iter().for_each(|link| link.class = link.class.or(Some(class)));
                self.links.last_mut().expect("a message opens a link").frames = frames;
            }
        } else {
            self.message(line);
        }
    }

    fn message(&mut self, line: &'a str) {
        let mut rest = line;
        let mut opens = std::mem::take(&mut self.after_frames);
        while !rest.is_empty() {
            let head = ["Caused by:", ":"]
                .iter()
                .find_map(|mark| rest.strip_prefix(mark))
                .map(str::trim_start);
            let thread = rest
                .strip_prefix("Exception in thread \"")
                .and_then(|thread| Some(thread.split_once("\" ")?.1));
            let piece = head.or(thread).unwrap_or(rest);
            let (own, inner) = piece.split_at(self.inner_error_start(piece).unwrap_or(piece.len()));
            let class = leading_class(own);
            match self.links.last_mut().filter(|_| !opens && head.is_none() && class.is_none()) {
                Some(link) => link.text.extend(["\n", own]),
                None => self.links.push(Link { text: own.to_owned(), class, ..Link::default() }),
            }
            (rest, opens) = (inner.trim_start(), true);
        }
    }

    /// Where a message goes on to quote another error, as the driver quotes a task's.
    fn inner_error_start(&mut self, line: &'a str) -> Option<usize> {
        if let Some(start) = line.find("Lost task ")
            && let Some(length) = line[start..].find("): ")
        {
            self.task = lost_task(&line[start..start + length]).or(self.task);
            return Some(start + length + 2);
        }
        let marks = [
            "Most recent failure reason:",
            "User class threw exception:",
            "failed with exception:",
        ];
        marks.iter().find_map(|mark| Some(line.find(mark)? + mark.len()))
    }
}

/// From `Lost task 3.1 in stage 7.0 (TID 19) (host executor 4`.
fn lost_task(text: &str) -> Option<LostTask<'_>> {
    let (id, attempt) = text.split_once(" in stage ")?.1.split(' ').next()?.split_once('.')?;
    let executor = text.rsplit_once("executor ").map(|(_, executor)| executor.trim());
    Some(LostTask {
        stage: StageKey { id: id.parse().ok()?, attempt: attempt.parse().ok()? },
        executor,
    })
}

fn identifier(line: &str) -> Option<(&str, &str)> {
    let (name, message) = line.split_once(':').unwrap_or((line, ""));
    let is_name = !name.is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '$'));
    is_name.then(|| (name, message.trim_start()))
}

/// In `a.Outer: b.Inner: message`, the class that the message is from.
fn leading_class(line: &str) -> Option<&str> {
    let is_error = |(name, _): &(&str, &str)| {
        ["Exception", "Error", "Throwable", "OOM"]
            .iter()
            .any(|ending| name.trim_end_matches('$').ends_with(ending))
    };
    let classes = std::iter::successors(identifier(line).filter(is_error), |(_, message)| {
        identifier(message).filter(is_error)
    });
    classes.take(8).last().map(|(name, _)| name).filter(|name| *name != "Error")
}

/// Python classes can have any name, so an unindented one that ends a traceback also counts.
fn python_class(line: &str, indent: usize) -> Option<&str> {
    let (name, message) = identifier(line)?;
    let named_like_a_class = name.contains('.') && !message.is_empty()
        || name.starts_with(|c: char| c.is_ascii_uppercase());
    (leading_class(line).is_some() || indent == 0 && named_like_a_class).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root<'a>(trace: &'a Trace<'a>) -> &'a Link<'a> {
        &trace.links[trace.root().unwrap()]
    }

    #[test]
    fn the_deepest_cause_is_found_past_wrappers_and_suppressed_errors() {
        let trace = Trace::parse(
            "Job aborted due to stage failure: Task 0 in stage 7.1 failed 4 times, most recent failure: Lost task 0.3 in stage 7.1 \
             (TID 9) (node executor 4): org.apache.spark.SparkException: Task failed\n\tat org.apache.spark.A.b(A.scala:1)\n\
             Caused by: java.lang.NumberFormatException: For input string: \"x\"\n\tat java.base/java.lang.Long.parseLong(Long.java:7)\n\
             \tat com.shop.Prices.parse(Prices.java:41)\n\tSuppressed: java.io.IOException: closing\n\t\tat a.B.c(B.java:2)\n\n\
             Driver stacktrace:",
        );
        assert_eq!(root(&trace).class, Some("java.lang.NumberFormatException"));
        assert!(root(&trace).is_thrown_by_user());
        assert_eq!(trace.location(), Some(Location { file: "Prices.java".into(), line: 41 }));
        assert_eq!(
            trace.task.map(|task| (task.stage, task.executor)),
            Some((StageKey { id: 7, attempt: 1 }, Some("4")))
        );
    }

    #[test]
    fn a_python_error_takes_the_frames_printed_before_it() {
        let trace = Trace::parse(
            "org.apache.spark.api.python.PythonException: Traceback (most recent call last):\n  File \"/opt/pyspark/worker.py\", line 1, \
             in main\n  File \"/jobs/etl.py\", line 8, in zone\n    raise Unmapped(\"OutOfMemoryError\")\netl.Unmapped: XK\n\n\
             \tat org.apache.spark.api.python.R.read(R.scala:9)",
        );
        assert_eq!(
            (root(&trace).class, root(&trace).text.as_str()),
            (Some("etl.Unmapped"), "etl.Unmapped: XK")
        );
        assert!(root(&trace).is_thrown_by_user());
        assert_eq!(trace.location(), Some(Location { file: "etl.py".into(), line: 8 }));
    }
}
