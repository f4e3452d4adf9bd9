//! Brings the index up to the tables' latest versions.

use std::sync::{PoisonError, RwLock};

use foldhash::HashSet;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;
use sparkwhy_report::{RunSummary, SkippedSource};

use super::Index;
use crate::files::{self, File};
use crate::table::{Table, Tables};
use crate::{Error, Result};

const FILES_AT_ONCE: usize = 32;

pub(crate) async fn catch_up(index: &RwLock<Index>, tables: &mut Tables) -> Result<()> {
    let Tables { runs, skipped, .. } = tables;
    tokio::try_join!(runs.follow(), skipped.follow())?;
    let versions = Some([runs.version(), skipped.version()]);
    let known = || index.read().unwrap_or_else(PoisonError::into_inner);
    if known().versions == versions {
        return Ok(());
    }
    let (of_runs, of_skipped) =
        (HashSet::from_iter(runs.files()?), HashSet::from_iter(skipped.files()?));
    let unread = of_runs.iter().filter(|file| !known().files.contains_key(*file));
    let new_runs = read::<RunSummary>(runs, unread.cloned().collect()).await?;
    let unread = of_skipped.iter().filter(|file| !known().skipped.contains_key(*file));
    let new_skipped = read::<SkippedSource>(skipped, unread.cloned().collect()).await?;

    // In one step, so that no reader misses a run that a compaction has moved.
    let mut index = index.write().unwrap_or_else(PoisonError::into_inner);
    let gone: Vec<_> =
        index.files.keys().filter(|file| !of_runs.contains(&***file)).cloned().collect();
    gone.iter().for_each(|file| index.remove_file(file));
    index.unsaved += new_runs.len();
    new_runs.into_iter().for_each(|(file, runs)| index.add_file(file, runs));
    index.skipped.retain(|file, _| of_skipped.contains(file));
    for (file, sources) in new_skipped {
        index.stamps.extend(sources.iter().map(|source| source.source_stamp.clone()));
        index.skipped.insert(file, sources);
    }
    index.versions = versions;
    Ok(())
}

async fn read<T: DeserializeOwned + Send + 'static>(
    table: &Table,
    files: Vec<File>,
) -> Result<Vec<(File, Vec<T>)>> {
    let one = async |file: File| {
        let (objects, name) = (table.delta.object_store(), format!("{}/{}", table.name, file.path));
        let task = tokio::spawn(async move {
            let rows = files::rows(&files::batches(objects, &file).await?)?;
            Ok::<_, Error>((file, rows))
        });
        let read = task.await.unwrap_or_else(|panic| Err(Error::Unusable(panic.to_string())));
        read.map_err(|error| Error::Unusable(format!("cannot read {name}: {error}")))
    };
    stream::iter(files).map(one).buffer_unordered(FILES_AT_ONCE).try_collect().await
}
