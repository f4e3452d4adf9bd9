//! One Delta table: create it, follow it, append to it.

use deltalake_core::kernel::transaction::{CommitBuilder, CommitProperties, TransactionError};
use deltalake_core::kernel::{Action, Add};
use deltalake_core::parquet::basic::Compression;
use deltalake_core::parquet::file::properties::{EnabledStatistics, WriterProperties};
use deltalake_core::protocol::{DeltaOperation, SaveMode};
use deltalake_core::writer::{DeltaWriter, RecordBatchWriter};
use deltalake_core::{DeltaTable, DeltaTableError};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;

use crate::columns::{self, PARTITIONS, Row, TEXTS};
use crate::files::File;
use crate::place::Place;
use crate::{Error, Result};

pub(crate) const RUNS: &str = "runs";
pub(crate) const STAGES: &str = "stages";
pub(crate) const EXECUTORS: &str = "executors";
pub(crate) const FINDINGS: &str = "findings";
pub(crate) const SKIPPED: &str = "skipped";

const FORMAT_KEY: &str = "sparkwhy.format";
const FORMAT: &str = "1";
const PROPERTIES: [(&str, &str); 4] = [
    (FORMAT_KEY, FORMAT),
    ("delta.checkpointInterval", "20"),
    ("delta.dataSkippingNumIndexedCols", "3"),
    // Old versions go only with a vacuum.
    ("delta.enableExpiredLogCleanup", "false"),
];
const FILES_AT_ONCE: usize = 4;
/// One run's text costs the reading of one page.
const TEXT_PAGE_BYTES: usize = 128 << 10;

pub(crate) struct Tables {
    pub runs: Table,
    pub stages: Table,
    pub executors: Table,
    pub findings: Table,
    pub skipped: Table,
}

#[derive(Clone)]
pub(crate) struct Table {
    pub name: &'static str,
    pub delta: DeltaTable,
}

impl Tables {
    /// `runs` first, since a run is deleted before its rows in the others.
    pub fn each(&mut self) -> [&mut Table; 5] {
        [
            &mut self.runs,
            &mut self.stages,
            &mut self.executors,
            &mut self.findings,
            &mut self.skipped,
        ]
    }

    pub async fn open(place: &Place) -> Result<Self> {
        // A store of a later format is refused before anything is added to it.
        let runs = Table::open(place, RUNS).await?;
        let open = |name| Table::open(place, name);
        let (stages, executors, findings, skipped) =
            tokio::try_join!(open(STAGES), open(EXECUTORS), open(FINDINGS), open(SKIPPED))?;
        Ok(Self { runs, stages, executors, findings, skipped })
    }
}

impl Table {
    async fn open(place: &Place, name: &'static str) -> Result<Self> {
        let mut delta = place.below(name).unloaded_table();
        if !delta.verify_deltatable_existence().await? {
            let create = delta
                .create()
                .with_table_name(name)
                .with_columns(columns::of_table(name))
                .with_partition_columns(PARTITIONS)
                .with_raise_if_key_not_exists(false)
                .with_configuration(PROPERTIES.map(|(key, value)| (key, Some(value))))
                .with_commit_properties(CommitProperties::default().with_max_retries(0));
            // Another writer may have come first.
            if let Err(error) = create.await
                && !delta.verify_deltatable_existence().await?
            {
                return Err(error.into());
            }
        }
        delta.load().await?;
        match delta.snapshot()?.metadata().configuration().get(FORMAT_KEY).map(String::as_str) {
            Some(FORMAT) => Ok(Self { name, delta }),
            Some(other) => Err(Error::Unusable(format!(
                "its table `{name}` has format {other}, and this sparkwhy reads only format {FORMAT}; upgrade sparkwhy"
            ))),
            None => Err(Error::Unusable(format!(
                "it has a table `{name}` that is not sparkwhy's; choose another folder"
            ))),
        }
    }

    pub fn version(&self) -> u64 {
        self.delta.version().unwrap_or(0)
    }

    /// Asks for the next commit by name, since listing a long log is slow.
    pub async fn follow(&mut self) -> Result<()> {
        if self.delta.log_store().read_commit_entry(self.version() + 1).await?.is_some() {
            self.delta.update_state().await?;
        }
        Ok(())
    }

    pub fn files(&self) -> Result<Vec<File>> {
        let files = self.delta.snapshot()?.log_data().into_iter();
        Ok(files
            .map(|file| File { path: file.object_store_path(), size: file.size() as u64 })
            .collect())
    }

    pub fn writer_properties(&self) -> WriterProperties {
        let common = WriterProperties::builder().set_compression(Compression::SNAPPY);
        if self.name != RUNS {
            return common.build();
        }
        let texts = TEXTS.into_iter().fold(common.set_write_batch_size(4), |properties, text| {
            properties
                .set_column_compression(text.into(), Compression::ZSTD(Default::default()))
                .set_column_dictionary_enabled(text.into(), false)
                .set_column_statistics_enabled(text.into(), EnabledStatistics::None)
                .set_column_data_page_size_limit(text.into(), TEXT_PAGE_BYTES)
        });
        texts.build()
    }

    /// Into files that count only once they are committed. `rows` are in order of time.
    pub async fn write(&self, rows: &[Row<impl Serialize, impl Serialize>]) -> Result<Vec<Add>> {
        let file = async |rows: &[Row<_, _>]| {
            let mut writer = RecordBatchWriter::for_table(&self.delta)?
                .with_writer_properties(self.writer_properties());
            writer
                .write(serde_arrow::to_record_batch(writer.arrow_schema().fields(), &rows)?)
                .await?;
            Ok::<_, Error>(writer.flush().await?)
        };
        // One writer would hold the buffers of every partition at once.
        let partitions = rows.chunk_by(|one, next| one.partition() == next.partition());
        stream::iter(partitions).map(file).buffer_unordered(FILES_AT_ONCE).try_concat().await
    }

    /// False if another writer has committed since this table was last read. It is then read again.
    pub async fn commit(&mut self, files: &[Add]) -> Result<bool> {
        let partition_by = Some(PARTITIONS.map(String::from).into());
        let append =
            DeltaOperation::Write { mode: SaveMode::Append, partition_by, predicate: None };
        let commit = CommitBuilder::from(CommitProperties::default().with_max_retries(0))
            .with_actions(files.iter().cloned().map(Action::Add).collect())
            .build(Some(self.delta.snapshot()?), self.delta.log_store(), append);
        match commit.await {
            Ok(done) => self.delta.state = Some(done.snapshot()),
            Err(DeltaTableError::Transaction {
                source: TransactionError::MaxCommitAttempts(_),
            }) => {
                self.delta.update_state().await?;
                return Ok(false);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }

    /// Whatever others have committed.
    pub async fn append(&mut self, rows: &[Row<impl Serialize, impl Serialize>]) -> Result<()> {
        if !rows.is_empty() {
            let files = self.write(rows).await?;
            while !self.commit(&files).await? {}
        }
        Ok(())
    }
}
