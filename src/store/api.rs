//! What the hub and the store say to each other. Neither knows the other.

use std::sync::Arc;
use std::time::Duration;

use crate::model::{Digest, Ending, GameId, GameOptions, GameRecord, Name, Pool, Rating, Secret};
use crate::rules::Cell;
use crate::tournament::Fixture;
use crate::tournament::TournamentRecord;

#[derive(Clone, Debug)]
pub struct FinishedGame {
    pub record: GameRecord,
    pub room: Option<Name>,
    pub fixture: Option<Fixture>,
    /// Whether it is kept for good, and not only while it is among the newest.
    pub is_kept: bool,
}

/// All that a game between accounts needs in order to go on after a restart.
#[derive(Clone, Debug, PartialEq)]
pub struct RunningGame {
    pub id: GameId,
    pub names: [Name; 2],
    pub options: GameOptions,
    pub room: Option<Name>,
    pub fixture: Option<Fixture>,
    pub moves: Vec<Cell>,
    pub banks: Option<[Duration; 2]>,
}

/// What the store holds from before the start.
#[derive(Default)]
pub struct Recovery {
    pub first_game: GameId,
    pub games: Vec<RunningGame>,
    /// Each with the results of its fixtures so far.
    pub tournaments: Vec<(TournamentRecord, Vec<(usize, Ending)>)>,
}

/// Matches an answer to the question that it is for.
pub type Ticket = u64;

#[derive(Debug)]
pub enum Order {
    /// Saved with the next batch, and not answered.
    Save(Arc<FinishedGame>),
    /// Made durable with its ratings, and answered by [`Receipt::Committed`].
    Commit(Arc<FinishedGame>),
    Checkpoint(Box<RunningGame>),
    Tournament(Box<TournamentRecord>),
    /// Answered by [`Receipt::Answered`], after all that came before it.
    Ask(Ticket, Box<Query>),
}

#[derive(Clone, Debug)]
pub enum Query {
    IsRegistered(Name),
    Register(Name),
    Login(Name, Digest),
    /// With the account that asks.
    Record(GameId, Option<Name>),
    Ratings(Name),
    Top(Pool),
    History(Name),
    Tournament(Name),
}

#[derive(Debug)]
pub enum Found {
    Nothing,
    /// With its name as first typed.
    Account(Name),
    Registered(Secret),
    /// With whether the account that asks played it.
    Game(Box<FinishedGame>, bool),
    Games(Vec<GameRecord>),
    Ratings(Vec<Rating>),
    Tournament(Box<TournamentRecord>),
}

/// Why the store could not do something, in a word that may go on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Failure {
    DiskFull,
    StoreBusy,
    StoreError,
}

/// The new ratings of X and O, if the game was rated.
pub type Commitment = Result<Option<[i64; 2]>, Failure>;

/// What the operator has done to an account from outside the daemon.
#[derive(Debug)]
pub enum Revocation {
    Rekeyed(Name),
    Removed(Name),
}

#[derive(Debug)]
pub enum Receipt {
    Revoked(Revocation),
    Committed(GameId, Commitment),
    Answered(Ticket, Result<Found, Failure>),
}
