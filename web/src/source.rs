//! Where the site finds what it shows: in the hub, and in a database if there is one.

use std::path::PathBuf;

use crate::server::Handle;
use crate::store::{Database, OpenMode};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("This game is still running. It can be reviewed after it ends.")]
    Running,
    #[error("Too many games are waiting for a review. Try again in a minute.")]
    TooBusy,
    #[error("The server cannot read its database. Try again later.")]
    Store,
    #[error("Too many requests from your address are waiting. Try again in a second.")]
    TooManyRequests,
    #[error("The server had an internal error. Try again.")]
    Failed,
}

impl From<rusqlite::Error> for ApiError {
    fn from(_: rusqlite::Error) -> ApiError {
        ApiError::Store
    }
}

pub struct Source {
    pub server: Handle,
    /// The database of a run, whose server has no store of its own.
    pub archive: Option<PathBuf>,
}

impl Source {
    /// Whether the site belongs to a run of programs, and so ends with it.
    pub fn is_run(&self) -> bool {
        self.archive.is_some()
    }

    /// Reads the database that holds the finished games. With none, there is nothing to find.
    pub fn read_games<T: Default>(
        &self,
        query: impl FnOnce(&Database) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        let Some(path) = &self.archive else { return self.server.read_store(query) };
        // The run may not have made it yet, and must be the last to close it.
        match Database::open(path, OpenMode::Read) {
            Ok(database) => query(&database),
            Err(_) => Ok(T::default()),
        }
    }
}
