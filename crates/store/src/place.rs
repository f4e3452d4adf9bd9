//! A folder, on disk or in an object store.

use std::sync::{Arc, LazyLock};

use deltalake_core::logstore::object_store::parse_url_opts;
use deltalake_core::logstore::object_store::prefix::PrefixStore;
use deltalake_core::logstore::{StorageConfig, default_logstore};
use deltalake_core::{DeltaTable, ObjectStore, Path};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use crate::{Error, Result};

const SCHEMES: [&str; 7] = ["file", "s3", "s3a", "gs", "abfs", "abfss", "az"];
const VARIABLES: [&str; 3] = ["AWS_", "GOOGLE_", "AZURE_"];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    // DataFusion plans by recursion.
    Builder::new_multi_thread()
        .thread_stack_size(16 << 20)
        .enable_all()
        .build()
        .expect("a thread can be started")
});

pub(crate) fn wait<F: Future>(future: F) -> F::Output {
    RUNTIME.block_on(Box::pin(future))
}

#[derive(Clone)]
pub(crate) struct Place {
    pub url: Url,
    bucket: Arc<dyn ObjectStore>,
    path: Path,
}

impl Place {
    pub fn created(location: &str) -> Result<Self> {
        let url = url_of(location)?;
        if url.scheme() == "file"
            && let Ok(folder) = url.to_file_path()
        {
            std::fs::create_dir_all(folder).map_err(|error| Error::Unusable(error.to_string()))?;
        }
        Self::at(location)
    }

    pub fn at(location: &str) -> Result<Self> {
        let url = url_of(location)?;
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(name, _)| VARIABLES.iter().any(|start| name.starts_with(start)));
        // An endpoint that begins with http is the user's own choice.
        let options = [("allow_http".into(), "true".into())].into_iter().chain(variables);
        let (bucket, path) = parse_url_opts(&url, options)?;
        Ok(Self { url, bucket: bucket.into(), path })
    }

    pub fn below(&self, name: &str) -> Self {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend([name, ""]);
        }
        Self { url, bucket: Arc::clone(&self.bucket), path: self.path.clone().join(name) }
    }

    pub fn objects(&self) -> Arc<dyn ObjectStore> {
        Arc::new(PrefixStore::new(Arc::clone(&self.bucket), self.path.clone()))
    }

    /// Commits are puts that fail if their name is taken, so writers need no lock.
    pub fn unloaded_table(&self) -> DeltaTable {
        let bucket = Arc::clone(&self.bucket);
        DeltaTable::new(default_logstore(
            self.objects(),
            bucket,
            &self.url,
            &StorageConfig::default(),
        ))
    }
}

fn url_of(location: &str) -> Result<Url> {
    let unusable = |problem: &str| Error::Unusable(problem.into());
    if !location.contains(":/") {
        let path = std::path::absolute(location).map_err(|error| unusable(&error.to_string()))?;
        let url = Url::from_directory_path(path).map_err(|()| unusable("expected a folder"))?;
        // Parsing resolves `..`.
        return url_of(url.as_str());
    }
    let url = Url::parse(location.trim()).map_err(|error| unusable(&error.to_string()))?;
    if url.password().is_some() || url.query().is_some() {
        Err(unusable("give the keys in the environment, not in the URL"))
    } else if !SCHEMES.contains(&url.scheme()) {
        Err(unusable("expected a folder, or a URL that begins with s3, gs or abfss"))
    } else {
        Ok(url)
    }
}
