//! Elo ratings by maximum likelihood (the Bradley-Terry model), with their uncertainty.

const POINTS_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// Standard errors on each side that hold the truth 95 times in 100.
pub(super) const Z: f64 = 1.96;
const NEWTON_STEPS: usize = 25;

/// One distinct game.
#[derive(Clone, Copy)]
pub struct Encounter {
    pub players: [usize; 2],
    /// What the first scored: 1, a half or 0.
    pub score: f64,
    /// How often it was played. Each time counts for the ratings, but only one for their certainty.
    pub times: u32,
}

type Matrix = Vec<Vec<f64>>;

pub struct Elo {
    logits: Vec<f64>,
    covariance: Matrix,
}

fn expectation(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

/// The share of the points that goes with a lead in Elo.
pub(super) fn expected_score(lead: f64) -> f64 {
    expectation(lead / POINTS_PER_LOGIT)
}

/// The lead in Elo that goes with a share of the points.
pub(super) fn lead_for(score: f64) -> f64 {
    POINTS_PER_LOGIT * (score / (1.0 - score)).ln()
}

/// The slope of the log-likelihood and its Fisher information, with each game at this `weight`.
fn derivatives(
    logits: &[f64],
    games: &[Encounter],
    weight: impl Fn(f64) -> f64,
) -> (Vec<f64>, Matrix) {
    let players = logits.len();
    let (mut slope, mut information) = (vec![0.0; players], vec![vec![0.0; players]; players]);
    // Each also draws once with an average player, which keeps a perfect score finite.
    for (player, &logit) in logits.iter().enumerate() {
        let expected = expectation(logit);
        slope[player] = 0.5 - expected;
        information[player][player] = expected * (1.0 - expected);
    }
    for &Encounter { players: [one, other], score, times } in games {
        let (expected, weight) = (expectation(logits[one] - logits[other]), weight(times.into()));
        for (me, them, surprise) in [(one, other, score - expected), (other, one, expected - score)]
        {
            slope[me] += weight * surprise;
            information[me][me] += weight * expected * (1.0 - expected);
            information[me][them] -= weight * expected * (1.0 - expected);
        }
    }
    (slope, information)
}

impl Elo {
    pub fn fit(players: usize, games: &[Encounter]) -> Elo {
        let (mut logits, mut sensitivity) = (vec![0.0; players], Vec::new());
        for _ in 0..NEWTON_STEPS {
            let (slope, information) = derivatives(&logits, games, |times| times);
            sensitivity = inverse(information);
            for (logit, row) in logits.iter_mut().zip(&sensitivity) {
                *logit += dot(row, &slope).clamp(-1.0, 1.0);
            }
        }
        // The sandwich estimate: a game that was played n times is one toss with n times the stake.
        let (_, noise) = derivatives(&logits, games, |times| times * times);
        let mut covariance =
            times_transposed(&times_transposed(&sensitivity, &noise), &sensitivity);

        // Draws vary less than the coin tosses of the model. Each player's worth of doubt counts as
        // two tosses, so that a few games cannot claim much.
        let doubt = players as f64 / 2.0;
        let (mut seen, mut modelled) = (doubt, doubt / 2.0);
        for &Encounter { players: [one, other], score, .. } in games {
            let expected = expectation(logits[one] - logits[other]);
            seen += (score - expected).powi(2);
            modelled += expected * (1.0 - expected);
        }
        for value in covariance.iter_mut().flatten() {
            *value *= (seen / modelled).min(1.0);
        }
        Elo { logits, covariance }
    }

    /// A player's points above the average of all, and the margin of that.
    pub fn rating(&self, player: usize) -> (f64, f64) {
        let share = 1.0 / self.logits.len() as f64;
        self.estimate(|other| f64::from(other == player) - share)
    }

    pub fn can_tell_apart(&self, one: usize, other: usize) -> bool {
        let (lead, margin) =
            self.estimate(|player| f64::from(player == one) - f64::from(player == other));
        lead.abs() > margin
    }

    /// Each player's tier, from 1. Going down the `order`, a new tier starts with a player who can be told
    /// apart from the first of the current tier.
    pub fn tiers(&self, order: &[usize]) -> Vec<usize> {
        let (mut tiers, mut tier, mut first_of_tier) = (vec![0; self.logits.len()], 0, None);
        for &player in order {
            if first_of_tier.is_none_or(|first| self.can_tell_apart(first, player)) {
                (tier, first_of_tier) = (tier + 1, Some(player));
            }
            tiers[player] = tier;
        }
        tiers
    }

    /// The players, the strongest first.
    pub fn order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.logits.len());
        order.sort_by(|&one, &other| self.logits[other].total_cmp(&self.logits[one]));
        order
    }

    /// A weighted sum of the ratings, and its margin.
    fn estimate(&self, weight: impl Fn(usize) -> f64) -> (f64, f64) {
        let weigh = |values: &[f64]| {
            values.iter().enumerate().map(|(player, value)| weight(player) * value).sum::<f64>()
        };
        let variance = weigh(&self.covariance.iter().map(|row| weigh(row)).collect::<Vec<_>>());
        (POINTS_PER_LOGIT * weigh(&self.logits), POINTS_PER_LOGIT * Z * variance.max(0.0).sqrt())
    }
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

fn times_transposed(left: &Matrix, right: &Matrix) -> Matrix {
    left.iter().map(|row| right.iter().map(|column| dot(row, column)).collect()).collect()
}

/// Gauss-Jordan in place. The matrix is positive definite, so no pivot is 0.
fn inverse(mut matrix: Matrix) -> Matrix {
    for step in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[step][step], 1.0);
        for value in &mut matrix[step] {
            *value /= pivot;
        }
        let pivot_row = matrix[step].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|&(index, _)| index != step) {
            let factor = std::mem::take(&mut row[step]);
            for (value, above) in row.iter_mut().zip(&pivot_row) {
                *value -= factor * above;
            }
        }
    }
    matrix
}

#[cfg(test)]
mod tests {
    use rand::{Rng, RngExt};

    use super::*;

    /// A round robin among players of known strength, in which `drawishness` is the share of draws
    /// between equals.
    fn simulate(
        strengths: &[f64],
        games_per_pair: usize,
        drawishness: f64,
        rng: &mut impl Rng,
    ) -> Elo {
        let pairs = (0..strengths.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
        let play = |[one, other]: [usize; 2]| {
            let expected = expectation((strengths[one] - strengths[other]) / POINTS_PER_LOGIT);
            let (half_draws, roll) =
                (drawishness * expected.min(1.0 - expected), rng.random::<f64>());
            let half_points =
                f64::from(roll < expected - half_draws) + f64::from(roll < expected + half_draws);
            Encounter { players: [one, other], score: half_points / 2.0, times: 1 }
        };
        let games = pairs.flat_map(|pair| std::iter::repeat_n(pair, games_per_pair));
        Elo::fit(strengths.len(), &games.map(play).collect::<Vec<_>>())
    }

    #[test]
    fn the_bars_hold_the_true_strength_about_95_times_in_100() {
        let (strengths, rng) = ([-250.0, -100.0, 0.0, 0.0, 100.0, 250.0], &mut crate::ai::rng(1));
        for (games, drawishness) in [(4, 0.0), (20, 0.0), (20, 0.7), (100, 0.4)] {
            let (mut held, mut told_apart, rounds) = (0, 0, 300);
            for _ in 0..rounds {
                let elo = simulate(&strengths, games, drawishness, rng);
                let holds = |&player: &usize| {
                    (elo.rating(player).0 - strengths[player]).abs() <= elo.rating(player).1
                };
                held += (0..strengths.len()).filter(holds).count();
                told_apart += usize::from(elo.can_tell_apart(2, 3));
            }
            let coverage = held as f64 / (rounds * strengths.len()) as f64;
            assert!((0.92..0.985).contains(&coverage), "{games} games, {drawishness}: {coverage}");
            assert!(told_apart < rounds / 10, "equals were told apart {told_apart} times");
        }
    }

    #[test]
    fn a_perfect_score_is_finite_and_two_games_prove_nothing() {
        let win = Encounter { players: [0, 1], score: 1.0, times: 1 };
        let (few, many) = (Elo::fit(2, &[win; 2]), Elo::fit(2, &[win; 50]));
        assert!(!few.can_tell_apart(0, 1) && many.can_tell_apart(0, 1));
        assert!((100.0..1000.0).contains(&many.rating(0).0));
    }

    #[test]
    fn repeats_count_for_the_rating_and_only_widen_its_margin() {
        let game = |score, times| Encounter { players: [0, 1], score, times };
        let distinct = Elo::fit(2, &[vec![game(1.0, 1); 872], vec![game(0.5, 1); 128]].concat());
        let repeated = Elo::fit(2, &[vec![game(1.0, 8); 109], vec![game(0.5, 1); 128]].concat());
        let ((rating, margin), (same, wider)) = (distinct.rating(0), repeated.rating(0));
        assert!((rating - lead_for(0.936) / 2.0).abs() < 2.0 && (rating - same).abs() < 0.01);
        assert!(wider > 2.0 * margin);
        assert!(!Elo::fit(2, &[game(1.0, 500); 2]).can_tell_apart(0, 1));
    }
}
