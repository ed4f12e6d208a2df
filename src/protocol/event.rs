//! What the server says to programs, and how it is printed.

use std::{fmt, time::Duration};

use itoa::Buffer as Digits;

use super::{Refusal, VERSION, Verb};
use crate::model::notation::CellList;
use crate::model::{Ending, GameId, Name, Verdict};
use crate::rules::{Board, Cell, Mark, Setup};

/// One machine line from the server. `protocol.md` describes each.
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
    /// The server is about to close the connection.
    Bye(Farewell),
    /// A line that this version does not know, which is safe to ignore.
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
    /// What you play.
    pub side: Side,
    /// Whom you play.
    pub opponent: Name,
    /// Which game it is.
    pub setup: Setup,
    /// The moves already made.
    pub moves: Vec<Cell>,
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
    /// The legal moves, where not every free cell is one.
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
    /// What that means for you.
    pub you: Standpoint,
    /// The game's id.
    pub game: GameId,
    /// The line that ended it, which is empty if none did.
    pub line: Vec<Cell>,
}

/// Why the server closes a connection.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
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
    /// You spoke HTTP.
    WrongProtocol,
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

impl Event {
    /// The words with which a machine line can start.
    pub(crate) const KEYWORDS: &[&str] =
        &["HELLO", "OK", "ERR", "WAITING", "START", "MOVED", "BOARD", "TURN", "RESULT", "BYE"];

    /// Prints the line. Those of every move do without `write!`, which costs more than the move.
    pub(super) fn write_to(&self, out: &mut impl fmt::Write) -> fmt::Result {
        let mut words = |words: &[&str]| words.iter().try_for_each(|word| out.write_str(word));
        match self {
            Event::Hello(name) => write!(out, "HELLO noughts {VERSION} {name}"),
            Event::Ok(verb, detail) if detail.is_empty() => words(&["OK ", verb.into()]),
            Event::Ok(verb, detail) => words(&["OK ", verb.into(), " ", detail]),
            Event::Err(refusal) => write!(out, "ERR {refusal}"),
            Event::Waiting => words(&["WAITING"]),
            Event::Start(start) => write!(out, "START {start}"),
            Event::Moved(mark, Cell { row, col }) => words(&[
                "MOVED ",
                mark.as_str(),
                " ",
                Digits::new().format(*row),
                " ",
                Digits::new().format(*col),
            ]),
            Event::Board(board) => words(&["BOARD "]).and_then(|()| board.write_to(out)),
            Event::Turn(turn) => {
                let millis = turn.time.as_millis() as u64;
                words(&["TURN ", turn.mark.as_str(), " ms=", Digits::new().format(millis)])?;
                if let Some(left) = turn.left {
                    write!(out, " left={}", left.as_millis())?;
                }
                write_cells(out, "legal", turn.legal.as_deref().unwrap_or_default())
            }
            Event::Result(result) => write!(out, "RESULT {result}"),
            Event::Bye(farewell) => write!(out, "BYE {farewell}"),
            Event::Other(line) => words(&[line]),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}

fn write_cells(f: &mut impl fmt::Write, key: &str, cells: &[Cell]) -> fmt::Result {
    if cells.is_empty() { Ok(()) } else { write!(f, " {key}={}", CellList(cells)) }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = self.side.mark().map_or("BOTH", Mark::as_str);
        write!(f, "{} {side} {} {}", self.game, self.opponent, self.setup)?;
        write_cells(f, "moves", &self.moves)
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} you={} game={}", self.ending, self.you, self.game)?;
        write_cells(f, "line", &self.line)
    }
}
