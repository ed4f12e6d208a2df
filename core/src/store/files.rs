//! A database on disk: its file, and the write-ahead log beside it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

use crate::sys;

/// Whether this user may write a database, and make the files beside it.
pub fn is_writable(database: &Path) -> bool {
    sys::is_writable(database) && database.parent().is_some_and(sys::is_writable)
}

/// Fails, in plainer words than the operating system's, if the directory of `file` is not there.
pub fn check_directory_of(file: &Path) -> io::Result<()> {
    let Some(directory) = file.parent().filter(|path| !path.as_os_str().is_empty()) else {
        return Ok(());
    };
    let problem = match directory.metadata() {
        Ok(found) if !found.is_dir() => format!("{} is not a directory", directory.display()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            format!("the directory {} does not exist", directory.display())
        }
        _ => return Ok(()),
    };
    Err(io::Error::other(problem))
}

/// `path` with `suffix` added to its name.
pub fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn log_of(database: &Path) -> PathBuf {
    sibling(database, "-wal")
}

/// Keeps the files beside a database as private as the database is.
pub fn share_permissions(database: &Path) {
    for suffix in ["-wal", "-shm"] {
        // This fails for a file of another user's daemon, which has set the permissions itself.
        let _ = sys::share_permissions(database, &sibling(database, suffix));
    }
}

/// Whether there is a log that may hold changes.
pub fn has_log(database: &Path) -> bool {
    log_of(database).metadata().is_ok_and(|log| log.len() > 0)
}

/// Opens the main file alone. SQLite takes no lock, ignores any log and makes no file beside it.
pub fn open_immutable(database: &Path) -> rusqlite::Result<Connection> {
    let escaped: String =
        database.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

/// Whether a database's header says that it is used with a log. A daemon's is; a backup's is not.
pub fn expects_log(mut database: File) -> bool {
    const WRITE_VERSION_OFFSET: usize = 18;
    const WAL_VERSION: u8 = 2;
    let mut header = [0; WRITE_VERSION_OFFSET + 1];
    database.read_exact(&mut header).is_ok() && header[WRITE_VERSION_OFFSET] == WAL_VERSION
}

/// Gives a log that belongs to another database a name under which SQLite leaves it alone.
pub fn set_log_aside(database: &Path) -> io::Result<()> {
    let aside = sibling(database, "-wal.stale");
    fs::rename(log_of(database), &aside)?;
    let _ = fs::remove_file(sibling(database, "-shm"));
    tracing::warn!(target: "noughts::store", log = ?aside, "the -wal file belongs to another database, so it was renamed and not used");
    Ok(())
}
