//! What can be told of a position without searching: bounds on its score and the moves worth trying.

use super::bounds::Bounds;
use super::{Eval, MAX_CELLS};
use crate::rules::Setup;
use crate::rules::packed::{self, Cells, Window, bits};

/// The marks of the player to move, and of the other. Nobody has a line.
#[derive(Clone, Copy)]
pub struct Position {
    pub own: Cells,
    pub other: Cells,
}

impl Position {
    pub fn after(self, cell: Cells) -> Position {
        Position { own: self.other, other: self.own | cell }
    }
}

pub struct Survey {
    pub bounds: Bounds,
    /// Moves among which there is a best one. None of them makes a line.
    pub candidates: Cells,
    /// The position with cells that no longer matter made alike, so that it stands for many.
    pub essence: Position,
}

/// One player's chances of a line.
#[derive(Default)]
struct Prospects {
    /// The cells that complete one.
    finishers: Cells,
    /// The cells of every window that is still open, spoilers included.
    relevant: Cells,
    /// The sum over open windows of `CERTAIN`, halved for each cell missing.
    potential: u32,
    fewest_missing: Option<u32>,
}

const CERTAIN: u32 = 1 << MAX_CELLS;

pub struct Surveyor {
    windows: Vec<Window>,
    board: Cells,
    line_wins: bool,
}

impl Surveyor {
    pub fn new(setup: Setup) -> Surveyor {
        Surveyor {
            windows: packed::windows(setup),
            board: (1 << setup.size().area()) - 1,
            line_wins: setup.line_wins(),
        }
    }

    pub fn free(&self, position: Position) -> Cells {
        self.board & !(position.own | position.other)
    }

    /// The mover's score if taking `cell` makes a line.
    pub fn score_if_final(&self, position: Position, cell: Cells) -> Option<Eval> {
        let free = self.free(position).count_ones() as Eval;
        let makes_line = self.prospects(position.own, position.other).finishers & cell != 0;
        makes_line.then_some(if self.line_wins { free } else { -free })
    }

    #[inline]
    fn prospects(&self, own: Cells, other: Cells) -> Prospects {
        let mut prospects = Prospects::default();
        for window in &self.windows {
            let Some(missing) = window.missing(own, other) else { continue };
            let count = missing.count_ones();
            prospects.finishers |= if count == 1 { missing } else { 0 };
            prospects.relevant |= window.cells | window.spoilers;
            prospects.potential += CERTAIN >> count;
            prospects.fewest_missing =
                Some(prospects.fewest_missing.map_or(count, |n| n.min(count)));
        }
        prospects
    }

    #[inline]
    pub fn survey(&self, position: Position) -> Survey {
        let free = self.free(position);
        let count = free.count_ones() as Eval;
        let mine = self.prospects(position.own, position.other);
        let theirs = self.prospects(position.other, position.own);
        // The worth of each player's line at the soonest, or 0 if there is no time for one.
        let soonest = |prospects: &Prospects, wait: Eval| {
            prospects
                .fewest_missing
                .map_or(0, |missing| (count + 2 - wait - 2 * missing as Eval).max(0))
        };
        let (my_line, their_line) = (soonest(&mine, 0), soonest(&theirs, 1));
        let dead = self.board & !(mine.relevant | theirs.relevant);
        // Dead cells are all alike, so one stands for the rest.
        let distinct = free & !dead | bits(free & dead).next().map_or(0, |index| 1 << index);
        let (bounds, candidates) = if !self.line_wins {
            // Lu: a player can avoid every line whose potential is this low. Moving last doubles it.
            let risk = |prospects: &Prospects, moves_last: bool, line: Eval| {
                if prospects.potential << u32::from(moves_last) < CERTAIN { 0 } else { line }
            };
            let (lower, upper) =
                (-risk(&mine, count % 2 == 1, my_line), risk(&theirs, count % 2 == 0, their_line));
            match distinct & !mine.finishers {
                0 => (Bounds::exactly(-count), 0),
                safe => (Bounds { lower, upper }, safe),
            }
        } else if mine.finishers != 0 {
            (Bounds::exactly(count), 0)
        } else if theirs.finishers.count_ones() > 1 {
            (Bounds::exactly(1 - count), 0)
        } else {
            // Erdős and Selfridge: a blocker can stop every line whose potential is this low.
            let upper = if mine.potential < CERTAIN / 2 { 0 } else { my_line };
            let lower = if theirs.potential < CERTAIN { 0 } else { -their_line };
            (
                Bounds { lower, upper },
                if theirs.finishers == 0 { distinct } else { theirs.finishers },
            )
        };
        // A dead cell held by both players still closes every window that it closed.
        let spent = dead & !free;
        let essence = Position { own: position.own | spent, other: position.other | spent };
        Survey { bounds, candidates, essence }
    }

    /// The `candidates`, likeliest first: those in the fullest windows, or in the emptiest where a
    /// line loses.
    #[inline]
    pub fn in_order_of_promise(
        &self,
        position: Position,
        candidates: Cells,
    ) -> impl Iterator<Item = Cells> + use<> {
        let mut promise = [0i32; MAX_CELLS];
        let sign = if self.line_wins { 1 } else { -1 };
        for window in &self.windows {
            let own = window.missing(position.own, position.other);
            for missing in own.into_iter().chain(window.missing(position.other, position.own)) {
                let weight = sign * (CERTAIN >> missing.count_ones()) as i32;
                for index in bits(missing & candidates) {
                    promise[index] += weight;
                }
            }
        }
        let mut left = candidates;
        std::iter::from_fn(move || {
            let mut best = bits(left).next()?;
            for index in bits(left) {
                if promise[index] >= promise[best] {
                    best = index;
                }
            }
            left ^= 1 << best;
            Some(1 << best)
        })
    }
}
