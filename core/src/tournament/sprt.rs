//! The sequential probability ratio test over pairs of games, in logistic Elo.
//!
//! It is the generalised test: each hypothesis takes the likeliest spread of the five pair scores
//! that has its mean, so it needs no model of draws.

use std::str::FromStr;

use super::elo::expected_score;
use crate::model::TextError;

/// The share of the points that each kind of pair stands for.
pub(super) const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
const ERROR_RATE: f64 = 0.05;
/// The count used for a score that has not occurred, so that no score has a probability of zero.
const UNSEEN: f64 = 1e-3;
const MAX_ELO: f64 = 1000.0;

/// Asks whether a lead is `elo1` rather than `elo0`. Its text form is `0,20`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
}

impl Sprt {
    /// The test is decided once the ratio is this far from 0.
    pub fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// The log-likelihood ratio of `elo1` to `elo0`, given how many pairs had each score.
    pub fn llr(self, pairs: [u32; 5]) -> f64 {
        if pairs == [0; 5] {
            return 0.0;
        }
        let counts = pairs.map(|count| f64::from(count).max(UNSEEN));
        misfit(counts, expected_score(self.elo0)) - misfit(counts, expected_score(self.elo1))
    }
}

/// How much log-likelihood the counts lose when their spread is held to this `mean`.
fn misfit(counts: [f64; 5], mean: f64) -> f64 {
    let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
        counts.iter().zip(PAIR_SCORES).map(|(count, score)| count * term(score - mean)).sum()
    };
    // The Lagrange multiplier, by bisection: the slope falls from one end of this range to the other.
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        let slope = sum(&|gap| gap / (1.0 + middle * gap));
        *(if slope > 0.0 { &mut low } else { &mut high }) = middle;
    }
    sum(&|gap| (f64::midpoint(low, high) * gap).ln_1p())
}

impl FromStr for Sprt {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Sprt, TextError> {
        let numbers =
            text.trim().trim_matches(['[', ']']).split([',', ' ']).filter(|word| !word.is_empty());
        match numbers.map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
            Ok(&[elo0, elo1]) if -MAX_ELO <= elo0 && elo0 < elo1 && elo1 <= MAX_ELO => {
                Ok(Sprt { elo0, elo1 })
            }
            _ => Err(TextError::new(
                "write two Elo differences between -1000 and 1000, the lower first, as in 0,20",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// The figures are those of fastchess's own tests.
    #[test]
    fn it_gives_the_published_ratios() {
        let llr = |test: &str, pairs| format!("{:.2}", test.parse::<Sprt>().unwrap().llr(pairs));
        assert_eq!(llr("0.5,2.5", [223, 9863, 21279, 10037, 246]), "-3.07");
        assert_eq!(llr("[0, 2]", [871, 26175, 55983, 26678, 821]), "-4.98");
        assert_eq!(format!("{:.2}", Sprt::bound()), "2.94");
        for text in ["20,0", "5", "0,0", "0,nan", "0,1,2", "0,inf"] {
            assert!(text.parse::<Sprt>().is_err(), "{text}");
        }
    }

    #[test]
    fn it_errs_about_5_times_in_100_at_each_bound() {
        let (test, rng, runs) = (Sprt { elo0: 0.0, elo1: 50.0 }, &mut crate::ai::rng(1), 600);
        for (elo, draws) in [(0.0, 0.0), (0.0, 0.6), (50.0, 0.0), (50.0, 0.6)] {
            let wins = expected_score(elo) - draws / 2.0;
            let mut errors = 0;
            for _ in 0..runs {
                let mut pairs = [0; 5];
                let llr = loop {
                    let rolls: [f64; 2] = rng.random();
                    let half_points = rolls
                        .map(|roll| usize::from(roll < wins) + usize::from(roll < wins + draws));
                    pairs[half_points[0] + half_points[1]] += 1;
                    let llr = test.llr(pairs);
                    if llr.abs() >= Sprt::bound() {
                        break llr;
                    }
                };
                errors += u32::from((llr > 0.0) != (elo > 0.0));
            }
            let rate = f64::from(errors) / f64::from(runs);
            println!("{elo} Elo, {draws} drawn: {rate}");
            assert!((0.025..0.075).contains(&rate), "{elo} Elo, {draws} drawn: {rate}");
        }
    }
}
