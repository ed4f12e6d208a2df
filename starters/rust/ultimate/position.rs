//! The rules of the game: which moves are legal, and who has won.
//!
//! The nine small boards are numbered 0 to 8 in reading order, and so are the nine places within
//! a small board.

/// The game that this file implements, in the words of a START line.
pub const GAME: &str = "size=9x9 k=3 rules=ultimate tiebreak=boards";

/// The rows, columns and diagonals of a 3x3 board.
pub const LINES: [[usize; 3]; 8] = [
    [0, 1, 2],
    [3, 4, 5],
    [6, 7, 8],
    [0, 3, 6],
    [1, 4, 7],
    [2, 5, 8],
    [0, 4, 8],
    [2, 4, 6],
];

/// A player, and the mark that the player places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    X,
    O,
}

impl Mark {
    /// Returns the other player's mark.
    pub fn opponent(self) -> Mark {
        match self {
            Mark::X => Mark::O,
            Mark::O => Mark::X,
        }
    }
}

/// A cell, by its row and column. Both count from 0 at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub row: usize,
    pub col: usize,
}

/// A 3x3 board, in reading order.
pub type Board = [Option<Mark>; 9];

/// Returns whether a mark has three in a row on a board.
pub fn has_line(board: &Board, mark: Mark) -> bool {
    for [a, b, c] in LINES {
        if [board[a], board[b], board[c]] == [Some(mark); 3] {
            return true;
        }
    }
    false
}

/// The state of one game. A search can clone a position, and try a move on the clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// `small_boards[board][place]` is the mark on that place.
    pub small_boards: [Board; 9],
    /// `large_board[board]` is the winner of that small board.
    pub large_board: Board,
    /// A small board is closed once it is won or full.
    pub closed: [bool; 9],
    /// The next move must be in this small board. `None` allows any open board.
    pub next_board: Option<usize>,
    /// The player whose turn it is.
    pub to_move: Mark,
    /// The winner is `None` during the game, and after a draw.
    pub winner: Option<Mark>,
}

impl Position {
    /// Returns the empty board.
    pub fn new() -> Position {
        Position {
            small_boards: [[None; 9]; 9],
            large_board: [None; 9],
            closed: [false; 9],
            next_board: None,
            to_move: Mark::X,
            winner: None,
        }
    }

    /// Returns whether the game is won or drawn.
    pub fn is_over(&self) -> bool {
        self.winner.is_some() || !self.closed.contains(&false)
    }

    /// Returns the legal moves. There are none once the game is over.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        if self.is_over() {
            return moves;
        }
        for board in 0..9 {
            if !self.is_playable(board) {
                continue;
            }
            for place in 0..9 {
                if self.small_boards[board][place].is_none() {
                    let row = board / 3 * 3 + place / 3;
                    let col = board % 3 * 3 + place % 3;
                    moves.push(Move { row, col });
                }
            }
        }
        moves
    }

    /// Makes a legal move for the player whose turn it is.
    pub fn play(&mut self, cell: Move) {
        let mover = self.to_move;
        let board = cell.row / 3 * 3 + cell.col / 3;
        let place = cell.row % 3 * 3 + cell.col % 3;
        self.small_boards[board][place] = Some(mover);
        self.to_move = mover.opponent();

        if has_line(&self.small_boards[board], mover) {
            self.large_board[board] = Some(mover);
            self.closed[board] = true;
            if has_line(&self.large_board, mover) {
                self.winner = Some(mover);
            }
        } else if !self.small_boards[board].contains(&None) {
            self.closed[board] = true;
        }

        // The place of this move picks the small board for the next move.
        if self.closed[place] {
            self.next_board = None;
        } else {
            self.next_board = Some(place);
        }
        // begin tiebreak

        // A game with no line goes to whoever has won more small boards.
        if self.winner.is_none() && self.is_over() {
            let mut lead = 0;
            for winner in self.large_board {
                match winner {
                    Some(Mark::X) => lead += 1,
                    Some(Mark::O) => lead -= 1,
                    None => {}
                }
            }
            if lead != 0 {
                self.winner = Some(if lead > 0 { Mark::X } else { Mark::O });
            }
        }
        // end tiebreak
    }

    /// Returns whether the next move may be in this small board.
    fn is_playable(&self, board: usize) -> bool {
        match self.next_board {
            Some(next_board) => board == next_board,
            None => !self.closed[board],
        }
    }
}
