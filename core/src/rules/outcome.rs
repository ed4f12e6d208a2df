//! How play on the board ended.

use super::geometry::Cell;
use super::mark::Mark;

/// The result of a finished game.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// A player completed a line.
    Line {
        /// The player who completed the line. Under misere rules, the winner is the other player.
        winner: Mark,
        /// All the cells of the line, in reading order. If the move completed several lines, this is
        /// one of them. In ultimate tic-tac-toe, each cell is a small board, with a row and a column
        /// from 0 to 2.
        line: Vec<Cell>,
    },
    /// An ultimate game ended with no line, and the tiebreak by small boards decided it.
    Boards {
        /// The player who won more small boards.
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

    /// The cells of the line that ended the game. The slice is empty if the game ended with no line.
    pub fn line(&self) -> &[Cell] {
        match self {
            Outcome::Line { line, .. } => line,
            _ => &[],
        }
    }
}
