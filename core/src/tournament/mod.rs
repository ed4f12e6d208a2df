//! Who plays whom next, and what the results add up to. No I/O.
//!
//! A `Format` pairs the entrants, a stage at a time. A [`Schedule`] gives out the games of
//! those pairings as [`Fixture`]s, to the hub or to the runner, and counts them in a [`Crosstable`].
//! The games of a match also go into [`Pairs`]. A [`ladder`] has no fixtures, and has [`glicko`] ratings.

mod crosstable;
mod elo;
mod format;
pub mod glicko;
pub mod ladder;
mod openings;
mod pairs;
mod places;
mod record;
mod schedule;
mod sprt;
mod stage;

pub use self::crosstable::{Crosstable, HeadToHead};
pub use self::elo::{Elo, Encounter};
pub use self::format::{Contestant, Meeting, Round, expected_games, format_of};
pub use self::openings::{Openings, even_openings};
pub use self::pairs::{MatchVerdict, Pairs};
pub use self::places::places;
pub use self::record::{
    EndCause, FixtureId, StandingsTable, TournamentId, TournamentRecord, TournamentState,
    TournamentSummary,
};
pub use self::schedule::{Fate, Fixture, Forfeit, Schedule};
pub use self::sprt::Sprt;
pub use self::stage::Stage;
