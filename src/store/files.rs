//! A database on disk: its file, and the write-ahead log beside it.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(file: &Metadata) -> FileId {
        FileId { device: file.dev(), inode: file.ino() }
    }

    pub fn at(path: &Path) -> Option<FileId> {
        path.metadata().ok().as_ref().map(FileId::of)
    }

    /// Whether an open file still has this name.
    pub fn is_at(file: &File, path: &Path) -> bool {
        file.metadata().is_ok_and(|file| FileId::at(path) == Some(FileId::of(&file)))
    }
}

/// Options under which a new file is its owner's alone. SQLite gives its own the database's mode.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Whether this user may write a database, and make the files beside it.
pub fn is_writable(database: &Path) -> bool {
    let may_write = |path: &Path| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
    may_write(database) && database.parent().is_some_and(may_write)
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

/// Whether there is a log that may hold changes.
pub fn has_log(database: &Path) -> bool {
    log_of(database).metadata().is_ok_and(|log| log.len() > 0)
}

/// Opens the main file alone. SQLite takes no lock, ignores any log and makes no file beside it.
pub fn open_immutable(database: &Path) -> rusqlite::Result<Connection> {
    let escaped: String =
        database.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

/// Whether a database's header says that it is used with a log. A daemon's is; a backup's is not.
pub fn expects_log(database: &File) -> bool {
    const WRITE_VERSION_OFFSET: u64 = 18;
    const WAL_VERSION: u8 = 2;
    let mut version = [0];
    database.read_exact_at(&mut version, WRITE_VERSION_OFFSET).is_ok() && version == [WAL_VERSION]
}

/// Gives a log that belongs to another database a name under which SQLite leaves it alone.
pub fn set_log_aside(database: &Path) -> io::Result<()> {
    let aside = sibling(database, "-wal.stale");
    fs::rename(log_of(database), &aside)?;
    let _ = fs::remove_file(sibling(database, "-shm"));
    tracing::warn!(log = ?aside, "a log that belongs to another database is set aside");
    Ok(())
}
