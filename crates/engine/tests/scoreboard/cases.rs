//! The lab's recordings and constructed cases, with their labels.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sparkwhy_report::{Cause, Outcome};

#[derive(Deserialize)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub logs: PathBuf,
    #[serde(default)]
    pub set: String,
    pub outcome: Outcome,
    pub cause: Option<Cause>,
}

fn load(folder: &Path, label: &str) -> Vec<Case> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.join(label).is_file())
        .collect();
    paths.sort();
    let case = |path: &PathBuf| {
        let labelled: Case =
            toml::from_str(&fs::read_to_string(path.join(label)).unwrap()).unwrap();
        Case {
            name: path.file_name().unwrap().to_str().unwrap().to_owned(),
            logs: path.join("logs"),
            ..labelled
        }
    };
    paths.iter().map(case).collect()
}

pub fn all() -> Vec<Case> {
    let lab = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lab");
    let recorded = load(&lab.join("jobs"), "job.toml")
        .into_iter()
        .map(|case| Case { logs: lab.join("recordings").join(&case.name), ..case });
    let constructed = load(&lab.join("constructed"), "case.toml")
        .into_iter()
        .map(|case| Case { set: "constructed".into(), ..case });
    recorded.chain(constructed).collect()
}

impl Case {
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> = fs::read_dir(&self.logs)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| !path.ends_with("run.toml"))
            .collect();
        files.sort();
        files
    }

    pub fn twin(&self) -> PathBuf {
        self.logs.with_file_name("fixed").join(&self.name)
    }

    pub fn driver_log(&self) -> Option<String> {
        Some(
            String::from_utf8_lossy(
                &zstd::decode_all(fs::File::open(self.logs.join("driver.log.zst")).ok()?).unwrap(),
            )
            .into_owned(),
        )
    }
}
