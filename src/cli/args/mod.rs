//! Arguments that several subcommands share, and how all are read.

mod db;
mod game;
pub mod log;
pub mod parse;
mod program;
mod run;
pub mod values;

pub use self::db::DbArg;
pub use self::game::{BoardArgs, GameArgs};
pub use self::program::EngineArgs;
pub use run::RunArgs;
