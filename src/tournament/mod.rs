//! Who plays whom next, and what the results add up to. No I/O.
//!
//! A schedule such as [`RoundRobin`] gives out [`Fixture`]s. Their endings go into [`Results`], from
//! which the [`Crosstable`], the standings and [`Elo`] follow.

mod crosstable;
mod elo;
mod fixture;
pub mod openings;
mod record;
mod results;
mod round_robin;

pub use self::crosstable::HeadToHead;
pub use self::elo::Elo;
pub use self::fixture::{Fixture, FixtureResult};
pub use self::record::{FixtureId, TournamentId, TournamentRecord, TournamentState};
pub use self::results::Results;
pub use self::round_robin::RoundRobin;
