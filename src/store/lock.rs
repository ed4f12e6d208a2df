//! The file that keeps a second daemon off a database.
//!
//! It is a file of its own because on NFS and macOS `flock` and SQLite's locks are one kind.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::files::{FileId, sibling};

/// Held until it is dropped, which removes its file.
pub struct Lock {
    path: PathBuf,
    file: File,
}

impl Lock {
    /// Locks `database`, unless another process has.
    pub fn take(database: &Path) -> io::Result<Option<Lock>> {
        let path = sibling(database, ".lock");
        loop {
            let file = File::options().append(true).create(true).open(&path)?;
            if !try_lock(&file)? {
                return Ok(None);
            }
            // The last holder may have removed the file between our opening and locking it.
            let lock = Lock { path: path.clone(), file };
            if lock.is_in_place() {
                return Ok(Some(lock));
            }
        }
    }

    fn is_in_place(&self) -> bool {
        let held = self.file.metadata().map(|file| FileId::of(&file));
        held.is_ok_and(|held| FileId::at(&self.path) == Some(held))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Whether a daemon of format 1, which locks the database itself, is running on it.
pub fn is_held_by_format_1_daemon(database: &Path) -> io::Result<bool> {
    Ok(!try_lock(&File::options().append(true).open(database)?)?)
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
