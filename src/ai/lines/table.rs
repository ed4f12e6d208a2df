//! What earlier searches have found of positions, from move to move of one kind of game.

use crate::rules::Setup;

/// What a search of one position found.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub key: u64,
    /// In tenths.
    pub depth: i16,
    pub lower: i16,
    pub upper: i16,
    pub best: u16,
}

/// A newer entry takes the place of an older one.
pub struct Table {
    entries: Vec<Entry>,
    /// A power of two.
    capacity: usize,
    setup: Option<Setup>,
}

impl Default for Table {
    /// 4 MiB, once it is used.
    fn default() -> Table {
        Table::with_capacity(1 << 18)
    }
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Table {
        Table { entries: Vec::new(), capacity: capacity.next_power_of_two(), setup: None }
    }

    /// Forgets all that is of another kind of game.
    pub(super) fn prepare_for(&mut self, setup: Setup) {
        if self.setup.replace(setup) != Some(setup) {
            self.entries.clear();
            self.entries.resize(self.capacity, Entry { key: u64::MAX, ..Entry::default() });
        }
    }

    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<Entry> {
        Some(self.entries[key as usize & (self.capacity - 1)]).filter(|entry| entry.key == key)
    }

    #[inline]
    pub(super) fn put(&mut self, entry: Entry) {
        self.entries[entry.key as usize & (self.capacity - 1)] = entry;
    }
}
