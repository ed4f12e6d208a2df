//! The two players' marks.

use std::{fmt, str::FromStr};

/// A player, and the mark that they place. X moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    /// The first player.
    X,
    /// The second player.
    O,
}

/// The error from parsing a [`Mark`] when the text is neither X nor O.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a mark is X or O")]
#[non_exhaustive]
pub struct NotAMark;

impl Mark {
    /// Both marks, in the order of play.
    pub const BOTH: [Mark; 2] = [Mark::X, Mark::O];

    /// The other player.
    pub fn opponent(self) -> Mark {
        match self {
            Mark::X => Mark::O,
            Mark::O => Mark::X,
        }
    }

    /// The mark as a capital letter.
    pub fn as_str(self) -> &'static str {
        match self {
            Mark::X => "X",
            Mark::O => "O",
        }
    }

    /// 0 for X and 1 for O, for arrays with one entry per player.
    #[doc(hidden)]
    pub fn index(self) -> usize {
        self as usize
    }
}

impl TryFrom<char> for Mark {
    type Error = NotAMark;

    /// Reads X or O in either case. Any other letter is [`NotAMark`].
    fn try_from(letter: char) -> Result<Mark, NotAMark> {
        match letter {
            'X' | 'x' => Ok(Mark::X),
            'O' | 'o' => Ok(Mark::O),
            _ => Err(NotAMark),
        }
    }
}

impl FromStr for Mark {
    type Err = NotAMark;

    fn from_str(text: &str) -> Result<Mark, NotAMark> {
        text.parse::<char>().map_err(|_| NotAMark)?.try_into()
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
