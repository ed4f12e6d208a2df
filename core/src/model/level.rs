//! The house bots.

use std::time::Duration;

use super::TextError;
use crate::rules::Setup;

/// How well a house bot plays.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Level {
    /// Plays any legal move.
    Random,
    /// Plays a winning move if there is one, and otherwise any legal move.
    Easy,
    /// Plays a winning move if there is one, and otherwise blocks the opponent's winning move.
    #[default]
    Medium,
    /// Searches for as long as it is allowed, on any board.
    Hard,
    /// Plays a proven best move, on boards that are small enough.
    Perfect,
}

impl Level {
    /// The largest board on which every position is solved in a moment.
    #[doc(hidden)]
    pub const MAX_PERFECT_CELLS: usize = 20;

    /// How long [`Level::Hard`] thinks unless it is told, and the most that it may be told.
    pub(crate) const USUAL_THINK: Duration = Duration::from_millis(500);
    pub(crate) const MAX_THINK: Duration = Duration::from_secs(10);

    /// Checks that this level can play this kind of game.
    ///
    /// # Errors
    /// For [`Level::Perfect`] on a board of more than 20 cells, naming the levels that do work.
    pub fn check(self, setup: Setup) -> Result<(), TextError> {
        if self == Level::Perfect && setup.size().area() > Level::MAX_PERFECT_CELLS {
            return Err(TextError::new(
                "perfect plays only boards of up to 20 cells. Use random, easy, medium or hard",
            ));
        }
        Ok(())
    }
}
