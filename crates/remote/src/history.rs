//! A History Server's pages, and any other file behind HTTP.

use reqwest::Url;
use sparkwhy_read::RemoteFile;

use crate::http::Http;
use crate::{Places, shown};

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
    let of_api = segments
        .windows(3)
        .position(|three| three == ["api", "v1", "applications"])
        .map(|at| (at, at + 3));
    let of_page =
        || segments.iter().rposition(|segment| *segment == "history").map(|at| (at, at + 1));
    let (base, id) = of_api.or_else(of_page)?;
    // A file that merely lies in a folder of that name has an ending.
    let application = segments.get(id).filter(|id| !id.contains('.'))?;
    let attempt = segments.get(id + 1).filter(|attempt| attempt.parse::<u32>().is_ok());
    let path = [
        &segments[..base],
        &["api", "v1", "applications", application],
        attempt.copied().as_slice(),
        &["logs"],
    ]
    .concat();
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
