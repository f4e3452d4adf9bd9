//! A team's own signatures.

use crate::support::*;

const ENTRY: &str = r#"
[[signature]]
id = "ledger-locked"
contains = ["ledger is locked"]
cause = "output-conflict"
confidence = "high"
retry = "helps"
summary = "The nightly close still holds the ledger."
advice = ["Run after 02:00."]
"#;

const LOG: &[u8] = b"27/01/02 10:00:00 INFO Loader: the ledger is locked by nightly-close\n";

fn with_file(name: &str, content: &[u8], arguments: &[&str], input: &[u8]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    finish(command(arguments).current_dir(folder.path()), input)
}

#[test]
fn they_come_from_a_flag_or_from_sparkwhy_toml_however_it_was_saved() {
    assert_eq!(diagnose_bytes(LOG)["findings"], serde_json::json!([]));
    let from_notepad: Vec<u8> = format!("\u{FEFF}{}", ENTRY.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for ran in [
        with_file(
            "team.toml",
            ENTRY.as_bytes(),
            &["-", "--signatures", "team.toml", "--format", "json"],
            LOG,
        ),
        with_file("sparkwhy.toml", &from_notepad, &["-", "--format", "json"], LOG),
    ] {
        let finding = ran.json()["findings"][0].clone();
        assert_eq!(
            [&finding["cause"], &finding["fix"]["advice"][0]],
            ["output-conflict", "Run after 02:00."]
        );
    }
    assert!(
        with_file("sparkwhy.toml", ENTRY.as_bytes(), &["explain", "ledger-locked"], b"")
            .ok()
            .contains("nightly close")
    );
}

#[test]
fn they_beat_the_built_in_ones() {
    let paste = b"java.io.IOException: No space left on device, as the ledger is locked\n";
    assert_eq!(
        with_file("sparkwhy.toml", ENTRY.as_bytes(), &["-", "--format", "json"], paste).json()["findings"]
            [0]["cause"],
        "output-conflict"
    );
}

#[test]
fn a_bad_entry_is_refused_with_its_line() {
    for (broken, line, words) in [
        (ENTRY.replace("output-conflict", "conflict"), 14, "unknown variant"),
        (ENTRY.replace("advice", "advise"), 18, "unknown field"),
        (ENTRY.replace("retry = \"helps\"", "pattern = '('"), 11, "regular expression"),
        (ENTRY.replace("retry = \"helps\"", "example = 'other'"), 11, "its own `example`"),
        (ENTRY.replace("\"ledger is locked\"", ""), 11, "`contains`"),
    ] {
        let file = ENTRY.replace("ledger-locked", "first") + &broken;
        let message =
            with_file("team.toml", file.as_bytes(), &["-", "--signatures", "team.toml"], LOG)
                .refusal();
        assert!(
            message.contains(&format!("team.toml, line {line}:")) && message.contains(words),
            "{message}"
        );
    }
}
