//! Opening and closing the file, and writing to it in transactions.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior, ffi};

use super::file_watch::{FileWatch, first_free_id_in_file, has_stale_log};
use super::lock::{self, Lock};
use super::open_error::{Cause, OpenError};
use super::{Result, files, migrations};
use crate::model::GameId;

/// A larger file is only probed at the start, so that starting takes no longer as it grows.
const MAX_FULLY_CHECKED_BYTES: u64 = 16 * 1024 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The one daemon. It makes the file if need be.
    Serve,
    /// A command that writes, whether or not a daemon runs. It makes the file if need be.
    Edit,
    /// A command that reads. An older format stays as it is, with its games and accounts readable.
    Read,
}

/// What a write survives once it has returned.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// A loss of power.
    Synced,
    /// The end of the process.
    Unsynced,
}

pub struct Database {
    pub(super) sql: Connection,
    /// As the user named it.
    name: PathBuf,
    /// With symbolic links followed, as SQLite does to find the log.
    path: PathBuf,
    watch: Option<FileWatch>,
    /// Whether the files were out of place at the watch's last look.
    has_moved: bool,
    /// Dropped after the connection.
    lock: Option<Lock>,
}

impl Database {
    /// A file that is refused is left as it was.
    pub fn open(name: &Path, access: Access) -> std::result::Result<Database, OpenError> {
        Database::try_open(name, access).map_err(|cause| OpenError { path: name.into(), cause })
    }

    fn try_open(name: &Path, access: Access) -> std::result::Result<Database, Cause> {
        let path = resolve(name, access)?;
        let take_lock = || Lock::take(&path)?.ok_or(Cause::InUse);
        let mut lock = if access == Access::Serve { Some(take_lock()?) } else { None };
        if has_stale_log(&path) {
            if access != Access::Serve {
                return Err(Cause::StaleLog);
            }
            files::set_log_aside(&path)?;
        }

        let version = inspect(&path)?;
        if let Some(lock) = &mut lock {
            lock.clear_note()?;
        }
        if access == Access::Read && version == 0 {
            return Err(Cause::Missing);
        }
        let must_migrate = access != Access::Read && version < migrations::LATEST;
        if must_migrate && lock.is_none() {
            lock = Some(take_lock()?);
        }
        if must_migrate && version == 1 && lock::is_held_by_format_1_daemon(&path)? {
            return Err(Cause::InUseByOlder);
        }

        // Even a reader opens it for writing if it may, so that closing leaves one whole file.
        let sql = Connection::open(&path)?;
        // A daemon answers in good time that it cannot write; a command can wait its turn.
        sql.busy_timeout(Duration::from_secs(if access == Access::Serve { 1 } else { 20 }))?;
        // On macOS, a plain fsync leaves the data in the drive's cache.
        sql.execute_batch("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")?;
        if access != Access::Read {
            sql.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216")?;
        }
        let mut database =
            Database { sql, name: name.into(), path, watch: None, has_moved: false, lock };
        if must_migrate {
            database.write(Durability::Synced, migrations::run)?;
        }
        Ok(database)
    }

    /// A second connection, which only reads. It must be closed before this one.
    pub(super) fn reader(&self) -> Result<Database> {
        let sql = Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let (name, path) = (self.name.clone(), self.path.clone());
        Ok(Database { sql, name, path, watch: None, has_moved: false, lock: None })
    }

    /// Describes an error in reading what has just been opened.
    pub(super) fn refuse(&self, cause: impl Into<Cause>) -> OpenError {
        OpenError { path: self.name.clone(), cause: cause.into() }
    }

    /// From now on, writes fail while the file is deleted or replaced. This start has claimed ids up
    /// to `free_id`.
    pub(super) fn start_watch(&mut self, free_id: GameId) -> std::io::Result<()> {
        if let Some(lock) = &mut self.lock {
            lock.clear_note()?;
        }
        self.checkpoint("TRUNCATE");
        // A reader may have kept the claim from passing from the log into the file.
        let in_file = first_free_id_in_file(&self.path).unwrap_or_default();
        if let Some(lock) = &mut self.lock {
            // Without the note, only a check after a crash is lost.
            let _ = lock.note(&(in_file..=free_id));
        }
        self.watch = Some(FileWatch::new(&self.path));
        Ok(())
    }

    /// Fails if the file has been deleted or replaced.
    pub(super) fn check_file(&mut self) -> Result<()> {
        if self.watch.as_ref().is_none_or(FileWatch::is_in_place) {
            self.has_moved = false;
            return Ok(());
        }
        // This makes a moved file whole. The log stays, in case only a copy of the file is left.
        if !std::mem::replace(&mut self.has_moved, true) {
            self.checkpoint("FULL");
        }
        let text = "the database, its -wal or its -shm file has been deleted, moved or replaced; \
                    put it back, or restart the daemon";
        let code = ffi::Error::new(ffi::SQLITE_READONLY_DBMOVED);
        Err(rusqlite::Error::SqliteFailure(code, Some(text.into())))
    }

    /// Does all of `work` or none.
    pub(super) fn write<T>(
        &mut self,
        durability: Durability,
        work: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        self.check_file()?;
        let level = if durability == Durability::Synced { "FULL" } else { "NORMAL" };
        self.sql.pragma_update(None, "synchronous", level)?;
        let transaction = self.sql.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }

    /// Writes a consistent copy to a file that does not exist yet.
    pub fn back_up(&self, destination: &Path) -> std::io::Result<()> {
        let destination = std::path::absolute(destination)?;
        // Made under another name, so that a copy that is cut short is never taken for a backup.
        let draft =
            tempfile::NamedTempFile::new_in(destination.parent().unwrap_or(Path::new("/")))?;
        self.sql
            .execute("VACUUM INTO ?", [draft.path().to_string_lossy()])
            .map_err(std::io::Error::other)?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(&destination)?;
        Ok(())
    }

    /// Copies what is in the log into the file, as far as readers allow. `TRUNCATE` then empties the log.
    fn checkpoint(&self, mode: &str) {
        let is_blocked = |row: &rusqlite::Row| row.get::<_, bool>(0);
        match self.sql.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], is_blocked) {
            Ok(false) => {}
            Ok(true) => tracing::warn!("a reader keeps the latest changes in the -wal file"),
            Err(error) => tracing::warn!(%error, "the latest changes stay in the -wal file"),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.check_file().is_err() {
            let _ = self.sql.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        } else if self.watch.is_some() {
            // Closing does this only if no other program has the file open.
            self.checkpoint("TRUNCATE");
            if let Some(lock) = &mut self.lock {
                let _ = lock.clear_note();
            }
        }
    }
}

/// The one absolute name of the file, which is never taken for a URI or for `:memory:`.
fn resolve(name: &Path, access: Access) -> std::result::Result<PathBuf, Cause> {
    if !name.try_exists()? {
        if access == Access::Read {
            return Err(Cause::Missing);
        }
        std::fs::File::options().append(true).create(true).open(name)?;
    }
    Ok(name.canonicalize()?)
}

/// The format of a file that may be used, which is 0 if it holds nothing yet.
fn inspect(path: &Path) -> std::result::Result<usize, Cause> {
    let size = path.metadata()?.len();
    if size == 0 {
        return Ok(0);
    }
    let sql = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let number = |query: &str| sql.query_row(query, [], |row| row.get::<_, i64>(0));
    let id = number("PRAGMA application_id")?;
    let version = number("PRAGMA user_version")? as usize;
    // SQLite takes a file of one byte for an empty database.
    if size > 1 && id == 0 && version == 0 && number("SELECT count(*) FROM sqlite_schema")? == 0 {
        return Ok(0);
    }
    if id != i64::from(migrations::APPLICATION_ID) {
        return Err(Cause::Foreign);
    }
    if version > migrations::LATEST {
        return Err(Cause::Newer(version));
    }

    let check = if size <= MAX_FULLY_CHECKED_BYTES {
        "PRAGMA quick_check(1)"
    } else {
        "PRAGMA quick_check(counters)"
    };
    let verdict: String = sql.query_row(check, [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(Cause::Damaged(verdict.replace('\n', " ")));
    }
    number("SELECT count(*) FROM (SELECT min(id) FROM games UNION ALL SELECT max(id) FROM games)")?;
    Ok(version)
}
