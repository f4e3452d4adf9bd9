//! HDFS through its own command, which knows Kerberos and a name service's nodes.

use reqwest::Url;
use sparkwhy_read::RemoteFile;

use crate::lookup::belongs_to;
use crate::{Listing, command};

/// Permissions, replicas, owner, group, size, date and time.
const COLUMNS_BEFORE_THE_PATH: usize = 7;

pub(crate) fn list(url: &Url, id: Option<&str>) -> Result<Listing, String> {
    let place = url.as_str().trim_end_matches('/').replace("%20", " ");
    let pattern = id.map_or(place.clone(), |id| format!("{place}/*{id}*"));
    let listed = match command::output("hdfs", &["dfs", "-ls", "-R", &pattern]) {
        Err(error)
            if id.is_some()
                && error.to_string().contains("No such file or directory")
                && error.kind() != std::io::ErrorKind::NotFound =>
        {
            String::new()
        }
        listed => listed.map_err(|error| error.to_string())?,
    };
    let is_wanted = |file: &RemoteFile| {
        id.is_none_or(|id| file.name.split('/').any(|part| belongs_to(part, id)))
    };
    let mut files: Vec<_> = listed.lines().filter_map(file).filter(is_wanted).collect();
    Ok(match &files[..] {
        [only] if only.name == place => Listing::File(files.remove(0)),
        _ => Listing::Folder(files),
    })
}

fn file(line: &str) -> Option<RemoteFile> {
    let size = line.strip_prefix('-')?.split_whitespace().nth(4)?.parse().ok()?;
    let after_column =
        |rest: &'_ str| rest.split_once(' ').map(|(_, rest)| rest.trim_start().to_owned());
    let name =
        (0..COLUMNS_BEFORE_THE_PATH).try_fold(line.to_owned(), |rest, _| after_column(&rest))?;
    let path = name.clone();
    Some(RemoteFile {
        name,
        size,
        open: Box::new(move || Ok(Box::new(command::stream("hdfs", &["dfs", "-cat", &path])?))),
    })
}
