//! Running games from which every player is away, in the order in which they were left.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::GameId;

/// Past this many, the oldest unrated one ends.
const MAX_GAMES: usize = 10_000;
/// Past this many rated ones, the oldest of those ends too.
const MAX_RATED_GAMES: usize = 50_000;

#[derive(Default)]
pub struct Abandoned {
    unrated: BTreeMap<u64, GameId>,
    rated: BTreeMap<u64, GameId>,
    numbers: FxHashMap<GameId, u64>,
    last_number: u64,
}

impl Abandoned {
    pub fn insert(&mut self, game: GameId, is_rated: bool) {
        self.remove(game);
        self.last_number += 1;
        self.numbers.insert(game, self.last_number);
        let games = if is_rated { &mut self.rated } else { &mut self.unrated };
        games.insert(self.last_number, game);
    }

    pub fn remove(&mut self, game: GameId) {
        if let Some(number) = self.numbers.remove(&game) {
            self.unrated.remove(&number);
            self.rated.remove(&number);
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = GameId> {
        self.numbers.keys().copied()
    }

    /// The game that must end, if there are too many.
    pub fn excess(&self) -> Option<GameId> {
        if self.rated.len() > MAX_RATED_GAMES {
            self.rated.values().next().copied()
        } else if self.numbers.len() > MAX_GAMES {
            self.unrated.values().next().copied()
        } else {
            None
        }
    }
}
