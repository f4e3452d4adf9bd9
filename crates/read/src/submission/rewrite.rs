//! Puts new settings into the command in a script.

use regex::Regex;
use sparkwhy_settings::Submission;
use sparkwhy_settings::spelling::{Conf, as_flags, quoted};

use super::command::{OPTIONS, parse};
use super::script::{LAUNCHER, commands};
use crate::mask::{MASK, mask_forms};

/// Edits the text itself, so that its quotes, variables and comments stay as they are.
pub(super) fn script(text: &str, conf: &Conf) -> Result<String, String> {
    let (before, launcher_line) = only_command(text)?;
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    let mut added = conf.clone();
    for old in before.stated.iter().filter(|old| conf.contains_key(&old.key)) {
        added.remove(&old.key);
        let option = OPTIONS
            .iter()
            .find(|(_, key)| *key == old.key)
            .map_or("--conf=$^", |(option, _)| option);
        let value = format!(
            r#"(?:{}=|{option}(?:=|\s+))["']?(\$\{{[^}}]*\}}|\$\w+|[\w.+-]+)"#,
            regex::escape(&old.key)
        );
        let value = Regex::new(&value).map_err(|error| error.to_string())?;
        let mut from_there = lines.iter_mut().skip(old.line.unwrap_or(1) as usize - 1);
        let found = from_there.find_map(|line| Some((value.captures(line)?.get(1)?.range(), line)));
        found
            .into_iter()
            .for_each(|(range, line)| line.replace_range(range, &quoted(&conf[&old.key])));
    }
    if let Some(line) = lines.get_mut(launcher_line as usize - 1) {
        let launcher =
            line.split_whitespace().find(|word| LAUNCHER.is_match(word.trim_matches(['"', '\''])));
        let end = launcher.and_then(|word| Some(line.find(word)? + word.len()));
        let flags: String = as_flags(&added).iter().map(|flag| format!(" \\\n  {flag}")).collect();
        end.into_iter().for_each(|end| line.insert_str(end, &flags));
    }
    let mut text = lines.concat();
    let (after, _) = only_command(&text)?;
    for (key, value) in conf {
        if after.stated.iter().rfind(|one| one.key == *key).is_none_or(|one| one.value != *value) {
            return Err(format!(
                "its {key} is written in a way that cannot be edited; set it to {value} by hand"
            ));
        }
    }
    for secret in super::secrets(&after).filter(|secret| !secret.value.starts_with('$')) {
        let (key, value) = (regex::escape(&secret.key), regex::escape(&secret.value));
        let written = format!(r#"(?m)((?:{key}|(?:^|\s)\w+)=["']?){value}(["'\s;]|$)"#);
        let written = Regex::new(&written).map_err(|error| error.to_string())?;
        text = written.replace_all(&text, format!("${{1}}{MASK}${{2}}")).into_owned();
    }
    Ok(masked_around_references(&text))
}

pub(super) fn rename(text: String, (old, new): (&str, &str)) -> String {
    [' ', '"', '\'', '='].iter().fold(text, |text, before| {
        text.replace(&format!("{before}{old}="), &format!("{before}{new}="))
    })
}

/// A value that a variable or a command fills in shows no secret, and the script needs it.
fn masked_around_references(text: &str) -> String {
    let reference = Regex::new(r#"[="\s:](\$\([^\n)]*\)|\$\{[^\n}]*\}|\$\w+|`[^`\n]*`)"#)
        .expect("a test compiles it");
    let references = reference.captures_iter(text).filter_map(|found| Some(found.get(1)?.range()));
    let (mut masked, mut copied) = (String::new(), 0);
    for kept in references.chain(std::iter::once(text.len()..text.len())) {
        // The quote that opens a reference is not a secret of its own.
        let literal = text[copied..kept.start].trim_end_matches('"');
        for mut part in [literal, &text[copied + literal.len()..kept.end]].map(str::to_owned) {
            mask_forms(&mut part, &mut |_| {});
            masked += &part;
        }
        copied = kept.end;
    }
    masked
}

fn only_command(text: &str) -> Result<(Submission, u32), String> {
    match &commands(text)?[..] {
        [only] => Ok((parse("", only).submission, only[0].line)),
        all => Err(format!("it has {} Spark commands, and only one can be rewritten", all.len())),
    }
}
