//! Opening and closing the file, and writing to it in transactions.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior, ffi};

use super::file_watch::{FileIds, first_free_id_in_file, has_stale_log, ids_at};
use super::inspection::{inspect, resolve};
use super::lock::Lock;
use super::open_error::{Cause, OpenError};
use super::{Result, files, migrations};
use crate::model::GameId;

/// The log is emptied at 4 MiB, unless readers overlap without a gap. Past this, it waits for them.
const MAX_LOG_BYTES: u64 = 32 * 1024 * 1024;
/// How long the daemon waits for readers before it empties the log. The page's queries take far less.
const READERS_WAIT: Duration = Duration::from_millis(100);
/// How long to wait for the write lock. A daemon must report a failure soon, but a command can wait.
const DAEMON_WAIT: Duration = Duration::from_secs(1);
const COMMAND_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
pub enum OpenMode {
    /// The one daemon. It makes the file if need be.
    Serve,
    /// A command that writes, whether or not a daemon runs. It makes the file if need be.
    Edit,
    /// A command that reads. An older format stays as it is, and only its games and accounts can be
    /// read without [`Database::upgraded`].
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
    /// The files that the daemon has open, once it watches them.
    watch: Option<FileIds>,
    /// Whether the files were out of place at the watch's last look.
    has_moved: bool,
    /// The file's modification time when it was opened, if it is being read without a lock.
    unlocked_since: Option<SystemTime>,
    /// Dropped after the connection.
    lock: Option<Lock>,
}

impl Database {
    /// A file that is refused is left as it was.
    pub fn open(name: &Path, access: OpenMode) -> std::result::Result<Database, OpenError> {
        Database::try_open(name, access).map_err(|cause| OpenError::new(name.into(), cause))
    }

    fn try_open(name: &Path, access: OpenMode) -> std::result::Result<Database, Cause> {
        let path = resolve(name, access != OpenMode::Read)?;
        let mut lock = match access {
            OpenMode::Serve => Some(Lock::take(&path)?.ok_or(Cause::InUse)?),
            OpenMode::Edit | OpenMode::Read => None,
        };
        if has_stale_log(&path) {
            if access != OpenMode::Serve {
                return Err(Cause::StaleLog);
            }
            files::set_log_aside(&path)?;
        }

        // To read a file, SQLite makes others beside it, unless it is told that no writer will come.
        let is_closed = access == OpenMode::Read && !files::has_log(&path);
        if is_closed && !files::is_writable(&path) {
            return Database::open_unlocked(name, &path);
        }
        let inspected =
            open_read_only(&path).map_err(Cause::from).and_then(|sql| inspect(&sql, &path));
        let version = match inspected {
            // SQLite could not create its files beside the database, as happens on a full disk.
            Err(Cause::Unusable(_)) if is_closed => return Database::open_unlocked(name, &path),
            inspected => inspected?,
        };
        if let Some(lock) = &mut lock {
            lock.clear_note()?;
        }
        if access == OpenMode::Read && version == 0 {
            return Err(Cause::Missing);
        }
        let must_migrate = access != OpenMode::Read && version < migrations::LATEST;
        if must_migrate && lock.is_none() {
            let is_older = version > 0;
            let cause = if is_older { Cause::InUseByOlder } else { Cause::InUse };
            lock = Some(Lock::take(&path)?.ok_or(cause)?);
        }

        // Even a reader opens it for writing if it may, so that closing leaves one whole file.
        let sql = Connection::open(&path)?;
        sql.busy_timeout(if access == OpenMode::Serve { DAEMON_WAIT } else { COMMAND_WAIT })?;
        // On macOS, a plain fsync leaves the data in the drive's cache.
        sql.execute_batch("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")?;
        if access != OpenMode::Read {
            sql.execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216")?;
            // The first read makes the files beside the database.
            migrations::version_of(&sql)?;
            files::share_permissions(&path);
        }
        let mut database = Database::of(sql, name, &path);
        database.lock = lock;
        if must_migrate {
            database.write(Durability::Synced, migrations::run)?;
        }
        Ok(database)
    }

    fn open_unlocked(name: &Path, path: &Path) -> std::result::Result<Database, Cause> {
        let modified = path.metadata()?.modified()?;
        let mut database = Database::of(files::open_immutable(path)?, name, path);
        database.unlocked_since = Some(modified);
        if inspect(&database.sql, path)? == 0 { Err(Cause::Missing) } else { Ok(database) }
    }

    fn of(sql: Connection, name: &Path, path: &Path) -> Database {
        let (name, path) = (name.into(), path.into());
        Database {
            sql,
            name,
            path,
            watch: None,
            has_moved: false,
            unlocked_since: None,
            lock: None,
        }
    }

    /// This database in the latest format. An older format is migrated in a copy in memory, so that
    /// a command that only reads never changes the file.
    pub fn upgraded(self) -> std::result::Result<Database, OpenError> {
        let copy_if_older = || -> Result<Option<Connection>> {
            if migrations::version_of(&self.sql)? == migrations::LATEST as i64 {
                return Ok(None);
            }
            let name = "file:upgraded?mode=memory&cache=shared";
            let mut copy = Connection::open(name)?;
            self.sql.execute("VACUUM INTO ?", [name])?;
            let transaction = copy.transaction()?;
            migrations::run(&transaction)?;
            transaction.commit()?;
            Ok(Some(copy))
        };
        match copy_if_older().map_err(|error| self.refuse(error))? {
            Some(copy) => Ok(Database::of(copy, &self.name, &self.path)),
            None => Ok(self),
        }
    }

    /// A second connection, which only reads. It must be closed before this one.
    pub(super) fn reader(&self) -> Result<Database> {
        Ok(Database::of(open_read_only(&self.path)?, &self.name, &self.path))
    }

    /// Its absolute name, with symbolic links followed.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if what has been read may be wrong, as when a daemon has started on a file that this
    /// user has no right to lock.
    pub fn ensure_undisturbed(&self) -> std::result::Result<(), OpenError> {
        let modified = || self.path.metadata().and_then(|file| file.modified()).ok();
        match self.unlocked_since {
            Some(since) if modified() != Some(since) => Err(self.refuse(Cause::Disturbed)),
            _ => Ok(()),
        }
    }

    /// Describes an error in using it, with its name and what to do.
    pub fn refuse(&self, cause: impl Into<Cause>) -> OpenError {
        OpenError::new(self.name.clone(), cause.into())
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
        self.watch = Some(ids_at(&self.path));
        Ok(())
    }

    /// Fails if the file has been deleted or replaced.
    pub(super) fn check_file(&mut self) -> Result<()> {
        if self.watch.as_ref().is_none_or(|ids| *ids == ids_at(&self.path)) {
            self.has_moved = false;
            return Ok(());
        }
        // This makes a moved file whole. The log stays, in case only a copy of the file is left.
        if !std::mem::replace(&mut self.has_moved, true) {
            self.checkpoint("FULL");
        }
        let text = "the database, its -wal file or its -shm file has been deleted, moved or replaced; \
                    put the file back, or restart the daemon";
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
        files::check_directory_of(destination)?;
        let destination = std::path::absolute(destination)?;
        // Made under another name, so that a copy that is cut short is never taken for a backup.
        let draft = tempfile::Builder::new()
            .make_in(destination.parent().unwrap_or(Path::new("/")), crate::sys::create_private)?;
        self.sql
            .execute("VACUUM INTO ?", [draft.path().to_string_lossy()])
            .map_err(std::io::Error::other)?;
        self.ensure_undisturbed().map_err(std::io::Error::other)?;
        draft.as_file().sync_all()?;
        // It is closed first, since Windows may refuse to rename an open file.
        draft.into_temp_path().persist_noclobber(&destination)?;
        Ok(())
    }

    /// Lets the next write start the log over, which needs no more room on the disk.
    pub(super) fn reuse_log(&self) {
        if !self.has_moved {
            let _ = self.try_checkpoint("PASSIVE");
        }
    }

    /// Empties a log that readers have made grow, if they let go soon.
    pub(super) fn trim_log(&self) {
        if files::log_of(&self.path).metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            let _ = self.sql.busy_timeout(READERS_WAIT);
            let _ = self.try_checkpoint("TRUNCATE");
            let _ = self.sql.busy_timeout(DAEMON_WAIT);
        }
    }

    /// Copies what is in the log into the file, as far as readers allow. `TRUNCATE` then empties the log.
    fn checkpoint(&self, mode: &str) {
        match self.try_checkpoint(mode) {
            Ok(false) => {}
            Ok(true) => tracing::warn!(target: "noughts::store",
                "another program is using the database, so the latest changes stay in the -wal file; keep that file beside the database"
            ),
            Err(error) => {
                tracing::warn!(target: "noughts::store", %error, "the latest changes stay in the -wal file; keep that file beside the database")
            }
        }
    }

    /// Tells whether a reader or a writer kept it from finishing.
    fn try_checkpoint(&self, mode: &str) -> Result<bool> {
        self.sql.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(0))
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

fn open_read_only(path: &Path) -> Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
}
