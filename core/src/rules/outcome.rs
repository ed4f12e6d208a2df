//! How play on the board ended.

use super::geometry::Cell;
use super::mark::Mark;

/// How a finished game came out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// Somebody made a line.
    Line {
        /// Whoever made it or, under misere, their opponent.
        winner: Mark,
        /// One whole run, in reading order. Under ultimate these are small boards, 0 to 2 each way.
        line: Vec<Cell>,
    },
    /// Ultimate with the boards tie-break ended with no line.
    Boards {
        /// Whoever won more small boards.
        winner: Mark,
    },
    /// No move is left and nobody won.
    Draw,
}

impl Outcome {
    /// Who won, or `None` for a draw.
    pub fn winner(&self) -> Option<Mark> {
        match *self {
            Outcome::Line { winner, .. } | Outcome::Boards { winner } => Some(winner),
            Outcome::Draw => None,
        }
    }

    /// The line that ended the game, which is empty if there was none.
    pub fn line(&self) -> &[Cell] {
        match self {
            Outcome::Line { line, .. } => line,
            _ => &[],
        }
    }
}
