//! The kinds of wait that a report has a row for.

use std::fmt;
use std::str::FromStr;

use crate::model::TextError;
use crate::model::notation::excerpt;
use crate::protocol::Verb;

/// One row of a report. They are ordered as a game meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    /// From connecting to the greeting.
    Connect,
    /// From choosing a game to its `START`.
    Pairing,
    /// From a `MOVE` to its `OK`.
    Move,
    /// From a move to the house bot's reply.
    Opponent,
    /// From the last move to the `RESULT`.
    Result,
    /// From any other command to its answer.
    Command(Verb),
    /// From a line that is not a command, or a move that is refused, to its `ERR`.
    Other,
}

impl Operation {
    /// The operation that a line with this verb begins.
    pub fn begun_by(verb: Option<Verb>) -> Operation {
        match verb {
            Some(Verb::Move) => Operation::Move,
            Some(Verb::Play | Verb::Bot | Verb::Solo | Verb::Again | Verb::Enter) => {
                Operation::Pairing
            }
            Some(verb) => Operation::Command(verb),
            None => Operation::Other,
        }
    }

    /// Whether every game has it, so that it cannot be over before the measured time begins.
    pub fn is_part_of_a_game(self) -> bool {
        (Operation::Pairing..=Operation::Result).contains(&self)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Operation::Connect => "connect",
            Operation::Pairing => "pairing",
            Operation::Move => "move",
            Operation::Opponent => "opponent",
            Operation::Result => "result",
            Operation::Command(Verb::Result) => "result-command",
            Operation::Command(verb) => return f.pad(&verb.to_string().to_lowercase()),
            Operation::Other => "other",
        })
    }
}

impl FromStr for Operation {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Operation, TextError> {
        let others = [Operation::Connect, Operation::Opponent, Operation::Result, Operation::Other];
        let of_commands = Verb::all().map(|verb| Operation::begun_by(Some(verb)));
        let mut all = others.into_iter().chain(of_commands);
        all.find(|operation| operation.to_string() == text).ok_or_else(|| {
            TextError::new(format!(
                "\"{}\" is not an operation. Use connect, pairing, move, opponent, result, \
                 or the name of another command that the test sends, such as login",
                excerpt(text)
            ))
        })
    }
}

impl serde::Serialize for Operation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
