//! Bounds that a search has proven, shared among positions that mirror each other.

use super::Eval;
use super::bounds::Bounds;
use super::survey::Position;
use crate::rules::Setup;
use crate::rules::packed::Cells;

/// The image of each seven cells of a board under one symmetry.
type Symmetry = [[Cells; 128]; 3];

/// 16 MiB at most. A newer entry takes the place of an older one.
const MAX_ENTRIES_LOG2: u32 = 21;

pub struct TranspositionTable {
    symmetries: Vec<Symmetry>,
    /// A key, then a byte for each bound. 0 is a free slot.
    entries: Vec<u64>,
}

impl TranspositionTable {
    pub fn new(setup: Setup, free_cells: u32) -> TranspositionTable {
        let size = setup.size();
        let mut symmetries = Vec::new();
        for image in setup.symmetries() {
            let mut symmetry: Symmetry = [[0; 128]; 3];
            for (index, cell) in size.cells().enumerate() {
                let (part, bit) = (&mut symmetry[index / 7], 1 << (index % 7));
                for lower in 0..bit {
                    part[bit | lower] = part[lower] | 1 << size.index_of(image(cell));
                }
            }
            symmetries.push(symmetry);
        }
        let entries = vec![0; 1 << (free_cells + 2).min(MAX_ENTRIES_LOG2)];
        TranspositionTable { symmetries, entries }
    }

    /// The same number for a position and all its mirror images, and never 0.
    #[inline]
    pub fn key(&self, position: Position) -> u64 {
        let image = |symmetry: &Symmetry, cells: Cells| {
            let part = |index: usize| symmetry[index][(cells >> (7 * index)) as usize & 127];
            u64::from(part(0) | part(1) | part(2))
        };
        let mut least = u64::MAX;
        for symmetry in &self.symmetries {
            least =
                least.min(image(symmetry, position.own) << 21 | image(symmetry, position.other));
        }
        least + 1
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Bounds> {
        let entry = self.entries[self.slot(key)];
        (entry >> 16 == key).then_some(Bounds { lower: (entry >> 8) as Eval, upper: entry as Eval })
    }

    #[inline]
    pub fn put(&mut self, key: u64, bounds: Bounds) {
        let slot = self.slot(key);
        self.entries[slot] =
            key << 16 | u64::from(bounds.lower as u8) << 8 | u64::from(bounds.upper as u8);
    }

    #[inline]
    fn slot(&self, key: u64) -> usize {
        // Fibonacci hashing: the high bits of the product mix all of the key.
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.entries.len() - 1)
    }
}
