//! Programs as players: the bridge that seats one, the checker and the tournament runner.

pub mod bot;
mod bridge;
pub mod check;
mod dialect;
mod error;
mod house;
mod key;
mod program;
pub mod run;
pub mod submissions;

pub use bridge::{Ended, Played};
pub use dialect::Dialect;
pub use error::ProgramError;
pub use house::play_as_house;
pub use program::{Access, Conduct, EngineSpec, Launch, Sandbox, Stderr, Subreaper, Workplace};

pub use key::{KEY_VARIABLE, find_key};
