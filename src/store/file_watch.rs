//! Notices that the database has been deleted or replaced under the daemon.
//!
//! SQLite would go on writing to files that no later start can find.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::{Connection, OpenFlags};

use super::files::{self, FileId};
use super::ids::first_free_id;
use crate::model::GameId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileChange {
    /// What the daemon has open is still whole.
    #[error("the database or its log has been deleted, moved or replaced")]
    Moved,
    #[error("the database has been overwritten")]
    Overwritten,
    #[error("the database has been changed by another program, and cannot be read")]
    Unreadable,
}

pub struct FileWatch {
    path: PathBuf,
    /// Stays open, since closing any descriptor of the file would drop SQLite's locks on it.
    file: File,
    ids: [Option<FileId>; 2],
    /// When the file had last been written at the last look inside it.
    modified: Option<SystemTime>,
    /// Each start claims new game ids, so a copy from an earlier run has a lower first free one.
    free_ids: RangeInclusive<GameId>,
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
        if ids[0] == self.ids[0] {
            self.check_contents()?;
        }
        if ids == self.ids { Ok(()) } else { Err(FileChange::Moved) }
    }

    fn check_contents(&mut self) -> Result<(), FileChange> {
        // Only a checkpoint writes the file itself, so this seldom goes further.
        let modified = self.file.metadata().and_then(|file| file.modified()).ok();
        if modified == self.modified {
            return Ok(());
        }
        if !files::expects_log(&self.file) {
            return Err(FileChange::Overwritten);
        }
        let free_id = first_free_id_in_file(&self.path).map_err(|_| FileChange::Unreadable)?;
        if !self.free_ids.contains(&free_id) {
            return Err(FileChange::Overwritten);
        }
        self.modified = modified;
        Ok(())
    }
}

fn ids_at(database: &Path) -> [Option<FileId>; 2] {
    [FileId::at(database), FileId::at(&files::log_of(database))]
}

/// Reads the file alone: an immutable database has no log.
fn first_free_id_in_file(path: &Path) -> rusqlite::Result<GameId> {
    let escaped: String =
        path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    first_free_id(&Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?)
}
