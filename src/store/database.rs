//! Opening the file: telling whether it is ours and whole, keeping other daemons out, and migrating.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use super::Result;

/// "NGHT", in the file's header.
const APPLICATION_ID: i32 = 0x4e47_4854;

/// Each takes the format from the version of its index to the next. A released one never changes.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// A larger file is only probed at the start, so that starting takes no longer as it grows.
const MAX_FULLY_CHECKED_BYTES: u64 = 16 * 1024 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The one daemon. It makes the file if need be.
    Serve,
    /// A command that writes, whether or not a daemon runs. It makes the file if need be.
    Edit,
    Read,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct OpenError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("not a noughts database. Name another file with --db")]
    Foreign,
    #[error("written by a newer noughts (format {0}). Upgrade, or name another file with --db")]
    Newer(usize),
    #[error("in an older format. Start this version's daemon on it once, to upgrade it")]
    Older,
    #[error("damaged ({0}). Restore a backup, or move it aside to start afresh")]
    Damaged(String),
    #[error(
        "in use by another daemon. Stop that one, or name another file with --db, or use --db none"
    )]
    InUse,
    #[error("no database is there. Name one with --db")]
    Missing,
    #[error(
        "cannot be used ({0}). Check its folder, rights and free space, or name another file with --db"
    )]
    Unusable(String),
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Problem {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Problem::Foreign,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Problem::Damaged(error.to_string())
            }
            _ => Problem::Unusable(error.to_string()),
        }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Problem {
        Problem::Unusable(error.to_string())
    }
}

pub struct Database {
    pub(super) sql: Connection,
    path: PathBuf,
    /// Closed after the connection: closing any descriptor of the file drops SQLite's own locks.
    _lock: Option<File>,
}

impl Database {
    /// A file that is refused is left as it was.
    pub fn open(path: &Path, access: Access) -> std::result::Result<Database, OpenError> {
        Database::try_open(path, access).map_err(|problem| OpenError { path: path.into(), problem })
    }

    fn try_open(given: &Path, access: Access) -> std::result::Result<Database, Problem> {
        // An absolute path is never taken for a URI or for `:memory:`.
        let path = &std::path::absolute(given)?;
        let mut lock = if access == Access::Serve { Some(take_lock(path)?) } else { None };
        let size = path.metadata().map_or(0, |file| file.len());
        let version = if size == 0 { 0 } else { inspect(path, size)? };
        if access == Access::Read && version < MIGRATIONS.len() {
            return Err(if version == 0 { Problem::Missing } else { Problem::Older });
        }
        if version < MIGRATIONS.len() && lock.is_none() {
            lock = Some(take_lock(path)?);
        }
        let flags = if access == Access::Read {
            OpenFlags::SQLITE_OPEN_READ_ONLY
        } else {
            OpenFlags::default()
        };
        let mut database = Database {
            sql: Connection::open_with_flags(path, flags)?,
            path: given.into(),
            _lock: lock,
        };
        // A daemon answers in good time that it cannot write; a command can wait its turn.
        database.sql.busy_timeout(Duration::from_secs(if access == Access::Serve {
            1
        } else {
            20
        }))?;
        if access != Access::Read {
            database
                .sql
                .execute_batch("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216")?;
            database.migrate(version)?;
        }
        Ok(database)
    }

    /// Describes an error in reading what has just been opened.
    pub(super) fn blame(&self, error: rusqlite::Error) -> OpenError {
        OpenError { path: self.path.clone(), problem: error.into() }
    }

    fn migrate(&mut self, version: usize) -> Result<()> {
        MIGRATIONS.iter().zip(1..).skip(version).try_for_each(|(migration, next)| {
            self.write(true, |sql| {
                sql.execute_batch(migration)?;
                sql.pragma_update(None, "application_id", APPLICATION_ID)?;
                sql.pragma_update(None, "user_version", next)
            })
        })
    }

    /// Does all of `work` or none. If `is_durable`, it is on the disk when this returns; otherwise
    /// it survives the end of the process, though not a loss of power.
    pub(super) fn write<T>(
        &mut self,
        is_durable: bool,
        work: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        self.sql.pragma_update(None, "synchronous", if is_durable { "FULL" } else { "NORMAL" })?;
        let transaction = self.sql.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = work(&transaction)?;
        transaction.commit().map(|()| result)
    }

    /// Writes a consistent copy to a file that is new or empty.
    pub fn copy_to(&self, path: &Path) -> Result<()> {
        self.sql.execute("VACUUM INTO ?", [path.to_string_lossy()]).map(drop)
    }
}

fn take_lock(path: &Path) -> std::result::Result<File, Problem> {
    // Only on Linux are these locks apart from the kind that SQLite takes on the same file.
    let path = if cfg!(target_os = "linux") { path.into() } else { path.with_extension("lock") };
    let file = File::options().append(true).create(true).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Problem::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// The format of a file that may be used, which is 0 if it holds nothing yet.
fn inspect(path: &Path, size: u64) -> std::result::Result<usize, Problem> {
    let sql = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let number = |query: &str| sql.query_row(query, [], |row| row.get::<_, i64>(0));
    let (id, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")? as usize);
    // SQLite takes a file of one byte for an empty database.
    if size > 1 && (id, version, number("SELECT count(*) FROM sqlite_schema")?) == (0, 0, 0) {
        return Ok(0);
    } else if id != i64::from(APPLICATION_ID) {
        return Err(Problem::Foreign);
    } else if version > MIGRATIONS.len() {
        return Err(Problem::Newer(version));
    }
    let check = if size <= MAX_FULLY_CHECKED_BYTES {
        "PRAGMA quick_check(1)"
    } else {
        "PRAGMA quick_check(counters)"
    };
    match sql.query_row(check, [], |row| row.get::<_, String>(0))? {
        verdict if verdict == "ok" => {}
        verdict => return Err(Problem::Damaged(verdict.replace('\n', " "))),
    }
    number("SELECT count(*) FROM (SELECT min(id) FROM games UNION ALL SELECT max(id) FROM games)")?;
    Ok(version)
}
