//! What is known of a score.

use super::Score;

/// The score lies from `lower` to `upper`.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub lower: Score,
    pub upper: Score,
}

impl Bounds {
    pub fn exactly(score: Score) -> Bounds {
        Bounds { lower: score, upper: score }
    }

    /// Whether the score is `goal` or more, if the bounds settle it.
    pub fn answer(self, goal: Score) -> Option<bool> {
        (self.lower >= goal || self.upper < goal).then_some(self.lower >= goal)
    }
}
