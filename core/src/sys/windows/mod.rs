//! Windows 10 and later. A function that only Unix needs does nothing here, or finds nothing.
#![allow(unsafe_code)]

mod children;
mod commands;
mod files;
mod jobs;
mod privacy;
mod processes;
mod resources;
mod signals;
mod sockets;

pub use self::children::*;
pub use self::commands::*;
pub use self::files::*;
pub use self::jobs::{Families, Subreaper, kill, kill_group};
pub use self::privacy::*;
pub use self::processes::*;
pub use self::resources::*;
pub use self::signals::*;
pub use self::sockets::*;

/// Turns the result of a call that returns 0 on failure into the error that it has left.
fn checked(outcome: i32) -> std::io::Result<()> {
    if outcome == 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}

/// A text as Windows takes it: in UTF-16, with a zero at its end.
fn wide(text: impl AsRef<std::ffi::OsStr>) -> Vec<u16> {
    std::os::windows::ffi::OsStrExt::encode_wide(text.as_ref()).chain([0]).collect()
}

/// The text that Windows has put at `start`.
///
/// # Safety
/// `start` must point to UTF-16 that ends in a zero.
unsafe fn text_at(start: *const u16) -> String {
    // SAFETY: the caller has promised the zero.
    unsafe {
        let length = (0..).take_while(|&at| *start.add(at) != 0).count();
        String::from_utf16_lossy(std::slice::from_raw_parts(start, length))
    }
}
