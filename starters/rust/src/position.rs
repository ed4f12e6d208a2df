//! The rules of the game: which moves are legal, and who has won.

/// The game that this file implements, in the words of a START line.
pub const GAME: &str = "size=3x3 k=3 rules=standard";

/// The height of the board.
pub const ROWS: usize = 3;
/// The width of the board.
pub const COLS: usize = 3;
/// How many marks in a row make a line.
pub const K: usize = 3;

/// One step along a row, a column and each diagonal.
pub const DIRECTIONS: [(isize, isize); 4] = [(0, 1), (1, 0), (1, 1), (1, -1)];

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

/// The state of one game. A search can clone a position, and try a move on the clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// `cells[row][col]` is the mark on that cell.
    pub cells: [[Option<Mark>; COLS]; ROWS],
    /// The player whose turn it is.
    pub to_move: Mark,
    /// How many marks are on the board.
    pub moves_played: usize,
    /// The winner is `None` during the game, and after a draw.
    pub winner: Option<Mark>,
}

impl Position {
    /// Returns the empty board.
    pub fn new() -> Position {
        Position {
            cells: [[None; COLS]; ROWS],
            to_move: Mark::X,
            moves_played: 0,
            winner: None,
        }
    }

    /// Returns whether the game is won or drawn.
    pub fn is_over(&self) -> bool {
        self.winner.is_some() || self.moves_played == ROWS * COLS
    }

    /// Returns the legal moves. There are none once the game is over.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        if self.is_over() {
            return moves;
        }
        for row in 0..ROWS {
            for col in 0..COLS {
                if self.cells[row][col].is_none() {
                    moves.push(Move { row, col });
                }
            }
        }
        moves
    }

    /// Makes a legal move for the player whose turn it is.
    pub fn play(&mut self, cell: Move) {
        let mover = self.to_move;
        self.cells[cell.row][cell.col] = Some(mover);
        self.to_move = mover.opponent();
        self.moves_played += 1;
        if self.is_in_line(cell) {
            self.winner = Some(mover);
            // misere: self.winner = Some(mover.opponent()); // Whoever makes a line loses.
        }
    }

    /// Returns whether the mark on this cell is part of a line.
    fn is_in_line(&self, cell: Move) -> bool {
        for (down, right) in DIRECTIONS {
            let ahead = self.count_beyond(cell, down, right);
            let behind = self.count_beyond(cell, -down, -right);
            if behind + 1 + ahead >= K {
                // exact: if behind + 1 + ahead == K {
                return true;
            }
        }
        false
    }

    /// Counts the equal marks that follow this cell in one direction.
    fn count_beyond(&self, cell: Move, down: isize, right: isize) -> usize {
        let Move { mut row, mut col } = cell;
        let mark = self.cells[row][col];
        let mut count = 0;
        loop {
            // A step below 0 wraps round to a huge number, which is off the board too.
            row = row.wrapping_add_signed(down);
            col = col.wrapping_add_signed(right);
            if row >= ROWS || col >= COLS || self.cells[row][col] != mark {
                return count;
            }
            count += 1;
        }
    }
}
