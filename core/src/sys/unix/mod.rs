//! Linux and macOS. A function that only Linux can serve does nothing elsewhere, or finds nothing.

mod children;
mod commands;
mod families;
mod files;
mod orphans;
mod processes;
mod resources;
mod signals;
mod sockets;

pub use self::children::*;
pub use self::commands::*;
pub use self::families::Families;
pub use self::files::*;
pub use self::orphans::Subreaper;
pub use self::processes::*;
pub use self::resources::*;
pub use self::signals::*;
pub use self::sockets::*;
