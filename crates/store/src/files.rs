//! Reads parts of a table's Parquet files. The index knows each run's file and row, which a scan
//! of the table would have to find again.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use deltalake_core::arrow::array::{AsArray, RecordBatch};
use deltalake_core::logstore::object_store::ObjectStoreExt;
use deltalake_core::parquet::arrow::arrow_reader::{ArrowReaderOptions, RowSelection};
use deltalake_core::parquet::arrow::async_reader::AsyncFileReader;
use deltalake_core::parquet::arrow::{ParquetRecordBatchStreamBuilder, ProjectionMask};
use deltalake_core::parquet::errors::{ParquetError, Result as Parquet};
use deltalake_core::parquet::file::metadata::{
    PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader,
};
use deltalake_core::{ObjectStore, Path};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt, TryStreamExt};
use serde::de::DeserializeOwned;

use crate::Result;
use crate::columns::TEXTS;

const USUAL_FOOTER_BYTES: usize = 32 << 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct File {
    pub path: Path,
    pub size: u64,
}

struct Reader(Arc<dyn ObjectStore>, File);

/// All but the long texts.
pub(crate) async fn batches(
    objects: Arc<dyn ObjectStore>,
    file: &File,
) -> Result<Vec<RecordBatch>> {
    let reader =
        open(objects, file, PageIndexPolicy::Skip, |column| !TEXTS.contains(&column)).await?;
    Ok(reader.build()?.try_collect().await?)
}

pub(crate) fn rows<T: DeserializeOwned>(batches: &[RecordBatch]) -> Result<Vec<T>> {
    let mut rows = Vec::with_capacity(batches.iter().map(RecordBatch::num_rows).sum());
    for batch in batches {
        rows.extend(serde_arrow::from_record_batch::<Vec<T>>(batch)?);
    }
    Ok(rows)
}

pub(crate) async fn cell(
    objects: Arc<dyn ObjectStore>,
    file: &File,
    column: &str,
    row: usize,
) -> Result<Option<String>> {
    let reader = open(objects, file, PageIndexPolicy::Optional, |name| name == column).await?;
    let rows = reader.metadata().file_metadata().num_rows() as usize;
    let only = RowSelection::from_consecutive_ranges(std::iter::once(row..row + 1), rows);
    let batch = reader.with_row_selection(only).build()?.try_next().await?;
    Ok(batch
        .and_then(|batch| Some(batch.column(0).as_string_opt::<i32>()?.iter().next()??.to_owned())))
}

async fn open(
    objects: Arc<dyn ObjectStore>,
    file: &File,
    pages: PageIndexPolicy,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<ParquetRecordBatchStreamBuilder<Reader>> {
    let options =
        ArrowReaderOptions::new().with_skip_arrow_metadata(true).with_offset_index_policy(pages);
    let reader =
        ParquetRecordBatchStreamBuilder::new_with_options(Reader(objects, file.clone()), options)
            .await?;
    let schema = reader.parquet_schema();
    let wanted = (0..schema.num_columns()).filter(|place| is_wanted(schema.column(*place).name()));
    let wanted = ProjectionMask::leaves(schema, wanted);
    Ok(reader.with_projection(wanted))
}

impl AsyncFileReader for Reader {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, Parquet<Bytes>> {
        self.0
            .get_range(&self.1.path, range)
            .map_err(|error| ParquetError::External(error.into()))
            .boxed()
    }

    fn get_byte_ranges(&mut self, ranges: Vec<Range<u64>>) -> BoxFuture<'_, Parquet<Vec<Bytes>>> {
        let read = async move { self.0.get_ranges(&self.1.path, &ranges).await };
        read.map_err(|error| ParquetError::External(error.into())).boxed()
    }

    fn get_metadata<'a>(
        &'a mut self,
        options: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, Parquet<Arc<ParquetMetaData>>> {
        let reader = ParquetMetaDataReader::new()
            .with_arrow_reader_options(options)
            .with_prefetch_hint(Some(USUAL_FOOTER_BYTES));
        let size = self.1.size;
        reader.load_and_finish(self, size).map_ok(Arc::new).boxed()
    }
}
