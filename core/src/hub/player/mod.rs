//! Who is here. A player has a name and a seat, and can outlast a connection.

mod choice;
mod connection;
mod players;
mod state;

use std::sync::Arc;

use super::ids::{Moment, PlayerId};
use crate::model::{Ending, GameId, Name, Score, Secret};
use crate::output::Intent;
use crate::protocol::{Event, Mode};
use crate::rules::{Game, Mark};
use crate::store::api::CommitResult;
use crate::tournament::TournamentId;

pub use self::choice::{Against, Choice};
pub use self::connection::{Connection, Pending, rate_limit_key};
pub use self::players::Players;
pub use self::state::{Activity, State, Transition};

/// What lets a player take their seat back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credential {
    None,
    Token(Secret),
    Account,
}

/// A finished game, as one of its players or watchers remembers it.
#[derive(Clone)]
pub struct LastGame {
    pub id: GameId,
    pub position: Arc<Game>,
    pub ending: Ending,
    pub commit_result: CommitResult,
    /// `None` for somebody who played both sides, or watched.
    pub mark: Option<Mark>,
    /// `None` where `mark` is.
    pub series: Option<Series>,
}

impl LastGame {
    /// The other player, unless there was none or that was a house bot.
    pub fn opponent(&self) -> Option<PlayerId> {
        self.series.as_ref()?.opponent
    }
}

/// The games in a row against one opponent.
#[derive(Clone)]
pub struct Series {
    /// `None` for a house bot.
    pub opponent: Option<PlayerId>,
    pub opponent_name: Name,
    pub score: Score,
    /// What the player has been told of the opponent since the last of them. `None` after a
    /// tournament's game, whose players have no say in another.
    pub told: Option<Intent>,
    /// The player has typed `LEAVE` since then.
    pub has_left: bool,
}

pub struct Player {
    name: Name,
    /// The first game that can have been played under this name by this player.
    named_since: GameId,
    credential: Credential,
    connection: Option<Connection>,
    state: State,
    /// When they last spoke, came, went or changed what they were doing.
    pub last_active: Moment,
    /// What `AGAIN` repeats.
    pub last_choice: Option<Choice>,
    pub last_game: Option<LastGame>,
    /// A `RESULT` or `FINISHED` that they may not have had, to be told again if they come back.
    pub unconfirmed: Vec<Event>,
}

impl Player {
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn credential(&self) -> &Credential {
        &self.credential
    }

    pub fn account(&self) -> Option<&Name> {
        (self.credential == Credential::Account).then_some(&self.name)
    }

    pub fn can_come_back(&self) -> bool {
        self.credential != Credential::None
    }

    pub fn connection(&self) -> Option<&Connection> {
        self.connection.as_ref()
    }

    pub fn connection_mut(&mut self) -> Option<&mut Connection> {
        self.connection.as_mut()
    }

    /// What their last command waits for.
    pub fn pending(&self) -> Option<Pending> {
        self.connection.as_ref()?.pending
    }

    /// Somebody who is away reads no more than a bot.
    pub fn mode(&self) -> Mode {
        self.connection.as_ref().map_or(Mode::Bot, |connection| connection.mode)
    }

    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn activity(&self) -> Activity {
        self.state.activity()
    }

    pub fn tournament(&self) -> Option<TournamentId> {
        self.state.tournament()
    }

    pub fn running_game(&self) -> Option<GameId> {
        self.state.running_game()
    }

    pub fn series(&self) -> Option<&Series> {
        self.last_game.as_ref()?.series.as_ref()
    }

    pub fn series_mut(&mut self) -> Option<&mut Series> {
        self.last_game.as_mut()?.series.as_mut()
    }

    /// Whether this very player was one of those `names` in that game.
    pub fn has_played(&self, game: GameId, names: &[Name]) -> bool {
        (game >= self.named_since && names.contains(&self.name))
            || self.last_game.as_ref().is_some_and(|last| last.id == game)
    }

    /// They have shown that they have had all that they were sent.
    pub fn confirm(&mut self) {
        self.unconfirmed.clear();
    }
}
