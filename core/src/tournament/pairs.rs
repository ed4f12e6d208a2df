//! A match as pairs of games, each an opening from both sides, and what they say of the first player.

use std::collections::HashMap;

use serde::Serialize;

use super::elo::{Z, lead_for};
use super::sprt::{PAIR_SCORES, Sprt};

/// A test is given up after this many repeats in a row, or as many as there are distinct pairs.
const MAX_REPEATS_IN_A_ROW: usize = 100;
/// Extra variance for short matches. With this value, six wins out of six are a significant lead, and
/// four wins out of four are not.
const DOUBT: f64 = 0.375;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MatchVerdict {
    Stronger,
    NotStronger,
    Undecided,
}

/// The first player's lead in Elo.
#[derive(Clone, Copy, Debug)]
pub struct Lead {
    pub elo: f64,
    /// At 95%, on the side towards 0.
    pub margin: f64,
    pub chance_stronger: f64,
}

/// Counts pairs in the order in which they began, because the games that end first are not a fair sample.
#[derive(Default)]
pub struct Pairs {
    test: Option<Sprt>,
    counts: [u32; 5],
    /// The games that are not yet counted, by round: the half points, and what identifies the game.
    waiting: HashMap<usize, (usize, u64)>,
    /// How often each distinct pair has been played, and the sum of the squares of that.
    times_played: HashMap<[u64; 2], u64>,
    sum_of_squares: u64,
    repeats_in_a_row: usize,
}

impl Pairs {
    pub fn new(test: Option<Sprt>) -> Pairs {
        Pairs { test, ..Pairs::default() }
    }

    /// Takes a game. Games with one `identity` are the same moves by the same sides.
    pub fn add(&mut self, round: usize, half_points: usize, identity: u64) {
        self.waiting.insert(round, (half_points, identity));
        while !self.is_over() {
            let rounds = [2 * self.count(), 2 * self.count() + 1];
            let [Some(&one), Some(&other)] = rounds.map(|round| self.waiting.get(&round)) else {
                return;
            };
            for round in rounds {
                self.waiting.remove(&round);
            }
            self.counts[one.0 + other.0] += 1;
            let times =
                self.times_played.entry([one.1.min(other.1), one.1.max(other.1)]).or_default();
            self.repeats_in_a_row = if *times == 0 { 0 } else { self.repeats_in_a_row + 1 };
            self.sum_of_squares += 2 * *times + 1;
            *times += 1;
        }
    }

    pub fn test(&self) -> Option<Sprt> {
        self.test
    }

    /// How many pairs gave the first player 0, ½, 1, 1½ and 2 points.
    pub fn counts(&self) -> [u32; 5] {
        self.counts
    }

    pub fn count(&self) -> usize {
        self.counts.iter().sum::<u32>() as usize
    }

    pub fn distinct(&self) -> usize {
        self.times_played.len()
    }

    /// Whether there is a test, and more games would add nothing to it.
    pub fn is_over(&self) -> bool {
        self.test.is_some() && (self.verdict() != MatchVerdict::Undecided || self.only_repeats())
    }

    pub fn only_repeats(&self) -> bool {
        self.repeats_in_a_row >= MAX_REPEATS_IN_A_ROW.max(self.distinct())
    }

    /// The first player's share of the points.
    pub fn score(&self) -> f64 {
        if self.count() == 0 { 0.5 } else { self.mean(|score| score) }
    }

    pub fn llr(&self) -> Option<f64> {
        Some(self.test?.llr(self.counts) * self.weight())
    }

    pub fn lead(&self) -> Lead {
        let (pairs, score) = (self.count().max(1) as f64, self.score());
        let evidence = pairs * self.weight();
        // Added doubt, which soon fades, keeps a few pairs that agree from claiming much.
        let variance = self.mean(|pair| (pair - score).powi(2)) + DOUBT / evidence;
        let error = (variance / evidence).sqrt();
        // One more draw keeps a perfect score finite.
        let least = 0.5 / (2.0 * pairs + 1.0);
        let elo = |score: f64| lead_for(score.clamp(least, 1.0 - least));
        Lead {
            elo: elo(score),
            margin: (elo(score) - elo(score - (Z * error).copysign(score - 0.5))).abs(),
            chance_stronger: libm::erfc((0.5 - score) / error / std::f64::consts::SQRT_2) / 2.0,
        }
    }

    /// By the test if there is one, and otherwise by the margin.
    pub fn verdict(&self) -> MatchVerdict {
        let (value, bound) = match (self.llr(), self.lead()) {
            (Some(llr), _) => (llr, Sprt::bound()),
            (None, lead) => (lead.elo, lead.margin),
        };
        match value {
            _ if value > bound => MatchVerdict::Stronger,
            _ if value < -bound => MatchVerdict::NotStronger,
            _ => MatchVerdict::Undecided,
        }
    }

    /// What a pair is worth as evidence, by Kish's effective sample size: 1 unless some are repeats.
    fn weight(&self) -> f64 {
        self.count().max(1) as f64 / self.sum_of_squares.max(1) as f64
    }

    fn mean(&self, value: impl Fn(f64) -> f64) -> f64 {
        let terms = self
            .counts
            .iter()
            .zip(PAIR_SCORES)
            .map(|(&count, score)| f64::from(count) * value(score));
        terms.sum::<f64>() / self.count().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::tournament::elo::expected_score;

    const TEST: Option<Sprt> = Some(Sprt { elo0: 0.0, elo1: 20.0 });

    /// A match of distinct games, in each of which the first player scores `half_points`.
    fn played(test: Option<Sprt>, games: usize, mut half_points: impl FnMut() -> usize) -> Pairs {
        let mut pairs = Pairs::new(test);
        for round in 0..games {
            pairs.add(round, half_points(), round as u64);
        }
        pairs
    }

    #[test]
    fn quick_wins_wait_for_the_slow_losses_that_began_before_them() {
        let mut pairs = Pairs::new(TEST);
        let is_win = |round: &usize| round % 4 >= 2;
        for round in (0..800).filter(is_win) {
            pairs.add(round, 2, round as u64);
        }
        assert_eq!((pairs.count(), pairs.verdict()), (0, MatchVerdict::Undecided));
        for round in (0..800).filter(|round| !is_win(round)) {
            pairs.add(round, 0, round as u64);
        }
        assert_eq!(pairs.counts(), [200, 0, 0, 0, 200]);
    }

    #[test]
    fn a_test_stops_counting_once_it_is_decided() {
        for (half_points, verdict) in [(2, MatchVerdict::Stronger), (1, MatchVerdict::NotStronger)]
        {
            let pairs = played(TEST, 1000, || half_points);
            assert!(pairs.verdict() == verdict && (40..70).contains(&pairs.count()));
        }
    }

    #[test]
    fn a_sweep_that_equals_would_often_score_is_no_verdict() {
        for (games, verdict) in [(4, MatchVerdict::Undecided), (6, MatchVerdict::Stronger)] {
            assert_eq!(played(None, games, || 2).verdict(), verdict);
        }
    }

    #[test]
    fn repeats_are_no_evidence() {
        for test in [None, TEST] {
            let mut pairs = Pairs::new(test);
            for round in 0..1000 {
                pairs.add(round, 2, round as u64 % 2);
            }
            assert_eq!((pairs.verdict(), pairs.distinct()), (MatchVerdict::Undecided, 1));
            assert!(pairs.only_repeats() && pairs.is_over() == test.is_some());
        }
    }

    #[test]
    fn the_margin_holds_the_true_lead_about_95_times_in_100() {
        let rng = &mut crate::ai::rng(1);
        for elo in [0.0, 100.0] {
            let holds = |_: &u32| {
                let half_points = || 2 * usize::from(rng.random_bool(expected_score(elo)));
                let lead = played(None, 200, half_points).lead();
                (lead.elo - elo).abs() <= lead.margin
            };
            let held = (0..1000).filter(holds).count();
            assert!((925..975).contains(&held), "{elo}: {held}");
        }
    }
}
