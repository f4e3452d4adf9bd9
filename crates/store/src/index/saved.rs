//! A copy of the index in one file, so that a start need not open every file of `runs`. A table's
//! files never change, so the copy is right for each that it has, however old it is.

use std::sync::Arc;

use deltalake_core::arrow::datatypes::Schema;
use deltalake_core::kernel::engine::arrow_conversion::TryIntoArrow;
use deltalake_core::logstore::object_store::ObjectStoreExt;
use deltalake_core::parquet::arrow::ArrowWriter;
use deltalake_core::parquet::basic::Compression;
use deltalake_core::parquet::file::properties::WriterProperties;
use deltalake_core::{DeltaTableError, Path, StructType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparkwhy_report::RunSummary;

use super::Index;
use crate::files::{self, File};
use crate::place::{Place, wait};
use crate::{Result, Store, columns};

const NAME: &str = "index.parquet";
const FILES_WORTH_SAVING: usize = 200;
const ROWS_AT_ONCE: usize = 4096;

#[derive(Serialize, JsonSchema)]
struct Row<'a> {
    #[serde(flatten)]
    run: &'a RunSummary,
    file: &'a str,
    file_size: u64,
}

#[derive(Deserialize, PartialEq)]
struct Home {
    file: String,
    file_size: u64,
}

/// Empty if there is no usable copy.
pub(crate) async fn load(place: &Place) -> Index {
    let read = async || -> Result<Index> {
        let (objects, path) = (place.objects(), Path::from(NAME));
        let file = File { size: objects.head(&path).await?.size, path };
        let batches = files::batches(objects, &file).await?;
        let (mut index, mut runs) =
            (Index::default(), files::rows::<RunSummary>(&batches)?.into_iter());
        for rows in files::rows::<Home>(&batches)?.chunk_by(Home::eq) {
            let path =
                Path::parse(&rows[0].file).map_err(deltalake_core::ObjectStoreError::from)?;
            index.add_file(
                File { path, size: rows[0].file_size },
                runs.by_ref().take(rows.len()).collect(),
            );
        }
        Ok(index)
    };
    read().await.unwrap_or_default()
}

impl Store {
    pub(crate) fn save_index_if_due(&self) -> Result<()> {
        let (files, unsaved): (Vec<_>, _) = match self.index() {
            index if index.unsaved < FILES_WORTH_SAVING => return Ok(()),
            index => (
                index.files.iter().map(|(file, runs)| (Arc::clone(file), runs.clone())).collect(),
                index.unsaved,
            ),
        };
        let rows = files.iter().flat_map(|(file, runs)| {
            runs.iter().map(|run| Row { run, file: file.path.as_ref(), file_size: file.size })
        });
        let columns = StructType::try_new(columns::of::<Row>()).map_err(DeltaTableError::from)?;
        let schema: Arc<Schema> =
            Arc::new((&columns).try_into_arrow().map_err(DeltaTableError::from)?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), Arc::clone(&schema), Some(properties))?;
        for rows in Vec::from_iter(rows).chunks(ROWS_AT_ONCE) {
            writer.write(&serde_arrow::to_record_batch(schema.fields(), &rows)?)?;
        }
        wait(self.place.objects().put(&NAME.into(), writer.into_inner()?.into()))?;
        self.index.write().unwrap_or_else(std::sync::PoisonError::into_inner).unsaved -= unsaved;
        Ok(())
    }
}
