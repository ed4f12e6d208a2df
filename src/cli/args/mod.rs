//! Arguments that several subcommands share, and how all are read.

mod conduct;
mod db;
mod game;
pub mod log;
pub mod parse;
mod program;
mod run;
mod stored_game;
pub mod values;

pub use self::conduct::Precaution;
pub use self::db::DbArg;
pub use self::game::{BoardArgs, GameArgs};
pub use self::program::{DialectArgs, EngineArgs};
pub use self::stored_game::StoredGameArgs;
pub use run::{Precautions, RunArgs};
