//! Everything that can stand in a connection's outbox.

use std::sync::Arc;
use std::time::Duration;

use super::command::Mode;
use super::event::Event;
use super::verb::Verb;
use crate::model::Name;
use crate::picture::Style;
use crate::rules::{Game, Mark};

/// A change of mode or style travels with the lines, so that it takes effect in order.
#[derive(Clone, Debug)]
pub enum Output {
    Event(Event),
    Note(Note),
    Mode(Mode),
    Style(Style),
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

impl From<Note> for Output {
    fn from(note: Note) -> Output {
        Output::Note(note)
    }
}
