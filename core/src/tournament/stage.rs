//! The pairings that are made together, and how each has gone.

use serde::{Deserialize, Serialize};

/// Pairings that can be played side by side. No two entrants are paired twice in one stage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Fixtures are numbered in this order.
    pub pairings: Vec<StagePairing>,
    /// The entrant who has no opponent, and is given points for that.
    pub bye: Option<usize>,
}

/// Two entrants who play a series of games, with sides alternating.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StagePairing {
    /// X and O of the first game.
    pub entrants: [usize; 2],
    /// What each of the `entrants` has scored so far.
    pub half_points: [u32; 2],
    /// How many of the games are decided.
    pub games: u32,
}

impl Stage {
    /// A stage in which no game is decided. Each pair names first the X of its first game.
    pub fn new(pairs: impl IntoIterator<Item = [usize; 2]>, bye: Option<usize>) -> Stage {
        let pairing = |entrants| StagePairing { entrants, half_points: [0; 2], games: 0 };
        Stage { pairings: pairs.into_iter().map(pairing).collect(), bye }
    }

    /// The bye, once it counts. That is from the stage's first result, so that a tournament which is
    /// ended gives no points for a round that nobody played.
    pub fn counted_bye(&self) -> Option<usize> {
        self.bye.filter(|_| self.pairings.iter().any(|pairing| pairing.games > 0))
    }

    /// The two entrants of each pairing.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.pairings.iter().map(|pairing| pairing.entrants)
    }
}
