//! Who is here: players, their names and their connections. A player can outlast a connection.

mod choice;
mod players;

use std::net::IpAddr;
use std::sync::Arc;

use super::Moment;
use super::ids::{ConnectionId, PlayerId};
use crate::model::{Ending, GameId, Name, Secret};
use crate::protocol::Event;
use crate::rules::{Game, Mark};
use crate::store::api::CommitResult;
use crate::tournament::TournamentId;

pub use self::choice::{Choice, Opponent};
pub use self::players::Players;

/// Past this many players who are away, one with nothing under way is not remembered.
const MAX_AWAY: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Idle,
    Waiting,
    /// Waiting for their next game in a tournament.
    Ready,
    Playing(GameId),
    Watching(GameId),
}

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
    /// `None` for a house bot.
    pub opponent: Option<PlayerId>,
}

/// What belongs to one connection, and is not taken over by the next.
pub struct Connection {
    player: PlayerId,
    pub address: IpAddr,
    /// A command is with the store, and the next must wait.
    pub is_awaiting: bool,
    pub failed_logins: u8,
}

pub struct Player {
    name: Name,
    /// The first game that can have been played under this name by this player.
    named_since: GameId,
    connection: Option<ConnectionId>,
    credential: Credential,
    /// Lets the hub skip, on every move, the notes that bot mode would not show.
    pub reads_notes: bool,
    pub activity: Activity,
    /// Until then, the player is paired without asking.
    pub has_chosen: bool,
    pub last_active: Moment,
    pub last_choice: Option<Choice>,
    pub last_game: Option<LastGame>,
    /// The unfinished tournament that they have entered.
    pub tournament: Option<TournamentId>,
    /// They have asked for a game in it. Unlike their readiness, this outlasts a connection.
    pub wants_next_game: bool,
    /// A `RESULT` or `FINISHED` that they may not have had, to be told again if they come back.
    pub unconfirmed: Vec<Event>,
}

impl Player {
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn connection(&self) -> Option<ConnectionId> {
        self.connection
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

    pub fn running_game(&self) -> Option<GameId> {
        match self.activity {
            Activity::Playing(game) => Some(game),
            _ => None,
        }
    }

    /// The last game, unless another has begun.
    pub fn finished_game(&self) -> Option<&LastGame> {
        self.last_game.as_ref().filter(|_| self.running_game().is_none())
    }

    /// Whether this very player was one of those `names` in that game.
    pub fn has_played(&self, game: GameId, names: &[Name]) -> bool {
        (game >= self.named_since && names.contains(&self.name))
            || self.last_game.as_ref().is_some_and(|last| last.id == game)
    }
}
