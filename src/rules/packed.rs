//! The lines of a small board as bit sets, for searches that visit millions of positions.

use super::board::Board;
use super::geometry::{Cell, Size};
use super::mark::Mark;
use super::setup::Setup;

/// A set of cells, one bit each in reading order. The board has at most 32.
pub(crate) type Cells = u32;

/// A [`Window`](super::setup::Window) as bit sets.
#[derive(Clone, Copy)]
pub(crate) struct PackedWindow {
    pub cells: Cells,
    pub spoilers: Cells,
}

impl PackedWindow {
    /// The cells that the holder of `own` still needs for a line here, if one is still possible.
    #[inline]
    pub fn missing(self, own: Cells, other: Cells) -> Option<Cells> {
        (self.cells & other == 0 && self.spoilers & own == 0).then_some(self.cells & !own)
    }
}

pub(crate) fn windows(setup: Setup) -> Vec<PackedWindow> {
    let pack = |cells: &[Cell]| cells.iter().map(|&cell| 1 << setup.size().index_of(cell)).sum();
    setup
        .windows()
        .map(|window| PackedWindow { cells: pack(&window.cells), spoilers: pack(&window.spoilers) })
        .collect()
}

/// The windows of one line of `length` cells, in order along it.
pub(crate) fn windows_along(setup: Setup, length: u8) -> Vec<PackedWindow> {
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
pub(crate) fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
