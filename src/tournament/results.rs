//! The results of a tournament so far.

use super::crosstable::Crosstable;
use super::fixture::FixtureResult;
use crate::model::{Name, Reason};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    list: Vec<FixtureResult>,
    /// Summed as the list grows, so that asking for the standings costs no more late than early.
    crosstable: Crosstable,
    games: usize,
}

impl Results {
    pub fn new(entrants: Vec<Name>) -> Results {
        Results { list: Vec::new(), crosstable: Crosstable::new(entrants), games: 0 }
    }

    /// Totals whose games are not at hand, as when the store has pruned them. The list is empty.
    pub fn from_totals(crosstable: Crosstable) -> Results {
        Results { list: Vec::new(), games: crosstable.games(), crosstable }
    }

    pub fn push(&mut self, result: FixtureResult) {
        self.crosstable.add(result.fixture.entrants(), result.ending);
        self.list.push(result);
        self.games += 1;
    }

    /// Counts games that were forfeited unplayed, which are not listed.
    pub fn add_unplayed(&mut self, pair: [usize; 2], reasons: [Option<Reason>; 2], games: usize) {
        self.crosstable.add_unplayed(pair, reasons, games as u32);
        self.games += games;
    }

    pub fn games(&self) -> usize {
        self.games
    }

    pub fn list(&self) -> &[FixtureResult] {
        &self.list
    }

    pub fn crosstable(&self) -> &Crosstable {
        &self.crosstable
    }

    pub fn entrants(&self) -> &[Name] {
        self.crosstable.names()
    }
}
