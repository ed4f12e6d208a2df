//! The gauntlet: the first entrant plays each of the others, in a single stage.

use super::{Format, Merit};
use crate::tournament::crosstable::Crosstable;
use crate::tournament::stage::Stage;

/// A share of the points, in parts that tell any two shares of 100,000 games apart.
const WHOLE: u64 = 1 << 40;

/// The first entrant has far more games than the others, so total points cannot rank them.
pub struct Gauntlet;

impl Format for Gauntlet {
    fn next_stage(&self, results: &Crosstable, _: &[usize]) -> Stage {
        // With an odd number of games, the first entrant is X in half of the odd ones.
        let pair = |other: usize| if other % 2 == 1 { [0, other] } else { [other, 0] };
        Stage::new((1..results.entrants().len()).map(pair), None)
    }

    fn merits(&self, results: &Crosstable) -> Vec<Merit> {
        let share = |entrant: usize| {
            if entrant == 0 {
                return WHOLE / 2;
            }
            let score = results.score(entrant, 0);
            WHOLE * u64::from(score.half_points()) / u64::from(2 * score.games().max(1))
        };
        (0..results.entrants().len()).map(|entrant| [share(entrant), 0, 0]).collect()
    }

    fn order_in_words(&self) -> &'static str {
        "the share of the points taken from the challenger. The challenger's own share counts as 50%"
    }

    fn tie_break(&self, _: &Crosstable) -> Option<(&'static str, Vec<f64>)> {
        None
    }
}
