//! Decides whether a score is above or below a target, by a test that may be repeated after every
//! pair of games.
//!
//! Think of a gambler who bets on each game that the program beats the target, at odds that are fair
//! if its true score equals the target. If the true score is no higher, the chance that the gambler's
//! money ever grows N-fold is at most 1/N (Ville's inequality), however often we look. A second
//! gambler bets on the other side. This assumes nothing about how common draws are. It holds for a
//! program that is stronger on one side too, provided that it has played X and O equally often.

use crate::model::Score;

/// The most games that are played against one level to decide its requirements.
pub const MAX_GAMES: usize = 1000;
/// The chance of a wrong decision in each direction, which makes 95% confidence in all.
const RISK: f64 = 0.025;
/// A gambler splits the money into equal purses, and each purse stakes one of these shares of itself.
/// Large stakes decide a clear case soon, and small stakes survive a close one.
const STAKES: [f64; 5] = [0.06, 0.12, 0.25, 0.5, 0.9];
/// A score this many standard errors from its target has about a 4% chance to cross it in a second run.
const NEAR_ERRORS: f64 = 2.5;
const FEW_GAMES: u32 = 20;

/// Whether the true score is at least `target`, from 0 to 1. `None` while the games do not show it.
///
/// `tests` is the number of tests that run together and share the risk.
pub fn decide(score: Score, target: f64, tests: usize) -> Option<bool> {
    let Score { wins, draws, losses } = score;
    if target <= 0.0 {
        return Some(true);
    }
    // One dropped point disproves 100%, and no number of wins proves it.
    if target >= 1.0 {
        return (draws + losses > 0).then_some(false);
    }

    let is_ahead = score.points() > target * f64::from(score.games());
    let growth = if is_ahead {
        growth(wins, draws, losses, target)
    } else {
        growth(losses, draws, wins, 1.0 - target)
    };
    (growth >= tests as f64 / RISK).then_some(is_ahead)
}

/// Whether another run of as many games might well end on the other side of `target`.
pub fn is_near(score: Score, target: f64) -> bool {
    let Score { mut wins, draws, mut losses } = score;
    let distance = (score.points() / f64::from(score.games().max(1)) - target).abs();
    // A few games that all ended alike say little about the spread.
    if score.games() < FEW_GAMES {
        (wins, losses) = (wins + 1, losses + 1);
    }
    let games = f64::from(wins + draws + losses);
    let mean = (f64::from(wins) + f64::from(draws) / 2.0) / games;
    let variance = (f64::from(wins) + f64::from(draws) / 4.0) / games - mean * mean;
    target > 0.0 && distance < NEAR_ERRORS * (variance / games).sqrt()
}

/// How many times over a gambler's money has grown by backing the player who has these results.
fn growth(wins: u32, draws: u32, losses: u32, target: f64) -> f64 {
    let purse = |stake: f64| {
        let log_gain = |games: u32, points: f64| {
            f64::from(games) * (1.0 - stake + stake * points / target).ln()
        };
        (log_gain(wins, 1.0) + log_gain(draws, 0.5) + log_gain(losses, 0.0)).exp()
    };
    STAKES.map(purse).iter().sum::<f64>() / STAKES.len() as f64
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    const RUNS: usize = 1000;

    /// A bot's chances of a win and of a draw, as X and as O.
    type Bot = [(f64, f64); 2];

    /// What came of `RUNS` checks of one bot.
    #[derive(Debug, Default)]
    struct Outcomes {
        decided_met: usize,
        decided_missed: usize,
        borderline_met: usize,
        median_games: u32,
    }

    fn simulate(bot: Bot, target: f64, tests: usize) -> Outcomes {
        let (mut rng, mut outcomes, mut lengths) = (crate::ai::rng(1), Outcomes::default(), vec![]);
        for _ in 0..RUNS {
            let (mut score, mut decision) = (Score::default(), None);
            while decision.is_none() && (score.games() as usize) < MAX_GAMES {
                for (win, draw) in bot {
                    match rng.random::<f64>() {
                        luck if luck < win => score.wins += 1,
                        luck if luck < win + draw => score.draws += 1,
                        _ => score.losses += 1,
                    }
                }
                decision = decide(score, target, tests);
            }
            let is_met = score.points() >= target * f64::from(score.games());
            match decision {
                Some(true) => outcomes.decided_met += 1,
                Some(false) => outcomes.decided_missed += 1,
                None => outcomes.borderline_met += usize::from(is_met),
            }
            lengths.push(score.games());
        }
        lengths.sort_unstable();
        outcomes.median_games = lengths[RUNS / 2];
        println!("{bot:?} against {target}, as one of {tests}: {outcomes:?}");
        outcomes
    }

    #[test]
    fn a_bot_right_on_the_target_is_seldom_called_above_or_below_it() {
        let (no_draws, many_draws) = ([(0.7, 0.0); 2], [(0.45, 0.5); 2]);
        let better_as_x = [(0.95, 0.0), (0.35, 0.2)];
        for (bot, tests) in [(no_draws, 1), (many_draws, 1), (better_as_x, 1), (no_draws, 3)] {
            let outcomes = simulate(bot, 0.7, tests);
            let wrong = outcomes.decided_met + outcomes.decided_missed;
            assert!(wrong * tests <= RUNS / 20, "{outcomes:?}");
        }
    }

    #[test]
    fn a_bot_eight_points_from_the_target_gets_the_right_verdict() {
        let weak = simulate([(0.62, 0.0); 2], 0.7, 1);
        assert!(weak.decided_met + weak.borderline_met <= RUNS / 100, "{weak:?}");
        let strong = simulate([(0.78, 0.0); 2], 0.7, 1);
        assert!(strong.decided_met + strong.borderline_met >= RUNS * 99 / 100, "{strong:?}");
    }

    #[test]
    fn a_clear_case_takes_few_games() {
        for (chance, most_games) in [(1.0, 16), (0.9, 50), (0.3, 24), (0.0, 6)] {
            let outcomes = simulate([(chance, 0.0); 2], 0.7, 1);
            assert!(outcomes.median_games <= most_games, "{outcomes:?}");
        }
    }

    #[test]
    fn a_score_is_near_its_target_only_if_chance_could_carry_it_across() {
        let is_near = |wins, draws, losses, target| is_near(Score { wins, draws, losses }, target);
        assert!(is_near(66, 0, 34, 0.7) && is_near(2, 0, 0, 0.7) && is_near(9, 4, 7, 0.5));
        assert!(!is_near(90, 0, 10, 0.7) && !is_near(16, 4, 0, 0.7) && !is_near(0, 0, 10, 0.7));
        assert!(!is_near(0, 100, 0, 0.5) && !is_near(0, 0, 2, 0.0));
    }

    #[test]
    fn nothing_misses_0_per_cent_and_one_draw_misses_100() {
        let score = |wins, draws, losses| Score { wins, draws, losses };
        assert_eq!(decide(score(0, 0, 2), 0.0, 1), Some(true));
        assert_eq!(decide(score(999, 1, 0), 1.0, 1), Some(false));
        assert_eq!(decide(score(1000, 0, 0), 1.0, 1), None);
        assert_eq!(decide(score(0, 1000, 0), 0.5, 1), None);
    }
}
