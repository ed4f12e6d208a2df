//! What the hub asks of the shell.

use std::sync::Arc;
use std::time::Duration;

use super::ids::{ConnectionId, JobId};
use crate::model::{Ending, GameHeading, GameId, Level, Name, ScheduledPlan};
use crate::output::Output;
use crate::rules::{Cell, Game, Mark};
use crate::store::api::StoreRequest;
use crate::tournament::{Crosstable, Stage, TournamentId, TournamentSummary, format_of};

#[derive(Debug)]
pub enum Effect {
    Send(ConnectionId, Output),
    /// The connection has been sent its `BYE`, and the hub has forgotten it.
    Close(ConnectionId),
    /// Answered by [`Hub::searched`](super::Hub::searched).
    Search(JobId, Box<SearchJob>),
    /// The answer to this search is no longer wanted.
    CancelSearch(JobId),
    /// Answered by [`Hub::paired`](super::Hub::paired).
    Pair(Box<StageJob>),
    /// Answered, where the request says so, by [`Hub::stored`](super::Hub::stored).
    Store(StoreRequest),
    Log(LogEvent),
    /// Shutdown is complete.
    Stopped,
}

/// A position in which to find a move.
#[derive(Debug)]
pub struct SearchJob {
    pub position: Arc<Game>,
    pub level: Level,
    pub seed: u64,
    /// How long a timed search may take, waiting included.
    pub time: Duration,
}

/// A tournament that needs its next stage.
#[derive(Debug)]
pub struct StageJob {
    pub tournament: TournamentId,
    pub plan: ScheduledPlan,
    pub results: Crosstable,
    pub absent: Vec<usize>,
}

impl StageJob {
    /// Does the job, which takes some milliseconds for a large field.
    pub fn pair(&self) -> Stage {
        format_of(self.plan).next_stage(&self.results, &self.absent)
    }
}

#[derive(Debug)]
pub enum LogEvent {
    Started(GameHeading),
    Moved { game: GameId, player: Name, mark: Mark, cell: Cell, ply: usize },
    Ended { game: GameId, ending: Ending, plies: usize },
    Tournament(Box<TournamentSummary>),
    ShuttingDown { running: usize, grace: Duration },
}
