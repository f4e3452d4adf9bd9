//! The history of runs, in Delta Lake tables. docs/history.md gives the format.
//!
//! Every call blocks, so none may be made from an async task.

mod columns;
mod files;
mod foreign;
mod index;
mod place;
mod table;
mod upkeep;
mod writer;

use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

pub use columns::described;
pub use foreign::ForeignTable;
pub use index::{Index, Position};
use place::Place;
use sparkwhy_report::RunSummary;
use table::Tables;
pub use upkeep::Upkeep;
pub use writer::Lot;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unusable(String),
    #[error(transparent)]
    Delta(#[from] deltalake_core::DeltaTableError),
    #[error(transparent)]
    Objects(#[from] deltalake_core::ObjectStoreError),
    #[error(transparent)]
    Parquet(#[from] deltalake_core::parquet::errors::ParquetError),
    #[error(transparent)]
    Rows(#[from] serde_arrow::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// The columns of [`sparkwhy_report::RunTexts`].
#[derive(Clone, Copy)]
pub enum Text {
    Report,
    Detail,
    Profile,
    Hosts,
}

pub struct Store {
    place: Place,
    upkeep: Upkeep,
    /// Whoever holds them may also change the index.
    tables: Mutex<Tables>,
    index: RwLock<Index>,
}

impl Store {
    /// Creates the tables that are not there. `location` is a folder or a URL.
    pub fn open(location: &str, upkeep: Upkeep) -> Result<Self> {
        let place = Place::created(location)?;
        let tables = Mutex::new(place::wait(Tables::open(&place))?);
        let index = RwLock::new(place::wait(index::saved::load(&place)));
        let store = Self { place, upkeep, tables, index };
        store.refresh()?;
        Ok(store)
    }

    /// To be held briefly, and not across another call.
    pub fn index(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Learns what other writers have committed.
    pub fn refresh(&self) -> Result<()> {
        place::wait(index::follow::catch_up(&self.index, &mut self.tables()))
    }

    /// `None` if the run has no such text, or is no longer stored.
    pub fn text(&self, run: &RunSummary, text: Text) -> Result<Option<String>> {
        let Some((file, row)) = self.index().place_of(run) else { return Ok(None) };
        let runs = self.place.below(table::RUNS);
        place::wait(files::cell(runs.objects(), &file, columns::TEXTS[text as usize], row))
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
