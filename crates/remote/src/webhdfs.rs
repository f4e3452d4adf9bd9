//! HDFS over HTTP. A URL's own query, such as `user.name` or `delegation`, goes with each request.

use std::io::{self, Read};

use reqwest::Url;
use serde::Deserialize;
use sparkwhy_read::{RemoteFile, limits};

use crate::http::{self, Http};
use crate::lookup::belongs_to;
use crate::transfer::Body;
use crate::{Listing, shown};

/// A file's bytes come from a data node, to which the name node redirects.
const CLIENT: Http = Http { token: None, follows_redirects: true };
const DEEPEST: usize = 32;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    /// Empty for a file that is listed by itself.
    path_suffix: String,
    r#type: String,
    length: u64,
}

pub(crate) fn list(url: &Url, id: Option<&str>) -> Result<Listing, String> {
    let (mut files, mut folders) = (Vec::new(), vec![(url.clone(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        for status in statuses(&folder)? {
            if status.path_suffix.is_empty() && depth == 0 {
                return Ok(Listing::File(file(folder, status.length)));
            }
            if depth == 0 && id.is_some_and(|id| !belongs_to(&status.path_suffix, id)) {
                continue;
            }
            let mut entry = folder.clone();
            entry
                .path_segments_mut()
                .map_err(|()| "it names no host")?
                .pop_if_empty()
                .push(&status.path_suffix);
            match status.r#type.as_str() {
                "DIRECTORY" => folders.push((entry, depth + 1)),
                _ => files.push(file(entry, status.length)),
            }
        }
        if depth == DEEPEST || files.len() + folders.len() > limits::FILES {
            return Err(format!(
                "it holds more than the limit of {} files or {DEEPEST} levels",
                limits::FILES
            ));
        }
    }
    Ok(Listing::Folder(files))
}

fn request(url: &Url, operation: &[(&str, &str)]) -> Result<Body, String> {
    let (scheme, usual_port) =
        if url.scheme() == "swebhdfs" { ("https", 9871) } else { ("http", 9870) };
    let address = format!(
        "{scheme}://{}:{}/webhdfs/v1{}",
        url.host_str().unwrap_or_default(),
        url.port().unwrap_or(usual_port),
        url.path()
    );
    let mut address = Url::parse(&address).map_err(|error| error.to_string())?;
    let user = std::env::var("HADOOP_USER_NAME").ok().filter(|_| url.query().is_none());
    address
        .query_pairs_mut()
        .extend_pairs(operation)
        .extend_pairs(url.query_pairs())
        .extend_pairs(user.map(|user| ("user.name", user)));
    CLIENT.get(&address).map(http::body)
}

fn statuses(folder: &Url) -> Result<Vec<Status>, String> {
    let not_webhdfs =
        |error: serde_json::Error| format!("the answer is not that of WebHDFS ({error})");
    let mut answer: serde_json::Value =
        serde_json::from_reader(io::BufReader::new(request(folder, &[("op", "LISTSTATUS")])?))
            .map_err(not_webhdfs)?;
    serde_json::from_value(
        answer
            .pointer_mut("/FileStatuses/FileStatus")
            .map(serde_json::Value::take)
            .unwrap_or_default(),
    )
    .map_err(not_webhdfs)
}

fn file(url: Url, size: u64) -> RemoteFile {
    RemoteFile {
        name: shown(&url),
        size,
        open: Box::new(move || {
            Ok(Box::new(Resuming { url: url.clone(), size, position: 0, body: None }))
        }),
    }
}

/// Goes on from where a connection was dropped.
struct Resuming {
    url: Url,
    size: u64,
    position: u64,
    body: Option<Body>,
}

impl Read for Resuming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut tries = 0;
        loop {
            tries += 1;
            let open =
                || request(&self.url, &[("op", "OPEN"), ("offset", &self.position.to_string())]);
            let mut body = self.body.take().map_or_else(open, Ok).map_err(io::Error::other)?;
            let problem = match body.read(buffer) {
                Ok(0) if self.position < self.size && !buffer.is_empty() => {
                    io::Error::other(format!(
                        "the connection was dropped after {} of {} bytes",
                        self.position, self.size
                    ))
                }
                Ok(bytes) => {
                    (self.position, self.body) = (self.position + bytes as u64, Some(body));
                    return Ok(bytes);
                }
                Err(error) => error,
            };
            if tries == http::TRIES {
                return Err(problem);
            }
            http::pause(tries);
        }
    }
}
