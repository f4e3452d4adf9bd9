//! What a user would copy from a driver's output, and what can happen to it on the way.

const LONGEST: usize = 120;

/// The uncaught error, or where there is none, the last warnings and errors.
pub fn from_driver_log(log: &str) -> String {
    let is_logged = |line: &str| {
        line.starts_with("{\"ts\"")
            || [" INFO ", " WARN ", " ERROR "]
                .iter()
                .any(|level| line.get(..40).unwrap_or(line).contains(level))
    };
    let lines: Vec<_> = log.lines().collect();
    let is_top_level = |at: &usize| {
        let starts_script = lines[*at].starts_with("Traceback")
            && lines.get(at + 1).is_some_and(|frame| frame.contains("<module>"));
        starts_script || lines[*at].starts_with("Exception in thread \"main\"")
    };
    let copied: Vec<_> = match (0..lines.len()).rfind(is_top_level) {
        Some(start) => {
            lines[start..].iter().filter(|line| !is_logged(line)).take(LONGEST).copied().collect()
        }
        None => {
            let loud: Vec<_> =
                lines.iter().filter(|line| !line.contains("INFO")).copied().collect();
            loud[loud.len().saturating_sub(LONGEST / 4)..].to_vec()
        }
    };
    copied.join("\n")
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(change).collect::<Vec<_>>().join("\n")
}

type Damage = fn(&str) -> String;

/// None of these loses a word, so none should change the verdict.
pub const DAMAGE: &[(&str, Damage)] = &[
    ("no tabs", |text| each_line(text, |line| line.trim().into())),
    ("no line breaks", |text| text.split_whitespace().collect::<Vec<_>>().join(" ")),
    ("escaped", |text| format!("{{\"error\": {}}}", serde_json::Value::from(text))),
    ("colour", |text| each_line(text, |line| format!("\u{1b}[0;31m{line}\u{1b}[0m\r"))),
    ("progress bar", |text| {
        format!("[Stage 3:=====>        (1 + 2) / 4]\r[Stage 3:=========>    (2 + 2) / 4]{text}")
    }),
    ("Airflow", |text| {
        each_line(text, |line| {
            format!("[2027-01-02, 10:00:01 UTC] {{spark_submit.py:521}} INFO - {}", line.trim())
        })
    }),
    ("Jenkins", |text| each_line(text, |line| format!("10:00:01  {line}"))),
    ("Markdown", |text| {
        format!(
            "My job fails:\n\n> ```java\n{}\n> ```\n\nAny ideas?",
            each_line(text, |line| format!("> {line}"))
        )
    }),
    ("kubectl", |text| {
        each_line(text, |line| {
            format!("[pod/etl-driver/spark] 2027-01-02T10:00:01.123456789Z {line}")
        })
    }),
];
