//! Windows 10 and later. A function that only Unix needs does nothing here, or finds nothing.
#![allow(unsafe_code)]

mod children;
mod commands;
mod files;
mod jobs;
mod processes;
mod resources;
mod signals;
mod sockets;

pub use self::children::*;
pub use self::commands::*;
pub use self::files::*;
pub use self::jobs::{Families, Subreaper, kill, kill_group};
pub use self::processes::*;
pub use self::resources::*;
pub use self::signals::*;
pub use self::sockets::*;

/// Turns the result of a call that returns 0 on failure into the error that it has left.
fn checked(outcome: i32) -> std::io::Result<()> {
    if outcome == 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }
}
