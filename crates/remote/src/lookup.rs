//! From an application's id to its event log.

use std::path::Path;

use sparkwhy_read::Input;

use crate::{Listing, Places, RemoteError, as_url, history, list, local, shown};

/// As YARN, the standalone master, Kubernetes and local mode begin them.
const STARTS: &[&str] = &["application_", "app-", "spark-", "local-"];
pub(crate) const ROLLED: &str = "eventlog_v2_";

pub fn is_an_id(text: &str) -> bool {
    STARTS.iter().any(|start| text.starts_with(start))
        && text.contains(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Whether a folder's entry is the application's: a file or a rolled folder, of any attempt and codec.
pub(crate) fn belongs_to(entry: &str, id: &str) -> bool {
    let rest = entry.strip_prefix(ROLLED).unwrap_or(entry).strip_prefix(id);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '_', '/']))
}

pub fn find_application(id: &str, places: &Places) -> Result<Vec<Input>, RemoteError> {
    let mut searched = Vec::new();
    for directory in &places.directories {
        let url = as_url(directory)?;
        let found = match &url {
            None => in_folder(Path::new(directory), id),
            Some(url) if url.scheme() == "file" => in_folder(&local(url), id),
            Some(url) => {
                match list(url, Some(id)).map_err(|problem| RemoteError::at(url, problem))? {
                    Listing::Folder(files) if !files.is_empty() => vec![Input::RemoteFolder(files)],
                    _ => Vec::new(),
                }
            }
        };
        if !found.is_empty() {
            return Ok(found);
        }
        searched.push(url.as_ref().map_or(directory.clone(), shown));
    }
    let page = places
        .history_server
        .as_ref()
        .map(|server| format!("{}/history/{id}", server.trim_end_matches('/')));
    if let Some(page) = as_url(&page.unwrap_or_default())? {
        let file = history::download(&page, places, true)
            .map_err(|problem| RemoteError::at(&page, problem))?;
        return Ok(vec![Input::Remote(file)]);
    }
    Err(RemoteError::of(id, match searched.is_empty() {
        true => "there is no such file. To look an id up, set `directories` under [logs] in sparkwhy.toml, or spark.eventLog.dir in spark-defaults.conf".into(),
        false => format!("there is no such file, and no application of that id in {}", searched.join(" or ")),
    }))
}

fn in_folder(folder: &Path, id: &str) -> Vec<Input> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let own =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| belongs_to(name, id)));
    let mut paths: Vec<_> = own.map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter().map(Input::Path).collect()
}
