//! A History Server's pages, and any other file behind HTTP.

use std::io::{BufReader, Read};

use reqwest::Url;
use serde::Deserialize;
use sparkwhy_read::RemoteFile;

use crate::http::{self, Http};
use crate::{Places, RemoteError, below, shown};

const API: [&str; 3] = ["api", "v1", "applications"];
const LARGEST_LIST: u64 = 1 << 30;

#[derive(Clone)]
pub struct HistoryServer {
    url: Url,
    http: Http,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    #[serde(skip)]
    pub application: String,
    pub attempt_id: Option<String>,
    pub completed: bool,
    pub last_updated_epoch: i64,
}

impl HistoryServer {
    pub(crate) fn at(url: Url, token: Option<String>) -> Self {
        let token = token.filter(|_| url.username().is_empty());
        Self { url, http: Http { token, follows_redirects: true } }
    }

    pub fn name(&self) -> String {
        shown(&self.url)
    }

    /// With `ended_since`, only those that have not ended, or did so since then.
    pub fn attempts(
        &self,
        ended_since: Option<jiff::Timestamp>,
    ) -> Result<Vec<Attempt>, RemoteError> {
        #[derive(Deserialize)]
        struct Application {
            id: String,
            attempts: Vec<Attempt>,
        }
        let mut url = below(&self.url, &API);
        let since =
            ended_since.map(|at| format!("minEndDate={}", at.strftime("%Y-%m-%dT%H:%M:%S.000GMT")));
        url.set_query(since.as_deref());
        let failed = |problem| RemoteError::at(&self.url, problem);
        let list = http::body(self.http.get(&url).map_err(failed)?).take(LARGEST_LIST);
        let applications: Vec<Application> = serde_json::from_reader(BufReader::new(list))
            .map_err(|error| {
                failed(format!(
                    "it gave no list of applications, as a History Server does ({error})"
                ))
            })?;
        let named = applications.into_iter().flat_map(|Application { id, attempts }| {
            attempts.into_iter().map(move |attempt| Attempt { application: id.clone(), ..attempt })
        });
        Ok(named.collect())
    }

    pub fn log(&self, attempt: &Attempt) -> Result<RemoteFile, RemoteError> {
        let path = [
            &API[..],
            &[&attempt.application],
            attempt.attempt_id.as_deref().as_slice(),
            &["logs"],
        ]
        .concat();
        let url = below(&self.url, &path);
        self.http.download(&url, shown(&url)).map_err(|problem| RemoteError::at(&url, problem))
    }
}

pub(crate) fn download(url: &Url, places: &Places, is_trusted: bool) -> Result<RemoteFile, String> {
    let configured = places.history_server.as_deref().and_then(|server| Url::parse(server).ok());
    let is_trusted = is_trusted || configured.is_some_and(|server| server.origin() == url.origin());
    let Some(logs) = logs_of(url) else {
        return Http { token: None, follows_redirects: true }.download(url, shown(url));
    };
    let token = places.token.clone().filter(|_| is_trusted && url.username().is_empty());
    Http { token, follows_redirects: true }.download(&logs, shown(&logs))
}

/// From any page of an application, behind any gateway's prefix.
fn logs_of(page: &Url) -> Option<Url> {
    let segments: Vec<_> = page.path_segments()?.filter(|segment| !segment.is_empty()).collect();
    let of_api = segments.windows(3).position(|three| three == API).map(|at| (at, at + 3));
    let of_page =
        || segments.iter().rposition(|segment| *segment == "history").map(|at| (at, at + 1));
    let (base, id) = of_api.or_else(of_page)?;
    // A file that merely lies in a folder of that name has an ending.
    let application = segments.get(id).filter(|id| !id.contains('.'))?;
    let attempt = segments.get(id + 1).filter(|attempt| attempt.parse::<u32>().is_ok());
    let path =
        [&segments[..base], &API, &[application], attempt.copied().as_slice(), &["logs"]].concat();
    let mut logs = page.clone();
    logs.set_path(&path.join("/"));
    logs.set_query(None);
    logs.set_fragment(None);
    Some(logs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_page_of_an_application_leads_to_its_logs() {
        let logs = |page: &str| {
            logs_of(&Url::parse(&format!("http://localhost:18080{page}")).unwrap())
                .map(|url| url.path().to_owned())
        };
        let cases = [
            ("/history/app-7/jobs/", Some("/api/v1/applications/app-7/logs")),
            (
                "/history/app-7/2/stages/stage/?id=3&attempt=0#tasks",
                Some("/api/v1/applications/app-7/2/logs"),
            ),
            (
                "/gateway/history/history/app-7",
                Some("/gateway/history/api/v1/applications/app-7/logs"),
            ),
            ("/api/v1/applications/app-7/logs", Some("/api/v1/applications/app-7/logs")),
            ("/history/app-7.zstd", None),
            ("/", None),
        ];
        for (page, expected) in cases {
            assert_eq!(logs(page).as_deref(), expected, "{page}");
        }
    }
}
