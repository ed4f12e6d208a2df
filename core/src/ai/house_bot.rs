//! A house level as a player. This is the only file of `ai` that reads a clock.

use std::fmt;
use std::time::{Duration, Instant};

use super::{Searcher, advise_with, share_of};
use crate::model::Level;
use crate::rules::{Cell, Game};

/// A house bot that plays in your own process, with no daemon.
pub struct HouseBot {
    level: Level,
    seed: u64,
    think_time: Duration,
    searcher: Searcher,
}

impl HouseBot {
    /// Creates a bot that plays at `level`.
    ///
    /// The same `seed` gives the same moves. The exception is [`Level::Hard`], whose moves also depend
    /// on how far it can search in its think time.
    pub fn new(level: Level, seed: u64) -> HouseBot {
        HouseBot { level, seed, think_time: Level::USUAL_THINK, searcher: Searcher::default() }
    }

    /// Sets how long [`Level::Hard`] searches for each move. The default is half a second.
    pub fn with_think_time(self, think_time: Duration) -> HouseBot {
        HouseBot { think_time, ..self }
    }

    /// Chooses a move for the next player, without playing it. The search blocks the calling thread.
    ///
    /// Returns `None` if the game is over, or if the level cannot play this kind of game.
    /// [`Level::check`] tells you whether it can.
    pub fn choose_move(&mut self, game: &Game) -> Option<Cell> {
        self.seed = self.seed.wrapping_add(1);
        let allowed = if self.level == Level::Hard { self.think_time } else { Duration::MAX };
        let began = Instant::now();
        let budget = || share_of(allowed, began.elapsed());
        Some(advise_with(&mut self.searcher, self.level, game, self.seed, &budget)?.cell)
    }
}

impl fmt::Debug for HouseBot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HouseBot").field("level", &self.level).finish_non_exhaustive()
    }
}
