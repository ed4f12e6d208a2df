//! What the hub and the store say to each other. The hub knows no more of the store than this.

use std::sync::Arc;
use std::time::Duration;

use crate::model::{
    Digest, Ending, GameId, GameOptions, GameRecord, Name, Pool, Rating, Secret, Verdict,
};
use crate::rules::Cell;
use crate::tournament::{FixtureId, StandingsTable, TournamentId, TournamentRecord};

#[derive(Clone, Debug)]
pub struct FinishedGame {
    pub record: GameRecord,
    pub room: Option<Name>,
    pub fixture: Option<FixtureId>,
    /// Whether it would have outlived a restart.
    pub is_durable: bool,
    /// How many of the first moves were a given opening.
    pub given: usize,
}

impl FinishedGame {
    /// Whether it is kept for good, and not only while it is among the newest.
    pub fn is_kept(&self) -> bool {
        self.is_durable && self.fixture.is_none_or(|fixture| fixture.number.is_some())
    }

    /// The ladder on which it counts.
    pub fn ladder(&self) -> Option<TournamentId> {
        let fixture = self.fixture.filter(|fixture| fixture.number.is_none())?;
        (self.record.ending.verdict != Verdict::Void).then_some(fixture.tournament)
    }
}

/// All that a game between accounts needs in order to go on after a restart.
#[derive(Clone, Debug, PartialEq)]
pub struct RunningGame {
    pub id: GameId,
    pub names: [Name; 2],
    pub options: GameOptions,
    pub room: Option<Name>,
    pub fixture: Option<FixtureId>,
    pub moves: Vec<Cell>,
    pub banks: Option<[Duration; 2]>,
}

/// What the store holds from before the start.
#[derive(Default)]
pub struct Recovery {
    pub first_game: GameId,
    pub games: Vec<RunningGame>,
    /// Each tournament comes with the endings of its stored games, sorted by fixture number.
    pub tournaments: Vec<(TournamentRecord, Vec<(usize, Ending)>)>,
}

/// Matches an answer to the question that it is for.
pub type QueryId = u64;

/// Numbers the operator's actions in order.
pub type ActionId = i64;

#[derive(Clone, Debug)]
pub enum StoreRequest {
    /// Saved with the next batch, and not answered.
    Save(Arc<FinishedGame>),
    /// Made durable, with its ratings if that can be done, and answered by
    /// [`StoreResponse::Committed`]. While a restart could undo it, there is no answer.
    Commit(Arc<FinishedGame>),
    Checkpoint(Box<RunningGame>),
    Tournament(Box<TournamentRecord>),
    /// Makes this tournament durable, with the games that the same input of the hub has ended.
    /// Answered by [`StoreResponse::Synced`], before those games are.
    Sync(TournamentId),
    /// The hub has acted on the operator's actions up to this one, so the next start need not.
    Acted(ActionId),
    /// Answered by [`StoreResponse::Answered`], after all that came before it.
    Ask(QueryId, Box<Query>),
}

#[derive(Clone, Debug)]
pub enum Query {
    /// Answered by [`QueryAnswer::Free`] or [`QueryAnswer::Reserved`].
    IsReserved(Name),
    /// Answered by [`QueryAnswer::Registered`] or [`QueryAnswer::Reserved`].
    Register(Name),
    Login(Name, Digest),
    /// With the room that the asker has named, and their account.
    Record {
        game: GameId,
        room: Option<Name>,
        account: Option<Name>,
    },
    Records(RecordQuery),
}

/// A query that may take long, and on which nothing else depends. Later requests may overtake it.
#[derive(Clone, Debug)]
pub enum RecordQuery {
    Ratings(Name),
    Top(Pool),
    History(Name),
    /// With no id, the newest of that name.
    Tournament(Name, Option<TournamentId>),
}

#[derive(Debug)]
pub enum QueryAnswer {
    Free(Name),
    Reserved(Name),
    Registered(Name, Secret),
    /// The account's name as first typed, if the key is its own.
    Login(Option<Name>),
    Record(Option<Box<FoundRecord>>),
    /// `None` if there is no such account.
    Ratings(Option<Vec<Rating>>),
    Top(Vec<Rating>),
    History(Vec<GameRecord>),
    Tournament(Option<Arc<StandingsTable>>),
}

#[derive(Debug)]
pub struct FoundRecord {
    pub record: GameRecord,
    /// It was in no room or in the one named, or the asker's account played it.
    pub is_open_to_asker: bool,
}

/// Why the store could not do something, in a word that may go on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum StoreError {
    DiskFull,
    #[strum(serialize = "store-busy")]
    Busy,
    #[strum(serialize = "store-error")]
    Other,
}

/// The new ratings of X and O, if the game was rated in a pool or on a ladder.
pub type CommitResult = Result<Option<[i64; 2]>, StoreError>;

/// What the operator has done from outside the daemon.
#[derive(Debug)]
pub enum OperatorAction {
    Rekey(Name),
    Remove(Name),
    End(TournamentId),
}

#[derive(Debug)]
pub enum StoreResponse {
    Operator(ActionId, OperatorAction),
    Synced(TournamentId),
    Committed(GameId, CommitResult),
    Answered(QueryId, Result<QueryAnswer, StoreError>),
}
