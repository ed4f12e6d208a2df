//! What the server says to programs.

use std::time::Duration;

use super::command::Verb;
use super::refusal::Refusal;
use crate::model::{
    Ending, GameHeading, GameId, GameRecord, Name, Rating, Standing, TournamentListing, Verdict,
};
use crate::rules::{Board, Cell, Mark, Setup};

/// One line from the server to a program. `protocol.md` describes each line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The greeting, with your name.
    Hello(Name),
    /// The command was carried out. The text is whatever follows its verb.
    Ok(Verb, String),
    /// The command was refused.
    Err(Refusal),
    /// You have no opponent yet.
    Waiting,
    /// Your game begins.
    Start(Box<Start>),
    /// A player took a cell.
    Moved(Mark, Cell),
    /// The board as it stands.
    Board(Board),
    /// You must move.
    Turn(Box<Turn>),
    /// The game is over.
    Result(Box<GameResult>),
    /// The player of this mark has lost their connection, and may come back.
    Away(Mark),
    /// The player of this mark has reconnected.
    Back(Mark),
    /// A running game.
    Game(Box<GameHeading>),
    /// A finished game.
    Record(Box<GameRecord>),
    /// An account's rating in one pool.
    Rating(Box<Rating>),
    /// One line of a tournament's table.
    Standing(Box<Standing>),
    /// An unfinished tournament.
    Tournament(Box<TournamentListing>),
    /// Your tournament is over.
    #[non_exhaustive]
    Finished {
        /// The tournament's name.
        name: Name,
        /// Your final place, which is 0 if no game has counted.
        place: usize,
        /// Whether the tournament ended before this connection logged in.
        missed: bool,
        /// Whether the tournament is over only for you, because its host has removed you.
        removed: bool,
    },
    /// The server is about to close the connection.
    Bye(Farewell),
    /// A line that this version does not know, or one about a kind of game that it does not know.
    /// It is safe to ignore: `BOARD`, `TURN` and `RESULT` are enough to play any game.
    Other(String),
}

/// What a connection plays in its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// One of the marks.
    One(Mark),
    /// Both, as in `SOLO`.
    Both,
}

/// The fields of `START`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Start {
    /// The game's id.
    pub game: GameId,
    /// The side that you play.
    pub side: Side,
    /// Your opponent's name.
    pub opponent: Name,
    /// The board's size and the rules.
    pub setup: Setup,
    /// The moves already made.
    pub moves: Vec<Cell>,
    /// Whether you are returning to a game that had already started.
    pub resumed: bool,
}

/// The fields of `TURN`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The mark to place.
    pub mark: Mark,
    /// The time left for this move.
    pub time: Duration,
    /// The time left for the whole game, if it has a clock.
    pub left: Option<Duration>,
    /// The legal moves. They are listed only under rules that forbid some free cells, such as ultimate.
    pub legal: Option<Vec<Cell>>,
}

/// What a result means for whoever reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Standpoint {
    /// You won.
    Win,
    /// You lost.
    Loss,
    /// It was a draw.
    Draw,
    /// You played both sides or neither, or the game did not count.
    None,
}

impl Standpoint {
    /// What `verdict` means for the player of `mark`, or for somebody without a side of their own.
    pub fn of(mark: Option<Mark>, verdict: Verdict) -> Standpoint {
        match (verdict, mark) {
            (Verdict::Draw, _) => Standpoint::Draw,
            (Verdict::Won(winner), Some(mark)) if winner == mark => Standpoint::Win,
            (Verdict::Won(_), Some(_)) => Standpoint::Loss,
            _ => Standpoint::None,
        }
    }
}

/// The fields of `RESULT`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GameResult {
    /// Who won and why.
    pub ending: Ending,
    /// Whether you won, lost or drew.
    pub you: Standpoint,
    /// The game's id.
    pub game: GameId,
    /// The cells of the line that ended the game. The list is empty if no line did.
    pub line: Vec<Cell>,
    /// Your new rating, if the game was rated.
    pub rating: Option<i64>,
    /// Why the game could not be saved, and so is not rated, if that is the case.
    pub unsaved: Option<String>,
    /// Whether the game ended before this connection logged in or resumed.
    pub missed: bool,
}

/// Why the server closes a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Farewell {
    /// You asked, or your input ended.
    Quit,
    /// There is no room for another connection.
    Full,
    /// You did nothing for too long.
    Idle,
    /// You did not read what you were sent.
    Slow,
    /// A newer connection took your seat.
    Replaced,
    /// The server is stopping.
    Shutdown,
    /// Your first line was an HTTP request.
    WrongProtocol,
    /// A later server gave a goodbye that this version does not know.
    Unknown,
}

impl strum::VariantArray for Farewell {
    /// The goodbyes that this version sends, which leaves out `Unknown`.
    #[rustfmt::skip]
    const VARIANTS: &[Farewell] = &[
        Self::Quit, Self::Full, Self::Idle, Self::Slow, Self::Replaced, Self::Shutdown,
        Self::WrongProtocol,
    ];
}

impl Event {
    /// This event as it is told again to a later connection.
    pub(crate) fn as_missed(&self) -> Event {
        let mut event = self.clone();
        match &mut event {
            Event::Result(result) => result.missed = true,
            Event::Finished { missed, .. } => *missed = true,
            _ => {}
        }
        event
    }
}

impl Side {
    /// The one mark played, or `None` for both.
    pub fn mark(self) -> Option<Mark> {
        match self {
            Side::One(mark) => Some(mark),
            Side::Both => None,
        }
    }
}
