//! Finding a database, and telling whether it may be used before anything is written to it.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::open_error::Cause;
use super::{files, migrations};

/// A larger file is only probed at the start, so that starting takes no longer as it grows.
const MAX_FULLY_CHECKED_BYTES: u64 = 16 * 1024 * 1024;

/// The one absolute name of the file, which is never taken for a URI or for `:memory:`.
pub fn resolve(name: &Path, may_make: bool) -> Result<PathBuf, Cause> {
    if name.is_dir() {
        return Err(std::io::Error::other("it is a directory, not a file").into());
    }
    let exists = name.try_exists();
    if !may_make && matches!(exists, Ok(false)) {
        return Err(Cause::Missing);
    }
    files::check_directory_of(name)?;
    if !exists? {
        crate::sys::open_private(std::fs::File::options().append(true), name)?;
    }
    if crate::sys::is_read_denied(name) {
        return Err(Cause::Private);
    }
    Ok(dunce::canonicalize(name)?)
}

/// The format of a file that may be used, which is 0 if it holds nothing yet.
pub fn inspect(sql: &Connection, path: &Path) -> Result<usize, Cause> {
    let size = path.metadata()?.len();
    if size == 0 {
        return Ok(0);
    }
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
