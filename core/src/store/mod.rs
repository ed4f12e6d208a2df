//! SQLite, in whole operations. The daemon reaches it through a [`StoreHandle`] on a thread of its own;
//! the command line opens the [`Database`] beside it.

mod accounts;
pub mod api;
mod batch;
mod columns;
mod database;
pub mod export;
mod file_watch;
mod files;
mod games;
mod handle;
mod history;
mod ids;
mod inspection;
mod journal;
mod json;
mod ladders;
mod lock;
mod lookups;
mod migrations;
mod open_error;
mod operator;
mod pool;
mod quota;
mod ratings;
mod reader;
mod recovery;
mod run_inputs;
mod runs;
mod tournaments;
mod unreadable;
mod unsaved;
mod worker;

pub use accounts::IfRegistered;
pub use database::{Database, OpenMode};
pub use games::{GameFilter, StoredGame};
pub use handle::{StoreHandle, StoreSettings};
pub use history::Scope;
pub use open_error::OpenError;
pub use run_inputs::{EntryRecord, Fingerprint, RunFiles};
pub use runs::{GameDetails, NamedFailure, RunGame};
pub use tournaments::Visibility;
pub use unsaved::Unsaved;

type Result<T> = rusqlite::Result<T>;

fn failure(error: &rusqlite::Error) -> api::StoreError {
    match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::DiskFull) => api::StoreError::DiskFull,
        Some(rusqlite::ErrorCode::DatabaseBusy) => api::StoreError::Busy,
        _ => api::StoreError::Other,
    }
}

pub fn unix_millis() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

#[cfg(test)]
pub(crate) mod inline;
#[cfg(test)]
mod tests;
