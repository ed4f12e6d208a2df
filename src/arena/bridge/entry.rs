//! The tournament that a bridge has asked to play in, and which `FINISHED` is its own.
//!
//! A login brings the news of any tournament that ended while an earlier run was stopped.

use crate::model::Name;

pub struct TournamentEntry {
    name: Name,
    is_accepted: bool,
    /// From a `FINISHED` that came before that, and so may be of an earlier one of this name.
    early_place: Option<usize>,
}

impl TournamentEntry {
    pub fn new(name: Name) -> TournamentEntry {
        TournamentEntry { name, is_accepted: false, early_place: None }
    }

    /// The server has taken the entry, or has given it a game.
    pub fn accept(&mut self) {
        self.is_accepted = true;
    }

    /// Takes a `FINISHED`, and tells whether it is surely the end of this tournament.
    pub fn is_ended_by(&mut self, name: &Name, place: usize) -> bool {
        if *name != self.name {
            return false;
        }
        self.early_place = Some(place);
        self.is_accepted
    }

    /// The name and the place, if a refusal to find it means that it had ended already.
    pub fn end_before_entry(&self) -> Option<(Name, usize)> {
        let place = self.early_place.filter(|_| !self.is_accepted)?;
        Some((self.name.clone(), place))
    }
}
