//! Arguments that several subcommands share, and how all are read.

mod db;
mod format;
mod game;
pub mod inherited;
pub mod log;
mod origins;
pub mod parse;
mod program;
mod run;
mod sandbox;
mod stored_game;
mod submissions;
pub mod terms;
pub mod values;

pub use self::db::DbArg;
pub use self::format::FormatArgs;
pub use self::game::{BoardArgs, GameArgs};
pub use self::program::{NamedBot, ProgramArgs};
pub use self::sandbox::SandboxArgs;
pub use self::stored_game::StoredGameArgs;
pub use self::submissions::SubmissionArgs;
pub use run::{ClassOptions, Lineup, RunArgs};
