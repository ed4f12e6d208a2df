//! A file's identity and permissions, and the room on its disk.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};
use tempfile::TempDir;

const OWNER_ONLY: u32 = 0o700;

/// Tells a file from another file that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    fn of(file: &Metadata) -> FileId {
        FileId { device: file.dev(), inode: file.ino() }
    }

    /// The identity of the file at `path`, if a file is there.
    pub fn at(path: &Path) -> Option<FileId> {
        path.metadata().ok().as_ref().map(FileId::of)
    }

    /// Whether an open file still has this name.
    pub fn is_at(file: &File, path: &Path) -> bool {
        file.metadata().is_ok_and(|file| FileId::at(path) == Some(FileId::of(&file)))
    }
}

/// Locks a file until it is closed. Others can still read it.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// Puts the names of a directory's new files on the disk.
pub fn sync_directory(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Opens a file with these options. If the file is missing, it is made so that only its owner can open it.
pub fn open_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    options.create(true).mode(0o600).open(path)
}

/// Makes a new file that only its owner can open. It fails if the name is taken.
pub fn create_private(path: &Path) -> io::Result<File> {
    open_private(File::options().write(true).create_new(true), path)
}

/// Does nothing, because SQLite gives the files beside a database that database's permissions.
pub fn share_permissions(_database: &Path, _beside: &Path) -> io::Result<()> {
    Ok(())
}

/// Makes a directory that only its owner can look into, unless the directory exists.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)
}

/// A temporary directory that only its owner can look into.
pub fn private_temp_dir() -> io::Result<TempDir> {
    tempfile::Builder::new().permissions(Permissions::from_mode(OWNER_ONLY)).tempdir()
}

/// Takes away other users' rights to a file or a directory.
pub fn make_private(path: &Path) -> io::Result<()> {
    let mode = path.metadata()?.permissions().mode();
    fs::set_permissions(path, Permissions::from_mode(mode & OWNER_ONLY))
}

/// Gives a directory's owner every right to it.
pub fn unlock_dir(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))
}

/// Lets a file be run as a program.
pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Whether a file's permissions keep this user from reading it.
pub fn is_read_denied(path: &Path) -> bool {
    access(path, Access::READ_OK) == Err(rustix::io::Errno::ACCESS)
}

/// Whether this user may write a file or a directory.
pub fn is_writable(path: &Path) -> bool {
    access(path, Access::WRITE_OK).is_ok()
}

/// The file that would be started for `path`, which here is that very file.
pub fn find_executable(path: &Path) -> Option<PathBuf> {
    path.is_file().then(|| path.into())
}

/// Fails as starting the program at `path` would, unless this user may run it.
pub fn check_executable(path: &Path) -> io::Result<()> {
    access(path, Access::EXEC_OK)?;
    if path.is_file() { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// How much this user can still write on the disk that holds `path`.
pub fn free_bytes(path: &Path) -> u64 {
    rustix::fs::statvfs(path).map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}
