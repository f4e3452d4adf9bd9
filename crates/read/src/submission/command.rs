//! `spark-submit`'s options.

use sparkwhy_settings::{Stated, Submission};

use super::script::Word;

/// Each overrides its setting, wherever it stands.
pub(super) const OPTIONS: &[(&str, &str)] = &[
    ("--master", "spark.master"),
    ("--deploy-mode", "spark.submit.deployMode"),
    ("--name", "spark.app.name"),
    ("--driver-memory", "spark.driver.memory"),
    ("--driver-cores", "spark.driver.cores"),
    ("--driver-java-options", "spark.driver.extraJavaOptions"),
    ("--executor-memory", "spark.executor.memory"),
    ("--executor-cores", "spark.executor.cores"),
    ("--num-executors", "spark.executor.instances"),
    ("--total-executor-cores", "spark.cores.max"),
];
const OTHER_OPTIONS: &[&str] = &[
    "--archives",
    "--class",
    "--driver-class-path",
    "--driver-library-path",
    "--exclude-packages",
    "--extra-properties-file",
    "--files",
    "--jars",
    "--keytab",
    "--kill",
    "--packages",
    "--principal",
    "--properties-file",
    "--proxy-user",
    "--py-files",
    "--queue",
    "--remote",
    "--repositories",
    "--status",
];
const SWITCHES: &[&str] =
    &["--help", "-h", "--load-spark-defaults", "--supervise", "--verbose", "-v", "--version"];

#[derive(Clone, Default)]
pub(super) struct Parsed {
    pub submission: Submission,
    /// For each stated setting, the place of the word that ends with its value.
    pub value_words: Vec<usize>,
    pub application_word: Option<usize>,
    pub properties_file: Option<String>,
}

pub(super) fn parse(source: &str, command: &[Word]) -> Parsed {
    let (mut application_word, mut properties_file, mut stated) = (None, None, Vec::new());
    let launcher = command.first().map_or(String::new(), |word| word.text.to_lowercase());
    let is_submit = launcher.contains("submit");
    let mut submission = Submission {
        is_python: launcher.rsplit('/').next().is_some_and(|name| name.starts_with("pyspark")),
        ..Submission::default()
    };
    let (mut overriding, mut words) = (Vec::new(), command.iter().enumerate().skip(1).peekable());
    while let Some((place, Word { text, line })) = words.next() {
        let (option, attached) =
            text.split_once('=').map_or((&**text, None), |(option, value)| (option, Some(value)));
        let key = OPTIONS.iter().find(|(name, _)| *name == option).map(|(_, key)| *key);
        let is_conf = option == "--conf" || option == "-c" && submission.application.is_none();
        let is_sparks = submission.application.is_none();
        let mut problem =
            |what: &str| submission.problems.push(format!("Line {line} of {source}: {what}."));
        let state = |key: &str, value: &str| Stated {
            key: key.into(),
            value: value.into(),
            source: source.into(),
            line: Some(*line),
        };
        if !is_conf && key.is_none() && !(is_sparks && OTHER_OPTIONS.contains(&option)) {
            match () {
                () if !is_sparks || SWITCHES.contains(&option) => {}
                () if text.starts_with('-') && is_submit => {
                    let known = OPTIONS
                        .iter()
                        .map(|(name, _)| name)
                        .chain(OTHER_OPTIONS)
                        .chain(&["--conf"]);
                    let nearest = known
                        .min_by_key(|name| {
                            strsim::damerau_levenshtein(
                                name,
                                &option[..option.floor_char_boundary(40)],
                            )
                        })
                        .unwrap_or(&"--conf");
                    submission.refused.push(state(
                        option,
                        &format!("spark-submit has no such option; the nearest is {nearest}."),
                    ));
                    words.next_if(|(place, next)| {
                        attached.is_none()
                            && !next.text.starts_with('-')
                            && place + 1 < command.len()
                    });
                }
                // It may hold options or the application, so what follows still counts.
                () if text.starts_with('$') && !text.contains(['/', '.']) => {
                    problem(&format!("what {option} holds is not known"))
                }
                () if is_submit => {
                    submission.is_python |= text.ends_with(".py");
                    (submission.application, application_word) = (Some(text.clone()), Some(place));
                }
                () => {}
            }
            continue;
        }
        let value = attached.or_else(|| Some(&words.next()?.1.text)).unwrap_or_default();
        let place = place + usize::from(attached.is_none());
        match (key, value.split_once('=').filter(|_| is_conf)) {
            // An application may well have a --name or a --master of its own.
            (Some(_), _)
                if !is_sparks && !option.contains("executor") && !option.contains("driver") => {}
            (Some(key), _) if !is_sparks => submission.misplaced.push(state(key, value)),
            (Some(key), _) => overriding.push((state(key, value), place)),
            (None, Some((key, value))) if is_sparks => {
                stated.push((state(key.trim(), value), place))
            }
            (None, Some((key, value))) if key.starts_with("spark.") => {
                submission.misplaced.push(state(key, value))
            }
            _ if is_conf && is_sparks => {
                submission
                    .refused
                    .push(state("--conf", "It takes key=value, with no space around the sign."));
                if words
                    .next_if(|(_, next)| next.text.starts_with('='))
                    .is_some_and(|(_, sign)| sign.text == "=")
                {
                    words.next();
                }
            }
            _ if option == "--properties-file" => {
                properties_file = Some(value.to_owned());
                problem("the properties file is not read; give it as a further input")
            }
            _ => submission.is_python |= option == "--py-files",
        }
    }
    let value_words;
    (submission.stated, value_words) = stated.into_iter().chain(overriding).unzip();
    Parsed { submission, value_words, application_word, properties_file }
}
