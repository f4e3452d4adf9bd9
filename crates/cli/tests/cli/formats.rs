//! One real log in every wrapping gives one result. The archives and splits are made here.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use serde_json::Value;

use crate::support::*;

type Files = Vec<(String, Vec<u8>)>;

fn log() -> Vec<u8> {
    unpacked(event_log("healthy-sql"))
}

fn expected() -> Value {
    json(&["stages", &event_log("healthy-sql")])
}

fn stages_of(bytes: &[u8]) -> Value {
    let folder = folder_of(&vec![("misleading.txt".into(), bytes.to_vec())]);
    let from_file = json(&["stages", folder.path().join("misleading.txt").to_str().unwrap()]);
    assert_eq!(piped(&["stages", "-", "--format", "json"], bytes).json(), from_file);
    from_file
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, bytes.as_slice()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn folder_of(files: &Files) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Twelve parts, so that 10 sorts before 2 by name, listed last first.
fn rolled() -> Files {
    let log = log();
    let lines = lines(&log);
    let part =
        |number: usize| lines[lines.len() * (number - 1) / 12..lines.len() * number / 12].concat();
    let mut files: Files = (1..=12)
        .rev()
        .map(|number| {
            (
                format!("eventlog_v2_app/events_{number}_app.zstd"),
                zstd::encode_all(&*part(number), 1).unwrap(),
            )
        })
        .collect();
    files.extend(
        ["appstatus_app", ".events_1_app.zstd.crc"]
            .map(|name| (format!("eventlog_v2_app/{name}"), Vec::new())),
    );
    files
}

fn written_by_spark(extension: &str) -> Vec<u8> {
    let files = fs::read_dir(root().join("lab/recordings/formats"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    fs::read(
        files
            .into_iter()
            .find(|path| path.extension().is_some_and(|found| found == extension))
            .unwrap(),
    )
    .unwrap()
}

fn path(folder: &tempfile::TempDir) -> &str {
    Path::to_str(folder.path()).unwrap()
}

#[test]
fn every_codec_is_recognised_by_content() {
    for codec in ["lz4", "snappy", "lzf", "zstd"] {
        assert_eq!(stages_of(&written_by_spark(codec)), expected(), "{codec}");
    }
    assert_eq!(stages_of(&gzip(&written_by_spark("lz4"))), expected());
}

#[test]
fn a_log_saved_on_windows_reads_the_same() {
    let text = format!("\u{FEFF}{}", String::from_utf8(log()).unwrap().replace('\n', "\r\n\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.trim_end().as_bytes(), &utf16] {
        assert_eq!(stages_of(saved), expected());
        assert_eq!(problems(&diagnose_bytes(saved)), "[]");
    }
}

#[test]
fn a_rolled_log_is_joined_in_order_wherever_it_lies() {
    let files = rolled();
    let folder = folder_of(&files);
    let ran = run(&["stages", path(&folder), "--format", "json"]);
    assert_eq!(ran.stderr, "");
    assert_eq!(ran.json(), expected());
    for archive in [
        zip(&files),
        tar(&files),
        gzip(&tar(&files)),
        zip(&vec![("inner.tgz".into(), gzip(&tar(&files)))]),
    ] {
        assert_eq!(stages_of(&archive), expected());
    }
}

#[test]
fn a_missing_part_is_named() {
    let mut files = rolled();
    files.retain(|(name, _)| !name.contains("events_7_"));
    assert!(
        problems(&diagnose_bytes(&zip(&files))).contains("Part 7 of the rolled log is missing")
    );
}

#[test]
fn a_log_that_spark_compacted_says_so() {
    let reports = run(&["lab/recordings/formats", "--format", "json"]).json_lines();
    let rolled =
        reports.iter().find(|report| report["sources"].as_array().unwrap().len() == 3).unwrap();
    assert_eq!(rolled["input_problems"].as_array().unwrap().len(), 1);
    assert!(
        problems(rolled).contains("compacted") && rolled["application"]["outcome"] == "succeeded"
    );
}

#[test]
fn a_cut_off_file_is_incomplete_in_every_codec() {
    let stored = ["lz4", "snappy", "lzf", "zstd"].map(written_by_spark);
    for bytes in stored.into_iter().chain([log(), gzip(&log()), tar(&vec![("log".into(), log())])])
    {
        let report = diagnose_bytes(&bytes[..bytes.len() * 4 / 5 + 1]);
        assert_eq!(report["application"]["outcome"], "incomplete");
        assert!(
            report["application"]["tasks"].as_u64() > Some(0)
                && problems(&report).contains("cut off"),
            "{report}"
        );
    }
}

#[test]
fn a_corrupt_block_is_not_read_as_the_end() {
    let mut bytes = written_by_spark("lz4");
    let at = bytes.len() * 3 / 4;
    bytes[at] ^= 0x55;
    assert!(problems(&diagnose_bytes(&bytes)).contains("unreadable past line"));
}

#[test]
fn logs_joined_by_cat_stay_apart() {
    let joined = [log(), unpacked(event_log("secrets"))].concat();
    let reports = piped(&["-", "--format", "json"], &joined).json_lines();
    let alone =
        ["secrets", "healthy-sql"].map(|name| json(&[&event_log(name)])["application"].clone());
    assert_eq!(
        reports.iter().map(|report| report["application"].clone()).collect::<Vec<_>>(),
        alone
    );
}

#[test]
fn tables_take_the_last_attempt_and_ask_which_application() {
    let attempt = |number: u32| {
        let text = String::from_utf8(log())
            .unwrap()
            .replace(r#""App Name""#, &format!(r#""App Attempt ID":"{number}","App Name""#));
        (format!("app_{number}"), text.into_bytes())
    };
    let folder = folder_of(&vec![attempt(9), attempt(10)]);
    assert!(run(&["stages", path(&folder)]).stderr.contains("attempt 10 of 2"));
    assert!(run(&[path(&folder)]).ok().contains("attempt 10"));
    assert_eq!(json(&[path(&folder), "--attempt", "9"])["application"]["attempt"], "9");
    assert!(run(&["stages", path(&folder), &event_log("secrets")]).refusal().contains("--app"));
}

#[test]
fn nesting_without_end_is_refused() {
    let compressed = (0..8).fold(log(), |bytes, _| gzip(&bytes));
    let archived = (0..8).fold(log(), |bytes, _| zip(&vec![("inner".into(), bytes)]));
    for bytes in [compressed, archived] {
        assert!(piped(&["-"], &bytes).refusal().contains("nested deeper than the limit"));
    }
}
