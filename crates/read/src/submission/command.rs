//! `spark-submit`'s options.

use sparkwhy_settings::{Stated, Submission};

use super::script::Word;

/// Each overrides its setting, wherever it stands.
const OPTIONS: &[(&str, &str)] = &[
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

pub(super) fn parse(source: &str, command: &[Word]) -> Submission {
    let launcher = command.first().map_or(String::new(), |word| word.text.to_lowercase());
    let is_submit = launcher.contains("submit");
    let mut submission = Submission {
        is_python: launcher.rsplit('/').next().is_some_and(|name| name.starts_with("pyspark")),
        ..Submission::default()
    };
    let (mut overriding, mut words) = (Vec::new(), command.iter().skip(1));
    while let Some(Word { text, line }) = words.next() {
        let (option, attached) =
            text.split_once('=').map_or((&**text, None), |(option, value)| (option, Some(value)));
        let key = OPTIONS.iter().find(|(name, _)| *name == option).map(|(_, key)| *key);
        let is_conf = option == "--conf" || option == "-c" && submission.application.is_none();
        let is_sparks = submission.application.is_none();
        let mut problem =
            |what: &str| submission.problems.push(format!("Line {line} of {source}: {what}."));
        if !is_conf && key.is_none() && !(is_sparks && OTHER_OPTIONS.contains(&option)) {
            match () {
                () if !is_sparks || SWITCHES.contains(&option) => {}
                () if text.starts_with('-') && is_submit => {
                    problem(&format!("spark-submit has no option {option}, and will refuse it"))
                }
                // It may hold options or the application, so what follows still counts.
                () if text.starts_with('$') && !text.contains(['/', '.']) => {
                    problem(&format!("what {option} holds is not known"))
                }
                () if is_submit => {
                    submission.is_python |= text.ends_with(".py");
                    submission.application = Some(text.clone());
                }
                () => {}
            }
            continue;
        }
        let value = attached.or_else(|| Some(&words.next()?.text)).unwrap_or_default();
        let state = |key: &str, value: &str| Stated {
            key: key.into(),
            value: value.into(),
            source: source.into(),
            line: Some(*line),
        };
        match (key, value.split_once('=').filter(|_| is_conf)) {
            // An application may well have a --name or a --master of its own.
            (Some(_), _)
                if !is_sparks && !option.contains("executor") && !option.contains("driver") => {}
            (Some(key), _) if !is_sparks => submission.misplaced.push(state(key, value)),
            (Some(key), _) => overriding.push(state(key, value)),
            (None, Some((key, value))) if is_sparks => {
                submission.stated.push(state(key.trim(), value))
            }
            (None, Some((key, value))) if key.starts_with("spark.") => {
                submission.misplaced.push(state(key, value))
            }
            _ if is_conf && is_sparks => {
                problem("--conf takes key=value, with no space around the sign")
            }
            _ if option == "--properties-file" => {
                problem("the properties file is not read; give it as a further input")
            }
            _ => submission.is_python |= option == "--py-files",
        }
    }
    submission.stated.extend(overriding);
    submission
}
