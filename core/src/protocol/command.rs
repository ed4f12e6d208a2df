//! What a client says.

use std::fmt;

use crate::model::{GameId, Level, Name, PlayOptions, Pool, Reason, Secret, TournamentPlan};
use crate::picture::Style;
use crate::rules::{Cell, Size};

/// Which lines a connection is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Mode {
    /// The lines for programs, and the lines for people after a `#`.
    #[default]
    Mixed,
    /// Only the lines for programs.
    Bot,
    /// Only the lines for people: sentences and pictures of the board.
    Human,
    /// As [`Mode::Human`], with a terminal's colours.
    #[strum(to_string = "colour", serialize = "color")]
    Colour,
    /// The lines for programs, with extra lines for a program that draws the game.
    Display,
}

/// The cell that a `MOVE` names, which need not be on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A row and a column, counted from 0.
    RowCol(i64, i64),
    /// A cell's number, counted from 1 in reading order.
    Number(i64),
}

impl Target {
    /// The cell on a board of this `size`, or `None` if the target is off that board.
    pub fn on(self, size: Size) -> Option<Cell> {
        match self {
            Target::RowCol(row, col) => Some(Cell::new(row.try_into().ok()?, col.try_into().ok()?))
                .filter(|&cell| size.contains(cell)),
            Target::Number(number) => size.cell_numbered(number.try_into().ok()?),
        }
    }
}

impl From<Cell> for Target {
    fn from(cell: Cell) -> Target {
        Target::RowCol(cell.row.into(), cell.col.into())
    }
}

/// One line from a client. `protocol.md` describes each.
#[derive(Clone, Debug, PartialEq, Eq, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(Verb),
    doc = "The word that begins a command. Each [`Command`] has a verb of the same name.",
    derive(PartialOrd, Ord, Hash),
    derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray),
    strum(serialize_all = "UPPERCASE", ascii_case_insensitive),
    non_exhaustive
)]
#[non_exhaustive]
pub enum Command {
    /// Takes a cell.
    Move(Target),
    /// Plays a house bot.
    Bot(Level, Box<PlayOptions>),
    /// Meets another player.
    Play(Box<PlayOptions>),
    /// Plays both sides.
    Solo(Box<PlayOptions>),
    /// Repeats the last choice of game.
    Again,
    /// Gives up the game. A client that relays for a failed program may give the reason.
    Resign(Option<Reason>),
    /// Takes a name.
    Name(Name),
    /// Picks which lines are sent.
    Mode(Mode),
    /// Closes the connection.
    Quit,
    /// Asks for a good move.
    Hint,
    /// Stops waiting, or resigns.
    Leave,
    /// Asks for the board.
    Board,
    /// Asks for the last result.
    Result,
    /// Picks how the board is drawn.
    Style(Style),
    /// Asks for the server's counts.
    Stats,
    /// Asks for an echo.
    Ping(Option<String>),
    /// Asks about the commands, or one of them.
    Help(Option<Verb>),
    /// Makes an account and logs in to it.
    Register(Name),
    /// Logs in, and returns to the account's running game if it has one.
    Login(Name, Secret),
    /// Asks for a token with which a guest can come back.
    Token,
    /// Returns to a guest's name and running game, by the guest's token.
    Resume(Secret),
    /// Asks for an account's ratings.
    Rating(Option<Name>),
    /// Asks for the highest ratings in a pool.
    Top(Pool),
    /// Asks for a player's latest games.
    History(Option<Name>),
    /// Asks for a finished game, with its room if it had one.
    Record(GameId, Option<Name>),
    /// Asks for the running games.
    Games,
    /// Follows a running game, with its room if it has one.
    Watch(GameId, Option<Name>),
    /// Opens a tournament.
    Host(Name, Box<TournamentPlan>),
    /// Joins a tournament, or asks for the next game in it.
    Enter(Name),
    /// Starts a tournament that you host.
    Begin(Name),
    /// Asks for a tournament's table. Without an id, the newest tournament of that name is meant.
    Standings(Name, Option<GameId>),
    /// Takes back your last move, in a game with no other player.
    Undo,
    /// Stops a tournament that you host.
    End(Name),
    /// Leaves a tournament, forfeiting the games that you have left.
    Withdraw(Name),
    /// Asks for the unfinished tournaments.
    Tournaments,
    /// Takes an entrant out of a tournament that you host. The tournament's name comes first.
    Remove(Name, Name),
}

impl Command {
    /// The `MOVE` that takes `cell`.
    pub fn move_to(cell: Cell) -> Command {
        Command::Move(cell.into())
    }

    /// The word that begins this command and its `OK`.
    pub fn verb(&self) -> Verb {
        Verb::from(self)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = |f: &mut fmt::Formatter<'_>, options: &PlayOptions| {
            if *options == PlayOptions::default() { Ok(()) } else { write!(f, " {options}") }
        };
        self.verb().fmt(f)?;
        match self {
            Command::Move(Target::RowCol(row, col)) => write!(f, " {row} {col}"),
            Command::Move(Target::Number(number)) => write!(f, " {number}"),
            Command::Play(chosen) | Command::Solo(chosen) => options(f, chosen),
            Command::Bot(level, chosen) => write!(f, " {level}").and_then(|()| options(f, chosen)),
            Command::Name(name)
            | Command::Register(name)
            | Command::Rating(Some(name))
            | Command::History(Some(name))
            | Command::Enter(name)
            | Command::Begin(name)
            | Command::End(name)
            | Command::Withdraw(name)
            | Command::Standings(name, None) => write!(f, " {name}"),
            Command::Standings(name, Some(id)) => write!(f, " {name} id={id}"),
            Command::Remove(name, entrant) => write!(f, " {name} {entrant}"),
            Command::Resign(Some(reason)) => write!(f, " {reason}"),
            Command::Login(name, key) => write!(f, " {name} {}", key.reveal()),
            Command::Resume(token) => write!(f, " {}", token.reveal()),
            Command::Top(pool) => write!(f, " {pool}"),
            Command::Record(game, None) | Command::Watch(game, None) => write!(f, " {game}"),
            Command::Record(game, Some(room)) | Command::Watch(game, Some(room)) => {
                write!(f, " {game} room={room}")
            }
            Command::Host(name, plan) => write!(f, " {name} {plan}"),
            Command::Mode(mode) => write!(f, " {mode}"),
            Command::Style(style) => write!(f, " {style}"),
            Command::Ping(Some(word)) => write!(f, " {word}"),
            Command::Help(Some(verb)) => write!(f, " {verb}"),
            _ => Ok(()),
        }
    }
}
