//! The languages that programs speak, as text to and from the wire's terms. No I/O.

pub mod codingame;
pub mod gomocup;

use std::time::Duration;

use super::error::ProgramError;
use crate::model::GameOptions;
use crate::protocol::{Command, Request, Verb};
use crate::rules::{Setup, Size};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Dialect {
    /// The wire's own lines
    #[default]
    Noughts,
    /// Piskvork's brain protocol, for five in a row
    Gomocup,
    /// CodinGame's, for 3x3 and ultimate
    Codingame,
}

/// What a line from a program means.
#[derive(Debug, PartialEq)]
pub enum ProgramOutput {
    Nothing,
    /// A line for the server, with its verb.
    Command(Verb, String),
    /// A command that the bridge sees to itself, and only acknowledges.
    Taken(Verb),
}

impl From<Command> for ProgramOutput {
    fn from(command: Command) -> ProgramOutput {
        ProgramOutput::Command(command.verb(), command.to_string())
    }
}

impl Dialect {
    /// The board that is meant when none is named.
    pub fn usual_size(self) -> Option<Size> {
        if self == Dialect::Gomocup { Size::new(15, 15).ok() } else { None }
    }

    /// What its programs need on top for their first move, as they cannot be started beforehand.
    pub fn warmup(self) -> Option<Duration> {
        if self == Dialect::Codingame { Some(codingame::WARMUP) } else { None }
    }

    pub fn takes_openings(self) -> bool {
        self != Dialect::Codingame
    }

    /// Tells whether its programs can play by rules that only the server knows.
    pub fn check_unknown_rules(self) -> Result<(), ProgramError> {
        if self == Dialect::Noughts {
            return Ok(());
        }
        Err(ProgramError::Unsuited(
            "this game has rules that this noughts cannot translate; upgrade it",
        ))
    }

    /// Tells whether programs of this dialect can be told of such a game.
    pub fn check(self, options: &GameOptions) -> Result<(), ProgramError> {
        let setup = options.setup;
        let why_not = match self {
            Dialect::Gomocup if setup.k() != 5 || !setup.line_wins() || setup.restricts_moves() => {
                "gomocup engines play only five in a row, standard or exact; try --size 15"
            }
            Dialect::Codingame if setup != Setup::default() && !setup.restricts_moves() => {
                "codingame bots play only 3x3 and --rules ultimate"
            }
            Dialect::Codingame if !options.opening.is_empty() => {
                "codingame bots cannot be told an opening"
            }
            _ => return Ok(()),
        };
        Err(ProgramError::Unsuited(why_not))
    }
}

/// Reads a line in the wire's own dialect.
pub fn read_native(line: &str) -> Result<ProgramOutput, ProgramError> {
    let garbage = || ProgramError::garbage(line, "a command such as MOVE 1 1");
    let verb = match Request::read(line) {
        None => return Ok(ProgramOutput::Nothing),
        Some(Request::Command(command)) => command.verb(),
        Some(Request::Yes) => Verb::Again,
        // The server has the right words for a move that is badly formed.
        Some(Request::Malformed(Some(Verb::Move), _)) if line.starts_with(['M', 'm']) => Verb::Move,
        Some(_) => return Err(garbage()),
    };
    Ok(match verb {
        Verb::Again | Verb::Play | Verb::Bot | Verb::Solo | Verb::Enter | Verb::Mode => {
            ProgramOutput::Taken(verb)
        }
        _ if line.contains(|letter: char| letter.is_control() && letter != '\t') => {
            return Err(garbage());
        }
        _ => ProgramOutput::Command(verb, line.into()),
    })
}
