//! What earlier searches have found of positions, from move to move of one kind of game.

use crate::rules::Setup;

/// What a search of one position found.
#[derive(Clone, Copy, Default)]
pub struct Searched {
    pub key: u64,
    /// In tenths.
    pub depth: i16,
    pub lower: i16,
    pub upper: i16,
    pub best: u16,
}

/// A newer entry takes the place of an older one.
pub struct SearchMemory {
    entries: Vec<Searched>,
    /// A power of two.
    capacity: usize,
    setup: Option<Setup>,
}

impl Default for SearchMemory {
    /// 4 MiB, once it is used.
    fn default() -> SearchMemory {
        SearchMemory::with_capacity(1 << 18)
    }
}

impl SearchMemory {
    pub fn with_capacity(capacity: usize) -> SearchMemory {
        SearchMemory { entries: Vec::new(), capacity: capacity.next_power_of_two(), setup: None }
    }

    /// Forgets all that is of another kind of game.
    pub(super) fn prepare_for(&mut self, setup: Setup) {
        if self.setup.replace(setup) != Some(setup) {
            self.entries.clear();
            self.entries.resize(self.capacity, Searched { key: u64::MAX, ..Searched::default() });
        }
    }

    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<Searched> {
        Some(self.entries[key as usize & (self.capacity - 1)]).filter(|entry| entry.key == key)
    }

    #[inline]
    pub(super) fn put(&mut self, entry: Searched) {
        self.entries[entry.key as usize & (self.capacity - 1)] = entry;
    }
}
