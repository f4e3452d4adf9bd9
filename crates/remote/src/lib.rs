//! Finds logs where they live, and lends them to `read` as streams of bytes.

mod cluster;
mod command;
mod driver;
mod endpoint;
mod hdfs;
mod history;
mod http;
mod lookup;
mod reach;
mod stores;
mod transfer;
mod watch;
mod webhdfs;

use std::path::{Path, PathBuf};

use reqwest::Url;
use sparkwhy_read::{Input, RemoteFile};

pub use cluster::{Fetched, fetch_logs};
pub use driver::{Driver, Poll, Poller, Trouble};
pub use endpoint::Endpoint;
pub use history::{Attempt, HistoryServer};
pub use lookup::{find_application, is_an_id};
pub use reach::Reach;
pub use transfer::prepare_tls;
pub use watch::Transfers;

#[derive(Debug, Clone, thiserror::Error)]
#[error("cannot read {name}: {problem}")]
pub struct RemoteError {
    name: String,
    problem: String,
}

/// Where an application's id is looked up, and who may be told a token.
#[derive(Clone, Default)]
pub struct Places {
    /// Paths or URLs.
    pub directories: Vec<String>,
    pub history_server: Option<String>,
    /// A bearer token for the History Server.
    pub token: Option<String>,
    /// The user types the inputs, so any server that they name gets the token.
    pub trusts_inputs: bool,
}

const ABSENT: &str = "there is no such file or folder";

/// What lies at a URL.
enum Listing {
    File(RemoteFile),
    Folder(Vec<RemoteFile>),
}

/// The inputs that a path, a URL or an application's id stands for.
pub fn locate(named: &Path, places: &Places) -> Result<Vec<Input>, RemoteError> {
    let text = named.to_str().filter(|_| !named.exists()).unwrap_or_default().trim();
    match as_url(text)? {
        Some(url) => Ok(vec![open(&url, places)?]),
        None if lookup::is_an_id(text) => find_application(text, places),
        None => Ok(vec![Input::Path(named.into())]),
    }
}

/// A folder or a server that is asked again and again for what it holds.
pub enum Archive {
    Local(PathBuf),
    Remote(RemoteFolder),
    HistoryServer(HistoryServer),
}

pub struct RemoteFolder(Url);

impl Archive {
    /// `token` is for a History Server.
    pub fn at(location: &str, token: Option<String>) -> Result<Self, RemoteError> {
        Ok(match as_url(location.trim())? {
            None => Self::Local(location.into()),
            Some(url) if url.scheme() == "file" => Self::Local(local(&url)),
            Some(url) if url.scheme().starts_with("http") => {
                Self::HistoryServer(HistoryServer::at(url, token))
            }
            Some(url) => Self::Remote(RemoteFolder(url)),
        })
    }
}

impl RemoteFolder {
    pub fn name(&self) -> String {
        shown(&self.0)
    }

    /// A store has no empty folders, so one that is not there holds nothing yet.
    pub fn files(&self) -> Result<Vec<RemoteFile>, RemoteError> {
        match list(&self.0, None) {
            Ok(Listing::File(file)) => Ok(vec![file]),
            Ok(Listing::Folder(files)) => Ok(files),
            Err(problem) if problem == ABSENT || problem == stores::ABSENT => Ok(Vec::new()),
            Err(problem) => Err(RemoteError::at(&self.0, problem)),
        }
    }
}

/// `None` for a path.
fn as_url(text: &str) -> Result<Option<Url>, RemoteError> {
    let is_one = text.split_once(":/").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric())
    });
    // What cannot be parsed cannot be rid of its password, so it is not repeated.
    is_one.then(|| Url::parse(text).map_err(|error| RemoteError::of("the URL", error))).transpose()
}

/// A web address, which may come without its scheme.
fn web_url(text: &str) -> Result<Url, String> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{}", text.trim())).map_err(|error| error.to_string())?;
    let is_web = ["http", "https"].contains(&url.scheme());
    is_web.then_some(url).ok_or_else(|| "expected a URL that begins with http or https".into())
}

/// `base` with more segments, each of which stays one whatever it holds.
fn below(base: &Url, segments: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

fn open(url: &Url, places: &Places) -> Result<Input, RemoteError> {
    let listing = match url.scheme() {
        "file" => return Ok(Input::Path(local(url))),
        "http" | "https" => history::download(url, places, places.trusts_inputs).map(Listing::File),
        _ => list(url, None),
    };
    Ok(match listing.map_err(|problem| RemoteError::at(url, problem))? {
        Listing::File(file) => Input::Remote(file),
        Listing::Folder(files) => Input::RemoteFolder(files),
    })
}

/// With `id`, only what belongs to that application among a folder's entries.
fn list(url: &Url, id: Option<&str>) -> Result<Listing, String> {
    let listing = match url.scheme() {
        "hdfs" | "viewfs" => hdfs::list(url, id),
        "webhdfs" | "swebhdfs" => webhdfs::list(url, id),
        "s3" | "s3a" | "s3n" | "gs" | "abfs" | "abfss" | "az" => stores::list(url, id),
        "dbfs" => Err("copy it with `databricks fs cp -r`, or give its path under /dbfs".into()),
        _ => {
            Err("expected a URL that begins with s3, gs, abfss, hdfs, webhdfs, http or https"
                .into())
        }
    }?;
    match listing {
        Listing::Folder(files) if files.is_empty() && id.is_none() => Err(ABSENT.into()),
        listing => Ok(listing),
    }
}

fn local(url: &Url) -> PathBuf {
    url.to_file_path().unwrap_or_else(|()| url.path().into())
}

/// Without what may be a secret. Before an Azure account stands its container, not a user.
fn shown(url: &Url) -> String {
    let mut url = url.clone();
    _ = url.set_password(None);
    if !url.scheme().starts_with("abfs") {
        _ = url.set_username("");
    }
    url.set_query(None);
    url.set_fragment(None);
    url.into()
}

impl RemoteError {
    fn of(name: &str, problem: impl ToString) -> Self {
        Self { name: name.into(), problem: problem.to_string() }
    }

    fn at(url: &Url, problem: String) -> Self {
        Self::of(&shown(url), problem)
    }
}
