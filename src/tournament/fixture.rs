//! One game of a schedule, and how it ended.

use crate::model::{Ending, GameOptions, TournamentPlan};

/// Entrants are numbered in the order in which they entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    /// Names it within its schedule, and in the store.
    pub number: usize,
    /// Which of this pair's games it is, from 0.
    pub round: usize,
    pub x: usize,
    pub o: usize,
    /// Which of the plan's openings it starts from, if the plan has any.
    pub opening: Option<usize>,
}

impl Fixture {
    pub fn entrants(self) -> [usize; 2] {
        [self.x, self.o]
    }

    pub fn options(self, plan: &TournamentPlan) -> GameOptions {
        match self.opening {
            Some(index) => plan.game_from(&plan.openings[index]),
            None => plan.game.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixtureResult {
    pub fixture: Fixture,
    /// A void one, as when both have forfeited, is a loss for both.
    pub ending: Ending,
}
