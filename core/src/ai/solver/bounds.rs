//! What is known of a score.

use super::Eval;

/// The score lies from `lower` to `upper`.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub lower: Eval,
    pub upper: Eval,
}

impl Bounds {
    pub fn exactly(score: Eval) -> Bounds {
        Bounds { lower: score, upper: score }
    }

    /// Whether the score is `goal` or more, if the bounds settle it.
    #[inline]
    pub fn answer(self, goal: Eval) -> Option<bool> {
        if self.lower >= goal {
            Some(true)
        } else if self.upper < goal {
            Some(false)
        } else {
            None
        }
    }
}
