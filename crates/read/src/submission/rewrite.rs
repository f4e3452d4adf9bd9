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
    for secret in super::secrets(&after).filter(|secret| !secret.is_variable()) {
        // A short value, such as `true`, can stand elsewhere and mean nothing.
        let lead = if secret.value.len() < 6 { format!("{}=", secret.key) } else { String::new() };
        text = text.replace(&format!("{lead}{}", secret.value), &format!("{lead}{MASK}"));
    }
    mask_forms(&mut text, &mut |_| {});
    Ok(text)
}

fn only_command(text: &str) -> Result<(Submission, u32), String> {
    match &commands(text)?[..] {
        [only] => Ok((parse("", only).submission, only[0].line)),
        all => Err(format!("it has {} Spark commands, and only one can be rewritten", all.len())),
    }
}
