//! The house bots: the built-in opponents, which choose a move for any position.
//!
//! ```
//! use noughts::{ai::HouseBot, model::Level, rules::Game};
//!
//! let mut game: Game = "XX-/OO-/---".parse().unwrap();
//! let cell = HouseBot::new(Level::Easy, 1).choose_move(&game).unwrap();
//! game.play(cell).unwrap();
//! assert!(game.is_won());
//!
//! assert_eq!(game.undo(), Some(cell));
//! assert!(!game.is_over());
//! ```

mod advice;
mod analysis;
mod house_bot;
pub(crate) mod lines;
mod misere;
mod review;
mod searcher;
mod solver;
pub(crate) mod ultimate;
pub(crate) mod weights;

use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::model::Level;
use crate::rules::{Cell, Game};

#[doc(hidden)]
pub use self::advice::{BestMove, Value, Worth};
#[doc(hidden)]
pub use self::analysis::{Analysis, analyse};
pub use self::house_bot::HouseBot;
pub(crate) use self::review::{MISTAKE_COST, MoveReview, Review, Slip, Study};
pub(crate) use self::searcher::{Searcher, quick_proof};
#[doc(hidden)]
pub use self::solver::Solver;

/// Tells a search what share of its time is spent. At 1 it stops.
pub(crate) type Budget<'a> = &'a dyn Fn() -> f64;

/// What a [`Budget`] says when `spent` of the time `allowed` has gone.
#[doc(hidden)]
pub fn share_of(allowed: Duration, spent: Duration) -> f64 {
    if spent >= allowed { 1.0 } else { spent.div_duration_f64(allowed) }
}

/// A [`Budget`] that runs out after `allowed` calls, so that a search is the same on any machine.
pub(crate) fn looks(allowed: f64) -> impl Fn() -> f64 {
    let taken = std::cell::Cell::new(0.0);
    move || taken.replace(taken.get() + 1.0) / allowed
}

/// A generator that gives the same numbers in every release.
#[doc(hidden)]
pub fn rng(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

/// Whether [`advise`] takes only microseconds for this level and position.
pub(crate) fn is_instant(level: Level, game: &Game) -> bool {
    let is_tiny = || Level::Perfect.check(game.setup()).is_ok() && game.legal_moves().count() <= 9;
    !matches!(level, Level::Hard | Level::Perfect) || is_tiny()
}

/// The move of `level` in a game that passes [`Level::check`]. The same `seed` gives the same
/// choice, as far as time does not decide it. There is none if the game is over, or if `perfect`
/// was stopped before the end of its proof.
#[doc(hidden)]
pub fn advise(level: Level, game: &Game, seed: u64, budget: Budget) -> Option<BestMove> {
    advise_with(&mut Searcher::default(), level, game, seed, budget)
}

/// As [`advise`], for a caller who keeps what `hard` has learnt from one move to the next.
pub(crate) fn advise_with(
    searcher: &mut Searcher,
    level: Level,
    game: &Game,
    seed: u64,
    budget: Budget,
) -> Option<BestMove> {
    let rng = &mut rng(seed);
    let cell = match level {
        Level::Random => game.legal_moves().collect::<Vec<_>>().choose(rng).copied(),
        Level::Easy | Level::Medium => one_move_ahead(game, level, rng),
        Level::Hard => return searcher.best_move(game, budget, rng),
        Level::Perfect => return Solver::new(game, budget)?.best_move(rng),
    };
    // The levels that do not search have no opinion of the position.
    Some(BestMove { cell: cell?, worth: Worth::Estimated(0.5) })
}

/// Plays a winning move if there is one. `medium` also blocks the opponent's winning move, and avoids
/// moves that lose at once.
fn one_move_ahead(game: &Game, level: Level, rng: &mut impl Rng) -> Option<Cell> {
    let blocks = level == Level::Medium;
    let me = game.next_player()?;
    let merit = |cell| match game.winner_if_taken(me, cell) {
        Some(winner) if winner == me => 3,
        Some(_) if blocks => 0,
        _ if blocks && game.winner_if_taken(me.opponent(), cell) == Some(me.opponent()) => 2,
        _ => 1,
    };
    let mut moves: Vec<_> = game.legal_moves().map(|cell| (merit(cell), cell)).collect();
    let best = moves.iter().map(|&(merit, _)| merit).max()?;
    moves.retain(|&(merit, _)| merit == best);
    moves.choose(rng).map(|&(_, cell)| cell)
}

#[cfg(test)]
mod tests;
