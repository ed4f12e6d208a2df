//! Notices that the database has been deleted or replaced, under the daemon or since its crash.
//!
//! SQLite would go on writing to files that no later start can find, and would apply a log to
//! whatever file has the database's name.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::{Connection, OpenFlags};

use super::files::{self, FileId};
use super::ids::first_free_id;
use super::lock;
use crate::model::GameId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileChange {
    /// What the daemon has open is still whole.
    #[error("the database, its -wal or its -shm file has been deleted, moved or replaced")]
    Moved,
    #[error("the database has been overwritten")]
    Overwritten,
}

pub struct FileWatch {
    path: PathBuf,
    /// Stays open, since closing any descriptor of the file would drop SQLite's locks on it.
    file: File,
    ids: [Option<FileId>; 3],
    /// When the file had last been written at the last look inside it.
    modified: Option<SystemTime>,
    /// The first free game id that the file may hold. Each start raises it, so a copy from an
    /// earlier run has a lower one.
    pub free_ids: RangeInclusive<GameId>,
}

impl FileWatch {
    /// Watches a database whose log is open, and in which this run has claimed ids up to `free_id`.
    pub fn new(path: &Path, free_id: GameId) -> io::Result<FileWatch> {
        // A reader may have kept the claim from passing from the log into the file.
        let in_file = first_free_id_in_file(path).unwrap_or_default();
        Ok(FileWatch {
            path: path.into(),
            file: File::open(path)?,
            ids: ids_at(path),
            modified: path.metadata()?.modified().ok(),
            free_ids: in_file..=free_id,
        })
    }

    pub fn check(&mut self) -> Result<(), FileChange> {
        let ids = ids_at(&self.path);
        // Only a checkpoint writes the file itself, so this seldom looks inside.
        let modified = self.file.metadata().and_then(|file| file.modified()).ok();
        if ids[0] == self.ids[0] && modified != self.modified {
            let is_ours = files::expects_log(&self.file)
                && first_free_id_in_file(&self.path).is_ok_and(|id| self.free_ids.contains(&id));
            if !is_ours {
                return Err(FileChange::Overwritten);
            }
            self.modified = modified;
        }
        if ids == self.ids { Ok(()) } else { Err(FileChange::Moved) }
    }
}

/// Whether the log beside a database was left by another, as when a copy is restored after a crash.
///
/// This closes a descriptor of the file, which drops any lock that SQLite has on it in this process.
pub fn has_stale_log(database: &Path) -> bool {
    if !files::log_of(database).metadata().is_ok_and(|log| log.len() > 0) {
        return false;
    }
    if !File::open(database).is_ok_and(|file| files::expects_log(&file)) {
        return true;
    }
    match (lock::noted_free_ids(database), first_free_id_in_file(database)) {
        (Some(noted), Ok(in_file)) => !noted.contains(&in_file),
        _ => false,
    }
}

fn ids_at(database: &Path) -> [Option<FileId>; 3] {
    ["", "-wal", "-shm"].map(|suffix| FileId::at(&files::sibling(database, suffix)))
}

/// Reads the file alone: an immutable database has no log.
fn first_free_id_in_file(path: &Path) -> rusqlite::Result<GameId> {
    let escaped: String =
        path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    first_free_id(&Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
}
