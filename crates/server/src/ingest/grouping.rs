//! Which files are read together, by their names alone.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

/// As YARN, the standalone master, local mode and Kubernetes make them.
static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("application_[0-9]+_[0-9]+|app-[0-9]{14}-[0-9]+|local-[0-9]{13}|spark-[0-9a-f]{32}|spark-application-[0-9]{13}").expect("it is valid")
});

#[derive(Debug, PartialEq)]
pub enum Group<'a> {
    /// Wherever its files lie: event logs here, and the driver's log there.
    Application(&'a str),
    /// A file, or a folder of one run's files.
    Path(&'a str),
}

#[derive(Clone, Copy, Default)]
struct Contents<'a> {
    id: Option<&'a str>,
    has_several_ids: bool,
    holds_files_without_one: bool,
}

/// `paths` are relative to one watched folder.
pub fn groups<'a>(paths: &[&'a str]) -> Vec<Group<'a>> {
    let folders = |path: &'a str| path.match_indices('/').map(move |(at, _)| &path[..at]);
    let ids: Vec<_> = paths.iter().map(|path| ID.find(path).map(|id| id.as_str())).collect();
    let mut contents = HashMap::<&str, Contents>::default();
    for (path, id) in paths.iter().zip(&ids) {
        match id {
            None => folders(path)
                .next_back()
                .into_iter()
                .for_each(|own| contents.entry(own).or_default().holds_files_without_one = true),
            Some(id) => folders(path).for_each(|folder| {
                let folder = contents.entry(folder).or_default();
                folder.has_several_ids |= folder.id.get_or_insert(id) != id;
            }),
        }
    }
    let group = |(path, id): (&&'a str, Option<&'a str>)| {
        let of_one_run = |folder| {
            let own = contents
                .get(folder)
                .filter(|own| own.holds_files_without_one && !own.has_several_ids)?;
            Some(own.id.map_or(Group::Path(folder), Group::Application))
        };
        id.map(Group::Application)
            .or_else(|| folders(path).find_map(of_one_run))
            .unwrap_or(Group::Path(path))
    };
    paths.iter().zip(ids).map(group).collect()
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
            ("renamed.json", Path("renamed.json")),
        ];
        let (paths, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        assert_eq!(groups(&paths), expected);
    }
}
