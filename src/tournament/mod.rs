//! Who plays whom next, and what the results add up to. No I/O.

mod crosstable;
mod elo;
pub mod openings;
mod record;
mod round_robin;

pub use self::crosstable::{Crossing, Crosstable};
pub use self::elo::Elo;
pub use self::record::{FixtureId, TournamentId, TournamentRecord, TournamentState};
pub use self::round_robin::{Fixture, RoundRobin};
