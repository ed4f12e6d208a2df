//! A file's identity and lock, what this user may do with it, and the room on its disk.

use std::fs::{File, TryLockError};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_DATA, FILE_WRITE_DATA,
    GetDiskFreeSpaceExW, GetFileInformationByHandle, LockFile,
};

use super::{checked, wide};

/// The endings of the files that can be started, in the order in which they are tried.
const EXECUTABLE: [&str; 4] = ["exe", "com", "bat", "cmd"];

/// Tells a file from another file that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId([u32; 3]);

impl FileId {
    fn of(file: &File) -> Option<FileId> {
        let mut found = BY_HANDLE_FILE_INFORMATION::default();
        // SAFETY: the handle is open, and the call only fills in `found`.
        checked(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut found) }).ok()?;
        Some(FileId([found.dwVolumeSerialNumber, found.nFileIndexHigh, found.nFileIndexLow]))
    }

    /// The identity of the file at `path`, if a file is there.
    pub fn at(path: &Path) -> Option<FileId> {
        FileId::of(&open_for(0, path).ok()?)
    }

    /// Whether an open file still has this name.
    pub fn is_at(file: &File, path: &Path) -> bool {
        FileId::of(file).is_some_and(|id| FileId::at(path) == Some(id))
    }
}

/// Opens a file or a directory with just these rights.
fn open_for(rights: u32, path: &Path) -> io::Result<File> {
    File::options().access_mode(rights).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// Locks a file until it is closed. Others can still read it.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    // A lock keeps readers off the bytes that it covers, so it covers one byte far past the end.
    // SAFETY: the handle is open.
    match checked(unsafe { LockFile(file.as_raw_handle(), 0, 1 << 30, 1, 0) }) {
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => {
            Err(TryLockError::WouldBlock)
        }
        outcome => outcome.map_err(TryLockError::Error),
    }
}

/// Does nothing. Here, syncing a new file also puts its name on the disk.
pub fn sync_directory(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Does nothing.
pub fn unlock_dir(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Does nothing, since a file's name decides whether it can be run.
pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether a file's permissions keep this user from reading it.
pub fn is_read_denied(path: &Path) -> bool {
    open_for(FILE_READ_DATA, path)
        .is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

/// Whether this user may write a file or a directory.
pub fn is_writable(path: &Path) -> bool {
    open_for(FILE_WRITE_DATA, path).is_ok()
}

/// The program that `path` names, perhaps without its ending, as `bot` names `bot.exe`.
pub fn find_executable(path: &Path) -> Option<PathBuf> {
    let extension = path.extension().unwrap_or_default();
    let is_complete = EXECUTABLE.iter().any(|known| extension.eq_ignore_ascii_case(known));
    let completed = EXECUTABLE.iter().map(|extension| path.with_added_extension(extension));
    is_complete.then(|| path.into()).into_iter().chain(completed).find(|path| path.is_file())
}

/// Fails unless `path` names a program.
pub fn check_executable(path: &Path) -> io::Result<()> {
    find_executable(path).map(drop).ok_or(io::ErrorKind::NotFound.into())
}

/// How much this user can still write on the disk that holds `path`.
pub fn free_bytes(path: &Path) -> u64 {
    let path = wide(path);
    let mut free = 0;
    // SAFETY: `path` ends in a zero, and the call only fills in `free`.
    let outcome = unsafe { GetDiskFreeSpaceExW(path.as_ptr(), &mut free, null_mut(), null_mut()) };
    checked(outcome).map_or(u64::MAX, |()| free)
}
