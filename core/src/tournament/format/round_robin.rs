//! The round robin: everyone plays everyone, in a single stage.

use super::{Format, Merit};
use crate::tournament::crosstable::Crosstable;
use crate::tournament::stage::Stage;

/// The order of its pairings must never change, because stored fixture numbers refer to it.
pub struct RoundRobin;

impl Format for RoundRobin {
    fn next_stage(&self, results: &Crosstable, _: &[usize]) -> Stage {
        let mut pairs = Vec::new();
        for high in 0..results.entrants().len() {
            for low in 0..high {
                // With an odd number of games, each entrant is X in about half of the odd ones.
                pairs.push(if (low + high) % 2 == 1 { [low, high] } else { [high, low] });
            }
        }
        Stage::new(pairs, None)
    }

    fn merits(&self, results: &Crosstable) -> Vec<Merit> {
        let mut merits = Vec::new();
        for (total, tie_break) in results.totals().into_iter().zip(results.sonneborn_berger()) {
            merits.push([total.half_points().into(), tie_break, total.wins.into()]);
        }
        merits
    }

    fn order_in_words(&self) -> &'static str {
        "points, then Sonneborn-Berger (points taken from each opponent, times theirs), then wins"
    }

    fn tie_break(&self, results: &Crosstable) -> Option<(&'static str, Vec<f64>)> {
        let quarters = results.sonneborn_berger();
        Some(("sonneborn_berger", quarters.iter().map(|&count| count as f64 / 4.0).collect()))
    }
}
