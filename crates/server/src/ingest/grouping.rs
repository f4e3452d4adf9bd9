//! Which files are read together, by their names alone.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

/// As YARN, the standalone master, local mode and Kubernetes make them.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("application_[0-9]+_[0-9]+|app-[0-9]{14}-[0-9]+|local-[0-9]{13}|spark-[0-9a-f]{32}|spark-application-[0-9]{13}").expect("it is valid")
});

/// The files of a rolled log, or of one that Databricks wrote.
static PART: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:events_[0-9]+_|appstatus_|eventlog(?:$|\.|-[0-9-]+--))").expect("it is valid")
});

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Group<'a> {
    /// Wherever its files lie: event logs here, and the driver's log there.
    Application(&'a str),
    /// A file, or the folder of one event log.
    Path(&'a str),
}

/// `paths` are relative to one watched folder. A file whose name tells nothing goes with the only
/// run in the nearest subfolder around it that has any.
pub fn groups<'a>(paths: &[&'a str]) -> Vec<Group<'a>> {
    let named = |path: &&'a str| {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let of_id = ID.find(path).map(|id| Group::Application(id.as_str()));
        of_id.or_else(|| PART.is_match(file).then_some(Group::Path(folder)))
    };
    let named: Vec<_> = paths.iter().map(named).collect();
    let around = |path: &'a str| path.rmatch_indices('/').map(move |(at, _)| &path[..at]);
    // `None` for a folder with several.
    let mut only_run = HashMap::<&str, Option<Group>>::default();
    for (path, group) in paths.iter().zip(&named).filter(|(_, group)| group.is_some()) {
        for folder in around(path) {
            only_run.entry(folder).or_insert(*group).take_if(|known| Some(*known) != *group);
        }
    }
    let group = |(path, named): (&&'a str, Option<Group<'a>>)| {
        let nearest = || *around(path).find_map(|folder| only_run.get(folder))?;
        named.or_else(nearest).unwrap_or(Group::Path(path))
    };
    paths.iter().zip(named).map(group).collect()
}

#[cfg(test)]
mod tests {
    use super::Group::*;
    use super::*;

    #[test]
    fn files_go_with_their_application_or_their_runs_folder() {
        let (yarn, standalone) = ("application_17_0004", "app-20270109030000-0001");
        let cases = [
            ("application_17_0004_1.lz4", Application(yarn)),
            (
                "2027/01/eventlog_v2_application_17_0004_2/events_1_application_17_0004_2.zstd",
                Application(yarn),
            ),
            ("2027/01/application_17_0005.inprogress", Application("application_17_0005")),
            ("2027/01/README", Path("2027/01/README")),
            ("userlogs/application_17_0004/container_17_0004_01_000002/stderr", Application(yarn)),
            ("nightly/app-20270109030000-0001.zstd", Application(standalone)),
            ("nightly/driver.log", Application(standalone)),
            ("cases/one/eventlog.zst", Path("cases/one")),
            ("cases/one/executors/0/stderr", Path("cases/one")),
            ("cases/two/eventlog.zst", Path("cases/two")),
            ("cases/README", Path("cases/README")),
            ("team/monday.json", Path("team/monday.json")),
            ("renamed.json", Path("renamed.json")),
        ];
        let (paths, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        assert_eq!(groups(&paths), expected);
    }
}
