//! A grid of marks, its text form and the runs on it.

use std::fmt::{self, Write};
use std::str::FromStr;

use smallvec::SmallVec;

use super::errors::BoardError;
use super::geometry::{Cell, Direction, Size};
use super::mark::Mark;

/// A grid of marks. Its text form is the rows, top first, joined by `/`, with `-` for a free cell.
///
/// ```
/// use noughts::rules::{Board, Mark};
///
/// let mut board: Board = "XO-/XO-/X--".parse()?;
/// assert_eq!(board.winner_by_columns(3), Some(Mark::X));
/// assert_eq!(board.winner_by_rows(3), None);
/// board.clear();
/// assert_eq!(board.to_string(), "---/---/---");
/// # Ok::<(), noughts::rules::BoardError>(())
/// ```
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Board {
    size: Size,
    /// Each move copies a board for each player, and a small one then needs no allocation.
    cells: SmallVec<[Option<Mark>; 16]>,
}

/// An unbroken line of one mark, from its first cell in reading order.
#[derive(Clone, Copy)]
pub(super) struct Streak {
    first: Cell,
    direction: Direction,
    pub length: u8,
}

impl Streak {
    pub fn cells(self, size: Size) -> Vec<Cell> {
        let steps = 0..i16::from(self.length);
        steps.filter_map(|steps| size.step(self.first, self.direction, steps)).collect()
    }
}

// A derived `Clone` would copy cell by cell, which is slower.
impl Clone for Board {
    fn clone(&self) -> Board {
        Board { size: self.size, cells: SmallVec::from_slice(&self.cells) }
    }
}

impl Board {
    /// An empty board of this `size`.
    pub fn new(size: Size) -> Board {
        Board { size, cells: SmallVec::from_elem(None, size.area()) }
    }

    /// Erases every mark, in place.
    pub fn clear(&mut self) {
        self.cells.fill(None);
    }

    /// The number of rows and columns.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The mark on `cell`, or `None` if it is free or off the board.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<Mark> {
        if self.size.contains(cell) {
            self.cells.as_slice()[self.size.index_of(cell)]
        } else {
            None
        }
    }

    /// The cells with no mark, in reading order.
    pub fn free_cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.size.cells().filter(|&cell| self.get(cell).is_none())
    }

    /// How many cells hold `mark`.
    pub fn count(&self, mark: Mark) -> usize {
        self.cells.iter().filter(|&&cell| cell == Some(mark)).count()
    }

    /// The player who has `k` or more adjacent marks in a row, if any.
    ///
    /// If both players do, returns the player whose line starts first in reading order.
    pub fn winner_by_rows(&self, k: u8) -> Option<Mark> {
        self.winner_along(&[Direction::ROW], k)
    }

    /// The player who has `k` or more adjacent marks in a column, if any.
    ///
    /// If both players do, returns the player whose line starts first in reading order.
    pub fn winner_by_columns(&self, k: u8) -> Option<Mark> {
        self.winner_along(&[Direction::COLUMN], k)
    }

    /// The player who has `k` or more adjacent marks on any diagonal, if any.
    ///
    /// If both players do, returns the player whose line starts first in reading order.
    pub fn winner_by_diagonals(&self, k: u8) -> Option<Mark> {
        self.winner_along(&Direction::DIAGONALS, k)
    }

    fn winner_along(&self, directions: &[Direction], k: u8) -> Option<Mark> {
        self.marks().find_map(|(cell, mark)| {
            let is_long = |&direction| self.run_through(cell, mark, direction).length >= k;
            directions.iter().any(is_long).then_some(mark)
        })
    }

    /// Each taken cell with its mark, in reading order.
    pub(crate) fn marks(&self) -> impl Iterator<Item = (Cell, Mark)> + '_ {
        self.size.cells().filter_map(|cell| Some((cell, self.get(cell)?)))
    }

    /// Prints the text form, without the cost of a `Formatter`.
    #[inline]
    pub(crate) fn write_to(&self, out: &mut impl Write) -> fmt::Result {
        for (index, row) in self.cells.chunks(self.size.cols().into()).enumerate() {
            if index > 0 {
                out.write_str("/")?;
            }
            for cell in row {
                out.write_str(cell.map_or("-", Mark::as_str))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn set(&mut self, cell: Cell, mark: Option<Mark>) {
        self.cells.as_mut_slice()[self.size.index_of(cell)] = mark;
    }

    /// The run that `cell` is in, were it to hold `mark`.
    #[inline]
    pub(super) fn run_through(&self, cell: Cell, mark: Mark, direction: Direction) -> Streak {
        let (size, cells) = (self.size, self.cells.as_slice());
        let (mut first, mut last, mut length) = (cell, cell, 1);
        while let Some(previous) = size.step(first, direction, -1)
            && cells[size.index_of(previous)] == Some(mark)
        {
            (first, length) = (previous, length + 1);
        }
        while let Some(next) = size.step(last, direction, 1)
            && cells[size.index_of(next)] == Some(mark)
        {
            (last, length) = (next, length + 1);
        }
        Streak { first, direction, length }
    }
}

impl FromStr for Board {
    type Err = BoardError;

    /// Parses a board such as `XO-/-X-/--O`. Letter case, spaces and commas are ignored. A newline may
    /// replace `/`, and `.` or `_` may replace `-`.
    fn from_str(text: &str) -> Result<Board, BoardError> {
        let read_cell = |letter| match letter {
            '-' | '.' | '_' => Ok(None),
            _ => Mark::try_from(letter).map(Some).map_err(|_| BoardError::NotAMark(letter)),
        };
        let is_filler =
            |letter: &char| letter.is_whitespace() || matches!(letter, ',' | '\u{feff}');
        let mut rows = text
            .split(['/', '\n', '\r'])
            .map(|row| row.chars().filter(|letter| !is_filler(letter)).map(read_cell).collect())
            .collect::<Result<Vec<Vec<_>>, _>>()?;
        rows.retain(|row| !row.is_empty());
        let width = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != width) {
            return Err(BoardError::Ragged);
        }
        let side = |length| u8::try_from(length).map_err(|_| BoardError::Size);
        let size = Size::new(side(rows.len())?, side(width)?).map_err(|_| BoardError::Size)?;
        Ok(Board { size, cells: rows.concat().into() })
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}
