//! Glicko-2, in which each game is a rating period.
//!
//! Unbounded, results that keep surprising it raise the volatility until the ratings run away.
//! The bounds are those of lichess, but for the greatest deviation, which is a newcomer's here.

use std::ops::RangeInclusive;

use skillratings::Outcomes;
pub use skillratings::glicko2::Glicko2Rating as Glicko;
use skillratings::glicko2::{Glicko2Config, glicko2_rating_period};

use crate::model::Verdict;
use crate::rules::Mark;

const RATINGS: RangeInclusive<f64> = 400.0..=4000.0;
const DEVIATIONS: RangeInclusive<f64> = 45.0..=350.0;
const MAX_VOLATILITY: f64 = 0.1;

/// The ratings of X and O after a game between them.
pub fn after_game(before: [Glicko; 2], verdict: Verdict) -> [Glicko; 2] {
    Mark::BOTH.map(|mark| {
        let outcome = match verdict {
            Verdict::Won(winner) if winner == mark => Outcomes::WIN,
            Verdict::Won(_) => Outcomes::LOSS,
            Verdict::Draw | Verdict::Void => Outcomes::DRAW,
        };
        let opponent = bounded(before[mark.opponent().index()]);
        bounded(after_period(bounded(before[mark.index()]), &[(opponent, outcome)]))
    })
}

/// Whether a rating has not run away.
pub fn is_sane(player: Glicko) -> bool {
    RATINGS.contains(&player.rating)
        && (0.0..=*DEVIATIONS.end()).contains(&player.deviation)
        && (0.0..=MAX_VOLATILITY).contains(&player.volatility)
}

fn after_period(player: Glicko, games: &[(Glicko, Outcomes)]) -> Glicko {
    glicko2_rating_period(&player, games, &Glicko2Config { tau: 0.5, ..Glicko2Config::new() })
}

fn bounded(player: Glicko) -> Glicko {
    Glicko {
        rating: player.rating.clamp(*RATINGS.start(), *RATINGS.end()),
        deviation: player.deviation.clamp(*DEVIATIONS.start(), *DEVIATIONS.end()),
        volatility: player.volatility.min(MAX_VOLATILITY),
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The worked example of Mark Glickman's "Example of the Glicko-2 system", without its rounding.
    #[test]
    fn glickmans_example() {
        let player = |rating, deviation| Glicko { rating, deviation, volatility: 0.06 };
        let games = [
            (player(1400.0, 30.0), Outcomes::WIN),
            (player(1550.0, 100.0), Outcomes::LOSS),
            (player(1700.0, 300.0), Outcomes::LOSS),
        ];
        let after = after_period(player(1500.0, 200.0), &games);
        assert_eq!(
            format!("{:.2} {:.2} {:.6}", after.rating, after.deviation, after.volatility),
            "1464.05 151.52 0.059996"
        );
    }

    #[test]
    fn a_million_games_of_any_pattern_leave_ratings_that_fit_the_scores() {
        let won = |x_wins| Verdict::Won(if x_wins { Mark::X } else { Mark::O });
        let mut rng = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        type VerdictOf<'a> = &'a mut dyn FnMut(u32) -> Verdict;
        let patterns: [(&str, VerdictOf, RangeInclusive<f64>); 6] = [
            ("in turn", &mut |game| won(game % 2 == 0), -50.0..=50.0),
            ("draws", &mut |_| Verdict::Draw, 0.0..=0.0),
            ("3 in 4", &mut |game| won(game % 4 != 1), 130.0..=260.0),
            ("at random", &mut |_| won(rng.random()), -300.0..=300.0),
            ("streaks", &mut |game| won(game / 100 % 2 == 1), 300.0..=1200.0),
            ("always", &mut |_| won(true), 2000.0..=3600.0),
        ];
        for (name, verdict_of, lead) in patterns {
            let mut pair = [Glicko::default(); 2];
            for game in 0..1_000_000 {
                pair = after_game(pair, verdict_of(game));
                assert!(pair.into_iter().all(is_sane), "{name}, game {game}: {pair:?}");
            }
            assert!(lead.contains(&(pair[0].rating - pair[1].rating)), "{name}: {pair:?}");
            if name != "always" {
                assert!((pair[0].rating + pair[1].rating - 3000.0).abs() < 1.0, "{name}: {pair:?}");
            }
        }
    }
}
