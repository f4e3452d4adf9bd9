//! `spark-defaults.conf`, which Spark reads as Java properties.

use java_properties::{LineContent, PropertiesIter};
use sparkwhy_settings::{Stated, Submission};

pub(super) fn parse(source: &str, text: &str) -> Result<Submission, String> {
    let mut stated = Vec::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        let line = line.map_err(|error| error.to_string())?;
        let number = u32::try_from(line.line_number()).ok();
        if let LineContent::KVPair(key, value) = line.consume_content() {
            stated.push(Stated {
                key,
                value: value.trim().into(),
                source: source.into(),
                line: number,
            });
        }
    }
    let is_key = |key: &str| {
        key.contains('.') && key.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
    };
    let (stated, strays): (Vec<_>, Vec<_>) = stated.into_iter().partition(|one| is_key(&one.key));
    // Spark's template for the file has nothing but comments.
    let has_settings = stated.iter().any(|one| one.key.starts_with("spark."))
        || strays.is_empty() && text.contains("spark.");
    if !has_settings || strays.len() > stated.len() {
        return Err("it holds no spark-submit command, Spark properties or SparkApplication".into());
    }
    let problems = strays.iter().filter_map(|stray| stray.line).take(5);
    let problems = problems.map(|line| format!("Line {line} of {source} is no setting.")).collect();
    Ok(Submission { stated, problems, ..Submission::default() })
}
