//! Why a kind of game, a position or a move is refused.

use super::mark::Mark;

/// Why there is no such game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A side is 0, too long or not a number.
    #[error("a size is one number or two, such as 4 or 4x5, each from 1 to 255")]
    Size,
    /// No line of this length fits.
    #[error("k must be from 1 to the longer side")]
    LineLength,
    /// Ultimate has one shape.
    #[error("ultimate is played on 9x9 with k=3")]
    UltimateShape,
    /// Only ultimate has small boards to count.
    #[error("tiebreak=boards goes only with rules=ultimate")]
    Tiebreak,
}

/// Why a move is refused. A refused move changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
    /// The other player must move.
    #[error("it is the other player's turn")]
    NotYourTurn,
    /// There is no such cell.
    #[error("the cell is off the board")]
    OffBoard,
    /// The cell holds this mark.
    #[error("the cell holds {0}")]
    Occupied(Mark),
    /// Under ultimate, the cell is free but its small board is not in play.
    #[error("the cell is in a small board that is not in play")]
    WrongBoard,
}

/// Why a board is not a position of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// The text is not a board.
    #[error(transparent)]
    Board(#[from] BoardError),
    /// The board's size is not the setup's.
    #[error("the board is not of the game's size")]
    Size,
    /// The players cannot have taken turns.
    #[error("X moves first, so X must have as many marks as O, or one more")]
    Counts,
    /// Somebody moved after the game was decided.
    #[error("a mark was placed after a line had ended play")]
    PlayedOn,
}

/// Why a text is not a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// A character that is neither a mark nor a free cell.
    #[error("{0:?} is no mark: a cell is X, O or -")]
    NotAMark(char),
    /// The rows differ in length.
    #[error("every row must have the same number of cells, as in XO-/-X-/--O")]
    Ragged,
    /// There are no cells, or too many.
    #[error("a board has 1 to 255 rows and columns")]
    Size,
}
