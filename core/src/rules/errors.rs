//! Why a kind of game, a position or a move is refused.

use super::mark::Mark;

/// Why a [`Size`](super::Size) or a [`Setup`](super::Setup) is not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The number of rows or columns is 0, more than 255, or not a number.
    #[error("a size is one number or two, such as 4 or 4x5, each from 1 to 255")]
    Size,
    /// The line length `k` is 0, or more than the longer side of the board.
    #[error("k must be from 1 to the longer side")]
    LineLength,
    /// Ultimate tic-tac-toe was requested with a size other than 9x9, or a `k` other than 3.
    #[error("ultimate is played on 9x9 with k=3")]
    UltimateShape,
    /// The tiebreak by small boards was requested for a ruleset other than ultimate.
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
    /// The cell is outside the board.
    #[error("the cell is off the board")]
    OffBoard,
    /// The cell already holds the given mark.
    #[error("the cell holds {0}")]
    Occupied(Mark),
    /// In ultimate tic-tac-toe, the cell is free, but the move must be made in another small board.
    #[error("the cell is in a small board that is not in play")]
    WrongBoard,
}

/// Why a board is not a valid position of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// The text cannot be parsed as a board.
    #[error(transparent)]
    Board(#[from] BoardError),
    /// The size of the board differs from the size in the [`Setup`](super::Setup).
    #[error("the board's size differs from the game's size")]
    Size,
    /// The numbers of marks are impossible. X must have as many marks as O, or one more.
    #[error("X moves first, so X must have as many marks as O, or one more")]
    Counts,
    /// A mark was placed after a line had already ended the game.
    #[error("a mark was placed after a line had ended the game")]
    PlayedOn,
}

/// Why a string cannot be parsed as a [`Board`](super::Board).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// The given character stands for neither a mark nor a free cell.
    #[error("{0:?} is not a mark. A cell is X, O or -")]
    NotAMark(char),
    /// The rows differ in length.
    #[error("every row must have the same number of cells, as in XO-/-X-/--O")]
    Ragged,
    /// The board has no cells, or has more than 255 rows or columns.
    #[error("a board has 1 to 255 rows and columns")]
    Size,
}
