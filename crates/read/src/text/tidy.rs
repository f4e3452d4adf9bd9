//! Undoes what terminals, schedulers, chat tools and serializers do to a log on its way here.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

/// No shorter line holds a trace, nor one of twice the length a header as well.
const SHORTEST_FOLDED: usize = 100;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("tests compile every pattern")
}

/// Without colour codes, also where their escape character was lost or spelled out.
pub(super) fn uncoloured(line: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?:\x1b|\\u001[bB]|\\x1b|\\033|\^\[|\u{FFFD})\[[0-9;?]*[A-Za-z]|\[[0-9]{1,2}(?:;[0-9]{1,3})*m",
        )
    });
    COLOUR.replace_all(line, "")
}

/// Without what a wrapper or a quotation puts before a line. Indentation stays.
pub(super) fn unprefixed(line: &str) -> &str {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            // Markdown quotes and fences, pytest, and line numbers.
            r"> ?|`+(?:[a-z]{0,10}$)?|E {3}|E$|[0-9]+(?:: |\t)",
            // Progress bars, sbt and Maven, kubectl --prefix, and Jenkins' times.
            r"\[Stage [0-9]+:[^\]]*\] *|\[(?:info|error|warn|pod/[^\]]+|[0-9-]*[T ]?[0-9]{2}:[0-9]{2}:[0-9]{2}[0-9.,:+Z -]*)\] ?",
            r"(?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}[0-9.,:+Z-]*(?: (?:stdout|stderr) [FP])?(?:[ \t]|$)",
            // Docker Compose, and Livy's and Airflow's relays.
            r"[A-Za-z0-9_.-]+ +\|(?: |$)|(?:stdout|stderr|Subtask [^ :]*|\[base\]):? ",
        ];
        regex(&format!("^(?:{})+", forms.join("|")))
    });
    // Frames and source lines are indented, and no prefix is.
    if line.starts_with(['\t', ' ']) {
        line
    } else {
        PREFIX.find(line).map_or(line, |prefix| &line[prefix.end()..])
    }
}

/// The lines of a trace that was escaped into one line, or that lost its line breaks.
/// `message` is the line without any header of its own.
#[inline]
pub(super) fn unfolded(line: &str, message: &str) -> Option<String> {
    let shortest = if message.len() < line.len() { 2 * SHORTEST_FOLDED } else { SHORTEST_FOLDED };
    (line.len() >= shortest).then(|| unfold(line, message))?
}

fn unfold(line: &str, message: &str) -> Option<String> {
    static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let signs = [
            r"\n\t",
            r"\n ",
            r"\nCaused by",
            r"\nTraceback",
            r"\n2",
            "#012",
            ") at ",
            ")\tat ",
            ") \tat ",
            ")  ",
            ")at ",
            " Caused by: ",
            "last): ",
            "WARN ",
            "ERROR ",
        ];
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(aho_corasick::MatchKind::LeftmostFirst)
            .build(signs)
            .expect("the signs are few")
    });
    static BREAKS: LazyLock<Regex> = LazyLock::new(|| {
        let starts = [
            r"at [A-Za-z_$][A-Za-z0-9_$./@<>-]*\.[A-Za-z0-9_$<>]+\(",
            r"Caused by: |Driver stacktrace:|\.\.\. [0-9]+ more|Serialization stack:|- (?:field|object not serializable) \(",
            r#"Traceback \(most recent call last\)|File "[^"]+", line [0-9]|During handling of the above|The above exception was"#,
            r"(?:[0-9]{2}/[0-9]{2}/[0-9]{2}|[0-9]{4}-[0-9]{2}-[0-9]{2})[ T][0-9]{2}:[0-9]{2}:[0-9]{2}[0-9.,]* +(?:INFO|WARN|ERROR) ",
        ];
        regex(&starts.join("|"))
    });
    static PYTHON_ERROR: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?m)^(File .*?, line [0-9]+.*?) ((?:[A-Za-z0-9_]+\.)*(?:[A-Z][A-Za-z0-9]*)?(?:Error|Exception)(?:: |$))",
        )
    });
    static AFTER_FRAME: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(?m)^(at [^ (]+\([^)]*\)|\.\.\. [0-9]+ more) +([^ ~\[])"));
    if !SIGNS.is_match(message) {
        return None;
    }
    let unescaped = [
        (r"\r", ""),
        (r"\n", "\n"),
        (r"\t", "\t"),
        ("#012", "\n"),
        ("#011", "\t"),
        (r#"\""#, "\""),
        (r"\'", "'"),
    ];
    if [r"\n", "#012"].iter().any(|escape| line.matches(escape).nth(1).is_some()) {
        // Text that was escaped twice has doubled backslashes.
        return Some(
            unescaped.iter().fold(line.replace(r"\\", r"\"), |text, (escape, meaning)| {
                text.replace(escape, meaning)
            }),
        );
    }
    let broken = BREAKS.replace_all(line, "\n$0");
    let broken = AFTER_FRAME.replace_all(&broken, "$1\n$2");
    let lines = PYTHON_ERROR.replace_all(&broken, "$1\n$2");
    lines.trim().contains('\n').then(|| lines.into_owned())
}
