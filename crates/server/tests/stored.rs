//! The history's format stays what docs/history.md says, and what was stored keeps opening.
//! lab/tests has the rest of the server's tests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

struct Server(Child, String);

impl Server {
    fn start(home: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sparkwhy-server"));
        let mut child = command
            .args(["--store", ".", "--listen", "0"])
            .current_dir(home)
            .env_clear()
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        let address =
            line.strip_prefix("Listening on http://").and_then(|rest| rest.split_once(','));
        Self(child, address.unwrap_or_else(|| panic!("{line}")).0.into())
    }

    fn ask(&self, request: &str, body: &[u8]) -> String {
        let (mut connection, mut answer) = (TcpStream::connect(&self.1).unwrap(), String::new());
        write!(connection, "{request} HTTP/1.0\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        connection.write_all(body).unwrap();
        connection.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.0 200"), "{answer}");
        answer.split_once("\r\n\r\n").unwrap().1.into()
    }

    fn get(&self, route: &str) -> Value {
        serde_json::from_str(&self.ask(&format!("GET /api/{route}"), b"")).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn the_documented_columns_are_the_tables() {
    let path = Path::new(HERE).join("../../docs/history.md");
    let page = fs::read_to_string(&path).unwrap();
    let current =
        format!("{}-->\n{}", page.split_once("-->\n").unwrap().0, sparkwhy_store::described());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == current,
        "a change of columns needs a new format and a migration"
    );
}

/// Its runs are constructed: copies of a fast and a slow recording of one job, and a failure.
#[test]
fn a_store_of_format_1_opens_whole_and_takes_more() {
    let home = tempfile::tempdir().unwrap();
    let stored = fs::File::open(Path::new(HERE).join("tests/stored/history-1.tar")).unwrap();
    tar::Archive::new(stored).unpack(home.path()).unwrap();
    let server = Server::start(home.path());
    let runs = server.get("runs")["items"].as_array().unwrap().clone();
    assert_eq!(runs.len(), 10);
    for run in runs {
        let id = run["application_id"].as_str().unwrap();
        assert_eq!(
            server.get(&format!("diagnostic/rootcause?jobId={id}"))["application"]["id"],
            id
        );
        assert!(server.ask(&format!("GET /run?jobId={id}"), b"").contains("<svg"));
    }
    assert_eq!(server.get("sources")["skipped"][0]["source"], "logs/README");
    let shift = &server.get("trends?job=orders-*")["shifts"][0];
    assert!(shift["reason"].as_str().unwrap().contains("roadcast"), "{shift}");

    server.ask(
        "POST /api/upload",
        &fs::read(Path::new(HERE).join("../../lab/recordings/skewed-join/eventlog.zst")).unwrap(),
    );
    assert_eq!(server.get("runs?cause=skewed-join")["items"][0]["job"], "daily-orders");
}
