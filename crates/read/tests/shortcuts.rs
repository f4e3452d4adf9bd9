//! However a log is spelled, cut into chunks or shared among threads, it gives one model, and the
//! shortcuts give the same as the plain path.

use std::io::Cursor;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};
use sparkwhy_model::Run;
use sparkwhy_read::{Input, Progress, ReadOptions, discover};

const RECORDINGS: &[&str] =
    &["healthy-sql", "skewed-join", "speculation", "resubmitted", "task-retries", "streaming"];

/// Texts that the shortcuts search for, or that end a token for a careless scanner.
const MARKERS: &[&str] = &[
    r#"]},"Task Executor Metrics":{"#,
    r#""Accumulables":["#,
    r#"{"ID":7,"Name":"x","Update":"9"}"#,
    r#"","Update":"5"#,
    r#"{"Event":"SparkListenerTaskEnd""#,
    r#""Host":"elsewhere"#,
    r#""executionId":0,"#,
    r#","RDD Info":[{"#,
    r#"}],"Parent IDs":"#,
    "]",
    "}]",
    "},",
    "}}",
    "\\",
    "\n",
    "\u{1}",
    "é日本",
    "1000",
    "",
];

fn events(recording: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../lab/recordings")
        .join(recording)
        .join("eventlog.zst");
    let text = zstd::decode_all(std::fs::File::open(path).unwrap()).unwrap();
    let mut events: Vec<Value> =
        serde_json::Deserializer::from_slice(&text).into_iter().map(Result::unwrap).collect();
    // It is large, and no shortcut touches it.
    events.retain(|event| event["Event"] != "SparkListenerEnvironmentUpdate");
    events
}

fn read(log: &[u8], options: ReadOptions) -> Vec<Run> {
    let input = Input::Stream { name: "log".into(), reader: Box::new(Cursor::new(log.to_vec())) };
    discover(vec![input]).unwrap().event_logs[0].read(options, &Progress::default()).unwrap().0
}

fn plain(log: &[u8]) -> Vec<Run> {
    read(log, ReadOptions { shortcuts: false, threads: 1, ..ReadOptions::default() })
}

fn quick(log: &[u8], rng: &mut Rng) -> Vec<Run> {
    let chunk_bytes = 1 << rng.u32(6..21);
    read(
        log,
        ReadOptions {
            shortcuts: true,
            threads: rng.usize(1..5),
            chunk_bytes,
            ..ReadOptions::default()
        },
    )
}

/// Writes JSON in which each object is reordered, and each gap spaced, one time in `rarity`.
fn respell(value: &Value, rarity: u32, rng: &mut Rng, out: &mut String) {
    let gap =
        |rng: &mut Rng| if rng.u32(..rarity) == 0 { [" ", "\t", "  "][rng.usize(..3)] } else { "" };
    let (brackets, mut entries): (_, Vec<_>) = match value {
        Value::Object(map) => {
            (['{', '}'], map.iter().map(|(key, value)| (Some(key), value)).collect())
        }
        Value::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        scalar => return out.push_str(&scalar.to_string()),
    };
    if value.is_object() && rng.u32(..rarity) == 0 {
        rng.shuffle(&mut entries);
    }
    out.push(brackets[0]);
    for (place, (key, value)) in entries.into_iter().enumerate() {
        out.extend([if place > 0 { "," } else { "" }, gap(rng)]);
        key.into_iter().for_each(|key| out.extend([&json!(key).to_string(), ":", gap(rng)]));
        respell(value, rarity, rng, out);
    }
    out.push(brackets[1]);
}

fn write(events: &[Value], rarity: u32, rng: &mut Rng) -> Vec<u8> {
    let (mut log, line_end) = (String::new(), if rng.bool() { "\n" } else { "\r\n" });
    for event in events {
        respell(event, rarity, rng, &mut log);
        log.push_str(line_end);
    }
    log.into_bytes()
}

/// Plants markers in strings, odd numbers in numbers, and unknown fields that copy known ones.
fn disturb(value: &mut Value, rarity: u32, rng: &mut Rng) {
    let marker = MARKERS[rng.usize(..MARKERS.len())];
    let strikes = rng.u32(..rarity) == 0;
    match value {
        Value::String(text) if strikes => {
            *text = if rng.bool() { marker.into() } else { format!("{text}{marker}") }
        }
        Value::Number(_) if strikes => {
            *value = [json!(-1), json!(0), json!(1001), json!(i64::MAX), json!(1.5), json!(null)]
                [rng.usize(..6)]
            .clone()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| disturb(item, rarity, rng)),
        Value::Object(map) => {
            map.iter_mut()
                .filter(|(key, _)| !["Event", "sparkPlanInfo"].contains(&key.as_str()))
                .for_each(|(_, value)| disturb(value, rarity, rng));
            if strikes {
                let decoy = json!({"Host": marker, "Executor ID": "9", "Executor Run Time": 5, "Accumulables": [{"ID": 1, "Name": "n", "Update": "2"}]});
                map.shift_insert(rng.usize(..=map.len()), "Unknown".into(), decoy);
            }
        }
        _ => {}
    }
}

#[test]
fn spelling_changes_nothing() {
    for (recording, seed) in RECORDINGS.iter().zip(0..) {
        let (events, rng) = (events(recording), &mut Rng::with_seed(seed));
        let expected = plain(&write(&events, u32::MAX, rng));
        assert!(expected[0].ended_tasks > 10 && expected[0].input_problems.is_empty());
        for rarity in [u32::MAX, 2000, 100, 10, 1] {
            assert!(
                quick(&write(&events, rarity, rng), rng) == expected,
                "{recording}, one in {rarity}"
            );
        }
    }
}

#[test]
fn markers_and_odd_values_do_not_mislead_the_shortcuts() {
    for (recording, seed) in RECORDINGS.iter().cycle().zip(0..24) {
        let (mut events, rng) = (events(recording), &mut Rng::with_seed(seed));
        let rarity = [30, 300, 1000][rng.usize(..3)];
        events[1..].iter_mut().for_each(|event| disturb(event, rarity, rng));
        let log = write(&events, 3000, rng);
        assert!(quick(&log, rng) == plain(&log), "{recording}, seed {seed}");
    }
}

#[test]
fn damaged_lines_are_lost_alike() {
    for (recording, seed) in RECORDINGS.iter().cycle().zip(0..18) {
        let rng = &mut Rng::with_seed(seed);
        let log = write(&events(recording), u32::MAX, rng);
        let mut lines: Vec<Vec<u8>> =
            log.split_inclusive(|byte| *byte == b'\n').map(Vec::from).collect();
        for line in
            lines.iter_mut().filter(|line| line.starts_with(br#"{"Event":"SparkListenerTask"#))
        {
            let at = rng.usize(1..line.len() - 2);
            match rng.u32(..12) {
                0 => line.truncate(at),
                1 => line.insert(at, b'\n'),
                2 => line[at] = rng.u8(..),
                3 => _ = line.remove(at),
                _ => {}
            }
        }
        let mut log = lines.concat();
        log.truncate(rng.usize(log.len() / 2..log.len()));
        let expected = plain(&log);
        assert!(!expected[0].input_problems.is_empty());
        assert!(quick(&log, rng) == expected, "{recording}, seed {seed}");
    }
}

#[test]
fn an_unknown_list_inside_an_rdd_does_not_break_its_job() {
    let rng = &mut Rng::with_seed(0);
    let log = String::from_utf8(write(&events("healthy-sql"), u32::MAX, rng)).unwrap();
    let changed = log.replace(r#"","Parent IDs":"#, r#"","Unknown":[{"a":1}],"Parent IDs":"#);
    assert_ne!(changed, log);
    assert!(quick(changed.as_bytes(), rng) == plain(log.as_bytes()));
}
