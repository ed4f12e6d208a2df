//! Files and directories that other users cannot read.
//!
//! Each gets an access list that names only this user, the system and the administrators, as the
//! user's own profile does. The list is set as the file is made, so nobody can open the file first.

use std::ffi::c_void;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use tempfile::TempDir;
use windows_sys::Win32::Foundation::{GENERIC_WRITE, INVALID_HANDLE_VALUE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW,
    GetNamedSecurityInfoW, SDDL_REVISION_1, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetTokenInformation, SECURITY_ATTRIBUTES, SetFileSecurityW,
    TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE,
    FILE_SHARE_READ, FILE_SHARE_WRITE,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::{checked, wide};

/// A security descriptor that Windows has allocated.
struct Descriptor(*mut c_void);

impl Descriptor {
    /// Full rights for this user, the system and the administrators, here and in all that is below.
    fn private() -> io::Result<Descriptor> {
        let entries = ["SY", "BA", &own_sid()?].map(|who| format!("(A;OICI;FA;;;{who})"));
        let (text, mut descriptor) = (wide(format!("D:P{}", entries.concat())), null_mut());
        // SAFETY: `text` ends in a zero, and the call only fills in `descriptor`.
        checked(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        })?;
        Ok(Descriptor(descriptor))
    }

    fn of(path: &Path) -> io::Result<Descriptor> {
        let mut descriptor = null_mut();
        // SAFETY: the path ends in a zero, and the call only fills in `descriptor`.
        let code = unsafe {
            GetNamedSecurityInfoW(
                long_form(path)?.as_ptr(),
                SE_FILE_OBJECT,
                DACL_SECURITY_INFORMATION,
                null_mut(),
                null_mut(),
                null_mut(),
                null_mut(),
                &mut descriptor,
            )
        };
        if code == 0 {
            Ok(Descriptor(descriptor))
        } else {
            Err(io::Error::from_raw_os_error(code as i32))
        }
    }

    /// Replaces the access list of `path`, and takes nothing from the list of its directory.
    fn apply_to(&self, path: &Path) -> io::Result<()> {
        // SAFETY: the descriptor is valid, and the path ends in a zero.
        checked(unsafe {
            SetFileSecurityW(long_form(path)?.as_ptr(), DACL_SECURITY_INFORMATION, self.0)
        })
    }

    fn attributes(&self) -> SECURITY_ATTRIBUTES {
        let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
        SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: self.0, bInheritHandle: 0 }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: Windows allocated it for us to free.
        unsafe { LocalFree(self.0) };
    }
}

/// This user's security identifier, as text. A file's owner will not do in its place, because what
/// an elevated process makes is owned by the administrators.
fn own_sid() -> io::Result<String> {
    // A `TOKEN_USER` and the longest identifier take 84 bytes.
    let (mut token, mut user, mut length, mut text) = (null_mut(), [0usize; 32], 0, null_mut());
    // SAFETY: each call only fills in what it is lent, and `user` is aligned for a `TOKEN_USER`.
    unsafe {
        checked(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let (room, start) = (size_of_val(&user) as u32, user.as_mut_ptr().cast());
        checked(GetTokenInformation(token.as_raw_handle(), TokenUser, start, room, &mut length))?;
        checked(ConvertSidToStringSidW((*start.cast::<TOKEN_USER>()).User.Sid, &mut text))?;
        let sid = super::text_at(text);
        LocalFree(text.cast());
        Ok(sid)
    }
}

/// `path` in the form that Windows takes even if it is longer than 260 characters.
fn long_form(path: &Path) -> io::Result<Vec<u16>> {
    let path = std::path::absolute(path)?;
    Ok(match path.parent().zip(path.file_name()) {
        Some((parent, name)) => wide(parent.canonicalize()?.join(name)),
        None => wide(path),
    })
}

/// Makes a new file that only this user can open. It fails if the name is taken.
pub fn create_private(path: &Path) -> io::Result<File> {
    let (path, descriptor) = (long_form(path)?, Descriptor::private()?);
    // SAFETY: the path ends in a zero, the descriptor outlives the call, and the handle is ours.
    unsafe {
        let handle = CreateFileW(
            path.as_ptr(),
            GENERIC_WRITE,
            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
            &descriptor.attributes(),
            CREATE_NEW,
            FILE_ATTRIBUTE_NORMAL,
            null_mut(),
        );
        checked((handle != INVALID_HANDLE_VALUE).into())?;
        Ok(File::from_raw_handle(handle))
    }
}

/// Opens a file with these options. If the file is missing, it is made so that only this user can open it.
pub fn open_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    match create_private(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => options.open(path),
    }
}

/// Makes a directory that only this user can look into, unless the directory exists.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.as_os_str().is_empty() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_private_dir)?;
    let (name, descriptor) = (long_form(path)?, Descriptor::private()?);
    // SAFETY: the path ends in a zero, and the descriptor outlives the call.
    let made = checked(unsafe { CreateDirectoryW(name.as_ptr(), &descriptor.attributes()) });
    // Another thread may have made it meanwhile.
    made.or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

/// A temporary directory that only this user can look into.
pub fn private_temp_dir() -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    make_private(folder.path())?;
    Ok(folder)
}

/// Takes away other users' rights to a file or a directory.
pub fn make_private(path: &Path) -> io::Result<()> {
    Descriptor::private()?.apply_to(path)
}

/// Gives a file that SQLite has made `beside` a database that database's access list.
pub fn share_permissions(database: &Path, beside: &Path) -> io::Result<()> {
    Descriptor::of(database)?.apply_to(beside)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use windows_sys::Win32::Security::Authorization::ConvertSecurityDescriptorToStringSecurityDescriptorW;

    use super::*;
    use crate::store::{Database, OpenMode};

    /// Whether the access list of `path` names everyone, all users, or all who have logged in.
    fn is_open_to_others(path: &Path) -> bool {
        let (descriptor, mut text) = (Descriptor::of(path).unwrap(), null_mut());
        // SAFETY: the descriptor is valid, and the call gives a text that ends in a zero.
        let list = unsafe {
            checked(ConvertSecurityDescriptorToStringSecurityDescriptorW(
                descriptor.0,
                SDDL_REVISION_1,
                DACL_SECURITY_INFORMATION,
                &mut text,
                null_mut(),
            ))
            .unwrap();
            crate::sys::windows::text_at(text)
        };
        [";WD)", ";BU)", ";AU)"].iter().any(|group| list.contains(group))
    }

    /// A directory in which every user can read a plain new file.
    fn shared_directory() -> TempDir {
        let folder = TempDir::new().unwrap();
        let mut descriptor = null_mut();
        // SAFETY: the text ends in a zero, and the call only fills in `descriptor`.
        unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                wide("D:(A;OICI;FA;;;WD)").as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        };
        Descriptor(descriptor).apply_to(folder.path()).unwrap();
        folder
    }

    #[test]
    fn what_is_made_private_in_a_shared_directory_is_closed_to_others() {
        let folder = shared_directory();
        let at = |name: &str| folder.path().join(name);
        fs::write(at("plain"), "text").unwrap();
        assert!(is_open_to_others(&at("plain")));

        make_private(&at("plain")).unwrap();
        create_private_dir(&at("a/b")).unwrap();
        open_private(File::options().append(true), &at("log")).unwrap();
        for name in ["plain", "a", "a/b", "log"] {
            assert!(!is_open_to_others(&at(name)), "{name}");
        }
        assert_eq!(fs::read(at("plain")).unwrap(), b"text");
        assert_eq!(create_private(&at("log")).unwrap_err().kind(), ErrorKind::AlreadyExists);
    }

    #[test]
    fn a_database_its_backup_and_the_files_beside_it_are_closed_to_others() {
        let folder = shared_directory();
        let database = Database::open(&folder.path().join("a.db"), OpenMode::Serve).unwrap();
        database.back_up(&folder.path().join("copy.db")).unwrap();
        for name in ["a.db", "a.db-wal", "a.db-shm", "a.db.lock", "copy.db"] {
            assert!(!is_open_to_others(&folder.path().join(name)), "{name}");
        }
    }
}
