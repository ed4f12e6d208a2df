//! The `ERR` answer.

use std::fmt;

/// The word after `ERR`, on which a program may act.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The command's arguments are wrong.
    BadArgument,
    /// The command needs a game, and there is none.
    NoGame,
    /// The opponent must move.
    NotYourTurn,
    /// The cell is off the board.
    OutOfRange,
    /// The cell is taken.
    Occupied,
    /// The cell's small board is not in play.
    WrongBoard,
    /// The first word is not a command.
    UnknownCommand,
    /// The line is longer than the limit.
    TooLong,
    /// The line is not plain UTF-8 text.
    Encoding,
    /// The command cannot be used during a game.
    InGame,
    /// The room plays another game.
    Mismatch,
    /// Somebody else has the name.
    NameTaken,
    /// You may not do that.
    Denied,
    /// Nothing has that name or id.
    NotFound,
    /// A stated limit has been reached.
    Limit,
    /// The server cannot do that now.
    Unavailable,
    /// A later server gave a code that this version does not know. The text starts with it.
    Unknown,
}

impl strum::VariantArray for ErrorCode {
    /// The codes that this version sends, which leaves out `Unknown`.
    #[rustfmt::skip]
    const VARIANTS: &[ErrorCode] = &[
        Self::BadArgument, Self::NoGame, Self::NotYourTurn, Self::OutOfRange, Self::Occupied,
        Self::WrongBoard, Self::UnknownCommand, Self::TooLong, Self::Encoding, Self::InGame,
        Self::Mismatch, Self::NameTaken, Self::Denied, Self::NotFound, Self::Limit, Self::Unavailable,
    ];
}

/// Why a command was refused. A refused command changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Refusal {
    /// The kind of mistake.
    pub code: ErrorCode,
    /// What to do instead, for people. Its wording may change.
    pub text: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            ErrorCode::Unknown => f.write_str(&self.text),
            code => write!(f, "{code} {}", self.text),
        }
    }
}

impl Refusal {
    pub(crate) fn new(code: ErrorCode, text: impl Into<String>) -> Refusal {
        Refusal { code, text: text.into() }
    }
}
