//! The file that keeps a second daemon off a database.
//!
//! It is a file of its own because on NFS and macOS `flock` and SQLite's locks are one kind.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::files::sibling;
use super::open_error::Cause;
use crate::model::GameId;
use crate::sys::{self, FileId};

/// Held until it is dropped, which removes its file unless that holds a note.
pub struct Lock {
    path: PathBuf,
    file: File,
}

impl Lock {
    /// Locks `database`, unless another process has.
    pub fn take(database: &Path) -> Result<Option<Lock>, Cause> {
        let path = sibling(database, ".lock");
        loop {
            // On Windows, a file that is opened to append can be neither locked nor emptied.
            let file = match sys::open_private(File::options().write(true), &path) {
                Err(error) if path.exists() => return Err(Cause::LockFile(path, error)),
                file => file?,
            };
            match sys::try_lock(&file) {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
            // The last holder may have removed the file between our opening and locking it.
            let lock = Lock { path: path.clone(), file };
            if lock.is_in_place() {
                return Ok(Some(lock));
            }
        }
    }

    /// Notes which file the log belongs to, by its first free id, for the start after a crash.
    pub fn note(&mut self, free_ids: &RangeInclusive<GameId>) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(format!("{} {}\n", free_ids.start(), free_ids.end()).as_bytes())
    }

    pub fn clear_note(&mut self) -> io::Result<()> {
        if self.has_note() {
            self.file.set_len(0)?;
            self.file.sync_all()?;
        }
        Ok(())
    }

    fn has_note(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.len() > 0)
    }

    fn is_in_place(&self) -> bool {
        FileId::is_at(&self.file, &self.path)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() && !self.has_note() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// What the daemon that runs on `database`, or the last if it did not close it, has noted.
pub fn noted_free_ids(database: &Path) -> Option<RangeInclusive<GameId>> {
    let note = fs::read_to_string(sibling(database, ".lock")).ok()?;
    let (first, last) = note.strip_suffix('\n')?.split_once(' ')?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}
