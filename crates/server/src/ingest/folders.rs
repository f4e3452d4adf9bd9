//! Lists the watched folders, and offers each application's files as one source.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use sparkwhy_engine::Input;
use sparkwhy_read::{RemoteFile, limits};
use sparkwhy_remote::RemoteFolder;
use sparkwhy_report::Origin;
use twox_hash::XxHash64;
use walkdir::{DirEntry, WalkDir};

use super::grouping::{Group, groups};
use super::schedule::{SETTLING, Source};
use crate::state::Server;

const UNFINISHED: &str = ".inprogress";

pub enum Folder {
    Local(PathBuf),
    Remote(RemoteFolder),
}

struct Listed {
    file: RemoteFile,
    /// Its path from the watched folder.
    relative: String,
    /// Of a local file.
    modified: Option<SystemTime>,
}

/// Each folder's last listing stands in while it cannot be listed, so that no application seems to
/// have lost files.
pub struct Scanner(Vec<(Folder, Vec<Arc<Listed>>)>);

impl Folder {
    pub fn name(&self) -> String {
        match self {
            Self::Local(path) => path.display().to_string(),
            Self::Remote(folder) => folder.name(),
        }
    }

    fn list(&self, server: &Server) -> Result<Vec<Arc<Listed>>, String> {
        let (root, files) = (
            self.name(),
            match self {
                Self::Local(path) => walk(path, server)?,
                Self::Remote(folder) => folder
                    .files()
                    .map_err(|error| error.to_string())?
                    .into_iter()
                    .map(|file| (file, None))
                    .collect(),
            },
        );
        if files.len() > limits::FILES {
            return Err(format!("{root} holds more than the limit of {} files", limits::FILES));
        }
        let listed = files.into_iter().map(|(file, modified)| {
            let relative = file
                .name
                .strip_prefix(&root)
                .unwrap_or(&file.name)
                .trim_start_matches('/')
                .to_owned();
            Arc::new(Listed { file, relative, modified })
        });
        Ok(listed.filter(|one| !is_noise(&one.relative)).collect())
    }
}

/// What Hadoop, rsync and editors leave beside logs, and the tables of a store.
fn is_noise(relative: &str) -> bool {
    relative.split('/').any(|name| name.starts_with('.') || name == "_delta_log")
        || [".crc", "._COPYING_", ".parquet"].iter().any(|ending| relative.ends_with(ending))
}

fn walk(root: &Path, server: &Server) -> Result<Vec<(RemoteFile, Option<SystemTime>)>, String> {
    let (mut listed, mut trouble) = (Vec::new(), Ok(()));
    let is_wanted =
        |entry: &DirEntry| entry.depth() == 0 || !is_noise(&entry.file_name().to_string_lossy());
    for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted) {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((metadata, path)) if metadata.is_file() => {
                let name = path.display().to_string();
                let open = Box::new(move || Ok(Box::new(File::open(&path)?) as _));
                listed.push((
                    RemoteFile { name, size: metadata.len(), open },
                    metadata.modified().ok(),
                ));
            }
            Ok(_) => {}
            Err(error) if error.depth() == 0 => return Err(error.to_string()),
            // Spark renames a log when it ends.
            Err(error)
                if error
                    .io_error()
                    .is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound) => {}
            Err(error) => trouble = Err(error),
        }
        if listed.len() > limits::FILES {
            break;
        }
    }
    server.track(&format!("below {}", root.display()), trouble);
    Ok(listed)
}

impl Scanner {
    pub fn of(folders: Vec<Folder>) -> Self {
        Self(folders.into_iter().map(|folder| (folder, Vec::new())).collect())
    }

    pub fn scan(&mut self, server: &Server) {
        let mut by_key = BTreeMap::<String, Vec<Arc<Listed>>>::new();
        for (folder, last) in &mut self.0 {
            let root = folder.name();
            if let Some(listed) = server.track(&root, folder.list(server)) {
                *last = listed;
            }
            let paths: Vec<_> = last.iter().map(|one| one.relative.as_str()).collect();
            for (file, group) in last.iter().zip(groups(&paths)) {
                let key = match group {
                    Group::Application(id) => id.to_owned(),
                    Group::Path(path) => format!("{}/{path}", root.trim_end_matches('/')),
                };
                by_key.entry(key).or_default().push(Arc::clone(file));
            }
        }
        server.schedule.offer(server, "folders", by_key.into_iter().map(source).collect());
    }
}

fn source((key, mut files): (String, Vec<Arc<Listed>>)) -> Source {
    files.sort_by(|one, other| one.relative.cmp(&other.relative));

    let own_name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
    let mut stamp = XxHash64::with_seed(0);
    for Listed { file, relative, modified } in files.iter().map(Arc::as_ref) {
        let modified = modified
            .and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok())
            .unwrap_or_default();
        stamp.write(format!("/{relative}/{}/{}", file.size, modified.as_nanos()).as_bytes());
    }
    // An attempt that died leaves its mark for ever, so the last attempt's decides.
    let is_unfinished = files
        .iter()
        .rfind(|one| marks_an_attempt(&own_name(&one.file.name), &key))
        .is_some_and(|one| one.file.name.ends_with(UNFINISHED));
    // An object appears whole.
    let settled = (!is_unfinished).then(|| SystemTime::now() - SETTLING);
    let name = match &files[..] {
        [only] => only.file.name.clone(),
        _ if key.contains('/') => key.clone(),
        all => format!("{} and {} more", all[0].file.name, all.len() - 1),
    };
    let changed = files.iter().filter_map(|one| one.modified).max().or(settled);
    let lend = |one: Arc<Listed>| RemoteFile {
        name: one.file.name.clone(),
        size: one.file.size,
        open: Box::new(move || (one.file.open)()),
    };
    Source {
        key,
        name,
        stamp: format!("{:016x}", stamp.finish()),
        origin: Origin::Log,
        is_unfinished,
        changed,
        open: Box::new(move || {
            Ok(vec![Input::RemoteFolder(files.into_iter().map(lend).collect())])
        }),
    }
}

/// A single event log, or the status file of a rolled one.
fn marks_an_attempt(file: &str, id: &str) -> bool {
    const CODECS: [&str; 5] = ["", "zstd", "lz4", "snappy", "lzf"];
    let (stem, ending) = file.split_once('.').unwrap_or((file, ""));
    let attempt = stem.trim_start_matches("appstatus_").strip_prefix(id);
    let is_own =
        attempt.is_some_and(|attempt| attempt.chars().all(|c| c == '_' || c.is_ascii_digit()));
    file.ends_with(UNFINISHED) || is_own && CODECS.contains(&ending)
}
