//! Who plays whom next, and what the results add up to. No I/O.
//!
//! A schedule gives out [`Fixture`]s: [`RoundRobin`] on a daemon, and [`Rounds`] for the runner. Their
//! endings go into [`Results`], from which the crosstable, the standings and [`Elo`] follow. Those of
//! a match go into [`Pairs`]. A [`ladder`] has no fixtures, and a table of [`glicko`] ratings.

mod crosstable;
mod elo;
mod fixture;
pub mod glicko;
pub mod ladder;
mod openings;
mod pairs;
mod record;
mod results;
mod round_robin;
mod rounds;
mod sprt;

pub use self::crosstable::HeadToHead;
pub use self::elo::{Elo, Encounter};
pub use self::fixture::{Fixture, FixtureResult};
pub use self::openings::{Openings, even_openings};
pub use self::pairs::{MatchVerdict, Pairs};
pub use self::record::{
    Departures, FixtureId, Table, TournamentId, TournamentRecord, TournamentState,
    TournamentSummary,
};
pub use self::results::Results;
pub use self::round_robin::RoundRobin;
pub use self::rounds::Rounds;
pub use self::sprt::Sprt;
