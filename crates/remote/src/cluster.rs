//! The driver's and executors' own logs, from wherever their cluster manager keeps them.
//!
//! An event log may come from anyone. So a URL in it gives only a host and ids, which go into
//! requests of fixed forms that carry no credentials and follow no redirect.

use std::io;

use reqwest::Url;
use sparkwhy_model::{Executor, Run};
use sparkwhy_read::RemoteFile;

use crate::http::{Http, saved};
use crate::{Reach, command, shown};

/// Of a longer log, the end.
const MOST_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Fetched {
    pub files: Vec<RemoteFile>,
    pub problems: Vec<String>,
}

pub fn fetch_logs(run: &Run, with_driver: bool, executors: &[&Executor], reach: Reach) -> Fetched {
    let mut fetched = Fetched::default();
    let driver = (None, run.application.driver_log_url.as_deref());
    let executors =
        executors.iter().map(|executor| (Some(executor.id.as_str()), executor.log_url.as_deref()));
    for (id, url) in with_driver.then_some(driver).into_iter().chain(executors) {
        let name = id.map_or("driver".into(), |id| format!("executor-{id}"));
        match of_process(run, id, url, &name, reach) {
            Ok(files) => fetched.files.extend(files),
            Err(problem) => fetched.problems.push(format!(
                "The log of {} was not fetched: {problem}.",
                id.map_or("the driver".into(), |id| format!("executor {id}"))
            )),
        }
    }
    fetched
}

/// What could be taken for an option or a path is no id.
fn plain(word: &str) -> Result<&str, String> {
    let is_plain = word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_plain.then_some(word).ok_or("the event log gives no usable id for it".into())
}

fn of_process(
    run: &Run,
    executor: Option<&str>,
    url: Option<&str>,
    name: &str,
    reach: Reach,
) -> Result<Vec<RemoteFile>, String> {
    let application = plain(run.application.id.as_deref().unwrap_or_default())?;
    let through = |program, arguments: &[&str]| -> io::Result<_> {
        reach
            .admits_command(program)
            .map_err(|problem| io::Error::new(io::ErrorKind::NotFound, problem))?;
        Ok(vec![saved(command::stream(program, arguments)?, format!("{name}.log"))?])
    };
    if run.settings.stated("spark.master").is_some_and(|master| master.starts_with("k8s:")) {
        let namespace =
            plain(run.settings.stated("spark.kubernetes.namespace").unwrap_or("default"))?;
        let role = match executor {
            Some(id) => format!("spark-exec-id={}", plain(id)?),
            None => "spark-role=driver".into(),
        };
        let selector = format!("spark-app-selector={application},{role}");
        let files = through(
            "kubectl",
            &["logs", "--namespace", namespace, "--selector", &selector, "--tail=-1"],
        )
        .map_err(|error| error.to_string())?;
        return Some(files).filter(|files| files[0].size > 0).ok_or("its pod is gone".into());
    }
    let absent = if executor.is_some() {
        "the event log does not say where it is"
    } else {
        "in client mode it is the output of spark-submit"
    };
    let url = url
        .and_then(|url| Url::parse(url).ok())
        .filter(|url| url.scheme().starts_with("http"))
        .ok_or(absent)?;
    let container =
        url.path_segments().into_iter().flatten().find(|segment| segment.starts_with("container_"));
    if let Some(container) = container {
        match through(
            "yarn",
            &["logs", "-applicationId", application, "-containerId", plain(container)?],
        ) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => return result.map_err(|error| error.to_string()),
        }
    }
    reach.admits_host(&url)?;
    let download = |stream: &str| {
        let path = match container {
            Some(container) => {
                format!("/ws/v1/node/containers/{container}/logs/{stream}?size=-{MOST_BYTES}")
            }
            None if url.path().ends_with("/logPage/") => {
                let owner = url
                    .query_pairs()
                    .filter(|(key, _)| ["appId", "executorId", "driverId"].contains(&&**key));
                let owner: Vec<_> = owner
                    .map(|(key, id)| Ok(format!("{key}={}", plain(&id)?)))
                    .collect::<Result<_, String>>()?;
                format!("/log/?{}&logType={stream}&byteLength={MOST_BYTES}", owner.join("&"))
            }
            None => return Err(format!("{} is of no known form", shown(&url))),
        };
        let address = Url::parse(&(url.origin().ascii_serialization() + &path))
            .map_err(|error| error.to_string())?;
        Http::default()
            .download(&address, format!("{name}.{stream}"))
            .map_err(|problem| format!("{}: {problem}", shown(&address)))
    };
    ["stderr", "stdout"].into_iter().map(download).collect()
}
