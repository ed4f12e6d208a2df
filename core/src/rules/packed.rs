//! The lines of a small board as bit sets, for searches that visit millions of positions.

use super::board::Board;
use super::geometry::{Direction, Size};
use super::mark::Mark;
use super::setup::Setup;

/// A set of cells, one bit each in reading order. The board has at most 32.
pub(crate) type Cells = u32;

/// A place where a line could lie. A player has a line if they hold all `cells` and no `spoilers`.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub cells: Cells,
    /// The cells at either end that would make the run too long.
    pub spoilers: Cells,
}

impl Window {
    /// The cells that the holder of `own` still needs for a line here, if one is still possible.
    #[inline]
    pub fn missing(self, own: Cells, other: Cells) -> Option<Cells> {
        (self.cells & other == 0 && self.spoilers & own == 0).then_some(self.cells & !own)
    }
}

/// Every window of the board. It is not for ultimate, whose lines are of small boards.
pub(crate) fn windows(setup: Setup) -> Vec<Window> {
    let (size, k) = (setup.size(), i16::from(setup.k()));
    let mut windows = Vec::new();
    for first in size.cells() {
        for direction in Direction::ALL {
            // A cell that is off the board has no bit.
            let bit =
                |steps| size.step(first, direction, steps).map_or(0, |at| 1 << size.index_of(at));
            if bit(k - 1) != 0 {
                let spoilers = if setup.counts_overlines() { 0 } else { bit(-1) | bit(k) };
                windows.push(Window { cells: (0..k).map(bit).sum(), spoilers });
            }
        }
    }
    windows
}

/// The windows of one line of `length` cells, in order along it.
pub(crate) fn windows_along(setup: Setup, length: u8) -> Vec<Window> {
    let line = Size::new(1, length)
        .and_then(|size| Setup::new(size, setup.k())?.with_ruleset(setup.ruleset()));
    line.map(windows).unwrap_or_default()
}

pub(crate) fn held_by(board: &Board, mark: Mark) -> Cells {
    let held = board.marks().filter(|&(_, holder)| holder == mark);
    held.map(|(cell, _)| 1 << board.size().index_of(cell)).sum()
}

/// The numbers of the bits that are set.
#[inline]
pub(crate) fn bits(set: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut set: u64 = set.into();
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
