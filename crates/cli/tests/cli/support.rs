use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

pub fn command<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sparkwhy"));
    command.args(arguments).current_dir(root()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A refusal closes the pipe early.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().expect("killed by a signal"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn piped(arguments: &[&str], input: &[u8]) -> Ran {
    finish(&mut command(arguments), input)
}

pub fn run(arguments: &[&str]) -> Ran {
    piped(arguments, b"")
}

pub fn json(arguments: &[&str]) -> Value {
    run(&[arguments, &["--format", "json"]].concat()).json()
}

pub fn diagnose_bytes(input: &[u8]) -> Value {
    piped(&["-", "--format", "json"], input).json()
}

pub fn event_log(recording: &str) -> String {
    format!("lab/recordings/{recording}/eventlog.zst")
}

pub fn recording(name: &str) -> String {
    format!("lab/recordings/{name}")
}

pub fn unpacked(path: impl AsRef<Path>) -> Vec<u8> {
    zstd::decode_all(std::fs::File::open(root().join(path)).unwrap()).unwrap()
}

pub fn lines(log: &[u8]) -> Vec<&[u8]> {
    log.split_inclusive(|byte| *byte == b'\n').collect()
}

pub fn problems(report: &Value) -> String {
    report["input_problems"].to_string()
}

impl Ran {
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    pub fn json_lines(self) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.ok()).into_iter().map(Result::unwrap).collect()
    }

    /// The message, on one line.
    pub fn refusal(self) -> String {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        self.stderr.replace('\n', " ")
    }
}

pub fn assert_time_adds_up(report: &Value) {
    let parts: Vec<_> = report["account"]["time"]
        .as_array()
        .unwrap()
        .iter()
        .map(|part| part["ms"].as_i64().unwrap())
        .collect();
    assert!(parts.iter().all(|ms| *ms > 0));
    assert_eq!(
        report["application"]["duration_ms"],
        parts.iter().sum::<i64>(),
        "{}",
        report["sources"]
    );
}

/// A real log whose application name and error carry markup, escape sequences and wide characters.
pub fn hostile_log() -> Vec<u8> {
    let hostile =
        format!(r"\u001b[31m\u009b2J<script>|`[x](http://e) ``` \n# {}", "表".repeat(120));
    let log = String::from_utf8(unpacked(event_log("secrets"))).unwrap();
    log.replace("billing-export", &hostile)
        .replace("bad endpoint", &hostile)
        .replace("foreachPartition at", &hostile)
        .into()
}

pub fn rerun(job: &str, label: &str) -> String {
    format!("lab/reruns/{job}/{label}.zst")
}

/// Every fourth event log of the lab's jobs, which is enough to hold each kind of run.
pub fn lab_logs() -> Vec<String> {
    let jobs = std::fs::read_dir(root().join("lab/jobs")).unwrap();
    let logs = jobs.map(|job| event_log(job.unwrap().file_name().to_str().unwrap()));
    let mut logs: Vec<_> = logs.filter(|log| root().join(log).exists()).collect();
    logs.sort();
    logs.into_iter().step_by(4).collect()
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}
