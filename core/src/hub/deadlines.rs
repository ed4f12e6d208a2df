//! Every deadline, in one order.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::ids::{Moment, PlayerId};
use crate::model::GameId;
use crate::store::api::QueryId;
use crate::tournament::TournamentId;

/// What a deadline is for. Each has at most one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timer {
    Turn(GameId),
    Pairing(PlayerId),
    Idle(PlayerId),
    Audience(GameId),
    Login(QueryId),
    Tournament(TournamentId),
    Grace,
    /// The end of a shutdown's wait for the store.
    LastWrites,
}

#[derive(Default)]
pub struct Deadlines {
    in_order: BTreeSet<(Moment, Timer)>,
    by_timer: FxHashMap<Timer, Moment>,
}

impl Deadlines {
    pub fn set(&mut self, timer: Timer, due: Moment) {
        if let Some(earlier) = self.by_timer.insert(timer, due) {
            self.in_order.remove(&(earlier, timer));
        }
        self.in_order.insert((due, timer));
    }

    /// Keeps an earlier deadline, for a timer whose owner sets it again if it fires too soon.
    pub fn set_no_later_than(&mut self, timer: Timer, due: Moment) {
        if self.by_timer.get(&timer).is_none_or(|&earlier| due < earlier) {
            self.set(timer, due);
        }
    }

    pub fn cancel(&mut self, timer: Timer) {
        if let Some(due) = self.by_timer.remove(&timer) {
            self.in_order.remove(&(due, timer));
        }
    }

    pub fn next(&self) -> Option<Moment> {
        self.in_order.first().map(|&(due, _)| due)
    }

    pub fn pop_due(&mut self, now: Moment) -> Option<Timer> {
        let &(_, timer) = self.in_order.first().filter(|&&(due, _)| due <= now)?;
        self.cancel(timer);
        Some(timer)
    }
}
