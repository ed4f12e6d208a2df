//! Programs as players: the bridge that seats one, the checker and the tournament runner.

mod bridge;
pub mod check;
pub mod contest;
mod dialect;
mod engine;
mod program;
pub mod runner;
mod trouble;

pub use dialect::Dialect;
pub use engine::EngineSpec;
pub use program::Stderr;
pub use trouble::Trouble;

/// Where `noughts bot` finds its key. No program is shown it.
pub const KEY_VARIABLE: &str = "NOUGHTS_KEY";
