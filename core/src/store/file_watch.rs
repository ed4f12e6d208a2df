//! Notices that the database has been deleted or replaced, under the daemon or since its crash.
//!
//! SQLite would go on writing to files that no later start can find, and would apply a log to
//! whatever file has the database's name.

use std::fs::File;
use std::path::Path;

use super::files;
use super::ids::first_free_id;
use super::lock;
use crate::model::GameId;
use crate::sys::FileId;

/// Which files have the names of a database and of the two beside it. The daemon never looks inside
/// them: between two checkpoints, the main file alone need not be a valid database.
pub type FileIds = [Option<FileId>; 3];

pub fn ids_at(database: &Path) -> FileIds {
    ["", "-wal", "-shm"].map(|suffix| FileId::at(&files::sibling(database, suffix)))
}

/// Whether the log beside a database was left by another, as when a copy is restored after a crash.
///
/// This closes a descriptor of the file, which drops any lock that SQLite has on it in this process.
pub fn has_stale_log(database: &Path) -> bool {
    if !files::has_log(database) {
        return false;
    }
    if File::open(database).is_ok_and(|file| !files::expects_log(file)) {
        return true;
    }
    match (lock::noted_free_ids(database), first_free_id_in_file(database)) {
        (Some(noted), Ok(in_file)) => !noted.contains(&in_file),
        _ => false,
    }
}

/// Reads the main file without its log. Each start raises this id, so an older copy has a lower one.
pub fn first_free_id_in_file(path: &Path) -> rusqlite::Result<GameId> {
    first_free_id(&files::open_immutable(path)?)
}
