//! Everything that can stand in a connection's outbox, and its wording in each mode.

mod display;
mod help;
mod narrator;
mod prose;
mod render;
mod reply;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use self::render::Renderer;
pub use self::reply::Reply;
use crate::model::{Name, Score};
use crate::protocol::{Event, Verb};
use crate::rules::{Cell, Game, Mark};

/// One item for a connection, before it is put into words.
#[derive(Clone, Debug)]
pub enum Output {
    Event(Event),
    Reply(Reply),
    Note(Note),
}

impl Output {
    /// The machine line, unless the output is for people alone.
    pub fn into_event(self) -> Option<Event> {
        match self {
            Output::Event(event) => Some(event),
            Output::Reply(reply) => Some((&reply).into()),
            Output::Note(_) => None,
        }
    }
}

/// What an entrant of a tournament is waiting for.
#[derive(Clone, Copy, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outlook {
    Begin,
    Game,
    /// The entrant has no opponent in this round.
    Bye,
    #[strum(to_string = "round")]
    NextRound,
    /// The entrant has no more games.
    End,
}

/// What an unfinished tournament is to the player who asks about it.
#[derive(Clone, Debug, Default)]
pub struct Viewpoint {
    pub is_host: bool,
    /// If the player is in it, their name in its table and what they wait for.
    pub entrant: Option<(Name, Outlook)>,
    /// Whom the player may meet next.
    pub opponents: Vec<Name>,
    /// How long an entrant may stay away.
    pub wait: Option<Duration>,
}

/// Information that no bot needs. A note is put into words only for a connection that wants it.
#[derive(Clone, Debug)]
pub enum Note {
    Welcome {
        pairs_by_itself: bool,
    },
    Waiting {
        room: Option<Name>,
    },
    /// A choice was refused, and no other game is found in its place.
    NotQueued,
    WaitingForRematch(Name),
    Picture(Arc<Game>),
    YourMove {
        game: Arc<Game>,
        time: Duration,
    },
    TheirMove {
        name: Name,
        mark: Mark,
    },
    /// A move was typed as a cell's number.
    NumberedMove {
        number: i64,
        cell: Cell,
        can_undo: bool,
    },
    /// Only `MODE display` shows the status.
    Status(Box<GameStatus>),
    /// The score covers the consecutive games against this opponent.
    Score {
        opponent: Name,
        score: Score,
    },
    PlayAgain,
    Opponent(Name, Intent),
    /// A guest's name has gone to the account that owns it.
    Renamed(Name),
    Entered {
        tournament: Name,
        outlook: Outlook,
    },
    NextTournamentGame,
    /// A guest with no token has opened a tournament.
    HostWithoutToken,
    /// An absent entrant has lost games unplayed, and `may_return` for later rounds.
    Forfeited {
        tournament: Name,
        may_return: bool,
    },
    Help(Option<Verb>),
    ShuttingDown {
        grace: Duration,
    },
}

/// What a running game's position does not show.
#[derive(Clone, Debug)]
pub struct GameStatus {
    pub mover: Mark,
    /// The time until the mover loses by timeout.
    pub time: Duration,
    /// Each player's time for the rest of the game, with any warm-up, if that is limited.
    pub left: Option<[Duration; 2]>,
    /// The clocks stand still, as the mover is not back after a restart.
    pub is_stopped: bool,
    pub away: Vec<Mark>,
    pub is_rated: bool,
    /// The game's tournament. A page that has taken over a seat cannot know the tournament otherwise.
    pub tournament: Option<Name>,
}

/// What the opponent of a finished game has done about another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Intent {
    Undecided,
    Again,
    Left,
}

impl From<Event> for Output {
    fn from(event: Event) -> Output {
        Output::Event(event)
    }
}

impl From<Reply> for Output {
    fn from(reply: Reply) -> Output {
        Output::Reply(reply)
    }
}

impl From<Note> for Output {
    fn from(note: Note) -> Output {
        Output::Note(note)
    }
}
