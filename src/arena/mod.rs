//! Programs as players: the bridge that seats one, the checker and the tournament runner.

pub mod bot;
mod bridge;
pub mod check;
mod dialect;
mod error;
mod house;
mod program;
pub mod run;

pub use bridge::{Ended, Played};
pub use dialect::Dialect;
pub use error::ProgramError;
pub use house::play_as_house;
pub use program::EngineSpec;
pub use program::Stderr;

/// Where `noughts bot` finds its key. No program is shown it.
pub const KEY_VARIABLE: &str = "NOUGHTS_KEY";
