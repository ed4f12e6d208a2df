//! Everything that can stand in a connection's outbox.

use std::sync::Arc;
use std::time::Duration;

use super::event::Event;
use super::reply::Reply;
use super::verb::Verb;
use crate::model::Name;
use crate::rules::{Game, Mark};

#[derive(Clone, Debug)]
pub enum Output {
    Event(Event),
    Reply(Reply),
    Note(Note),
}

impl Output {
    /// The machine line, unless this is for people alone.
    pub fn into_event(self) -> Option<Event> {
        match self {
            Output::Event(event) => Some(event),
            Output::Reply(reply) => Some((&reply).into()),
            Output::Note(_) => None,
        }
    }
}

/// Something said to people alone. It costs nothing to word until a connection wants it.
#[derive(Clone, Debug)]
pub enum Note {
    Welcome {
        pairs_by_itself: bool,
    },
    Waiting {
        room: Option<Name>,
    },
    Picture(Arc<Game>),
    YourMove {
        game: Arc<Game>,
        time: Duration,
    },
    TheirMove {
        name: Name,
        mark: Mark,
    },
    PlayAgain,
    /// A guest's name has gone to the account that owns it.
    Renamed(Name),
    Entered {
        tournament: Name,
    },
    NextTournamentGame,
    Help(Option<Verb>),
    ShuttingDown {
        grace: Duration,
    },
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
