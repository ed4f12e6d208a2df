//! Cells, board sizes and the directions in which lines run.

use std::fmt;
use std::str::FromStr;

use super::errors::SetupError;

/// A position on a board, given by its row and column. Cells sort by row, and then by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The row, counted from 0 at the top.
    pub row: u8,
    /// The column, counted from 0 at the left.
    pub col: u8,
}

impl Cell {
    /// The cell at `row` and `col`. This does not check that the cell is on a board.
    pub const fn new(row: u8, col: u8) -> Cell {
        Cell { row, col }
    }
}

/// Formats the cell as a player types it: the row, a space and the column.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.row, self.col)
    }
}

/// One step along a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Direction {
    down: i16,
    right: i16,
}

impl Direction {
    pub const ROW: Direction = Direction { down: 0, right: 1 };
    pub const COLUMN: Direction = Direction { down: 1, right: 0 };
    pub const DIAGONALS: [Direction; 2] =
        [Direction { down: 1, right: 1 }, Direction { down: 1, right: -1 }];
    /// Each of these steps forward in reading order.
    pub const ALL: [Direction; 4] =
        [Self::ROW, Self::COLUMN, Self::DIAGONALS[0], Self::DIAGONALS[1]];
}

/// How many rows and columns a board has: 1 to 255 of each. Its text form is `4x5`, or `4` for 4x4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size {
    rows: u8,
    cols: u8,
}

impl Size {
    /// The classic 3x3 board.
    pub const CLASSIC: Size = Size { rows: 3, cols: 3 };
    pub(crate) const ULTIMATE: Size = Size { rows: 9, cols: 9 };

    /// A size of `rows` by `cols`.
    ///
    /// # Errors
    /// Returns [`SetupError::Size`] if `rows` or `cols` is 0.
    pub fn new(rows: u8, cols: u8) -> Result<Size, SetupError> {
        if rows == 0 || cols == 0 { Err(SetupError::Size) } else { Ok(Size { rows, cols }) }
    }

    /// The number of rows.
    pub fn rows(self) -> u8 {
        self.rows
    }

    /// The number of columns.
    pub fn cols(self) -> u8 {
        self.cols
    }

    /// The number of cells.
    pub fn area(self) -> usize {
        usize::from(self.rows) * usize::from(self.cols)
    }

    /// Whether `cell` is on a board of this size.
    pub fn contains(self, cell: Cell) -> bool {
        cell.row < self.rows && cell.col < self.cols
    }

    /// Every cell, in reading order.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.rows).flat_map(move |row| (0..self.cols).map(move |col| Cell::new(row, col)))
    }

    /// The cell with this `number`, counted from 1 in reading order, or `None` if it is off the board.
    pub fn cell_numbered(self, number: usize) -> Option<Cell> {
        (1..=self.area()).contains(&number).then(|| self.cell_at(number - 1))
    }

    /// The number of `cell`, counted from 1 in reading order, or `None` if it is off the board.
    pub fn number_of(self, cell: Cell) -> Option<usize> {
        self.contains(cell).then(|| self.index_of(cell) + 1)
    }

    pub(crate) fn centre(self) -> Cell {
        Cell::new(self.rows / 2, self.cols / 2)
    }

    pub(crate) fn index_of(self, cell: Cell) -> usize {
        usize::from(cell.row) * usize::from(self.cols) + usize::from(cell.col)
    }

    pub(crate) fn cell_at(self, index: usize) -> Cell {
        let cols = usize::from(self.cols);
        Cell::new((index / cols) as u8, (index % cols) as u8)
    }

    /// The cell `steps` away from `cell`, backwards if negative, or `None` past the edge.
    #[inline]
    pub(crate) fn step(self, cell: Cell, direction: Direction, steps: i16) -> Option<Cell> {
        let row = u8::try_from(i16::from(cell.row) + direction.down * steps).ok()?;
        let col = u8::try_from(i16::from(cell.col) + direction.right * steps).ok()?;
        Some(Cell::new(row, col)).filter(|&cell| self.contains(cell))
    }
}

impl FromStr for Size {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Size, SetupError> {
        let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side = |text: &str| text.trim().parse().map_err(|_| SetupError::Size);
        Size::new(side(rows)?, side(cols)?)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}
