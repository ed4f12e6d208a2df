//! The house bots: a position in, a move out.

mod advice;
mod analysis;
mod lines;
mod solver;
mod tree_search;

use std::time::Duration;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::model::Level;
use crate::rules::{Cell, Game};

pub use self::advice::{Advice, Value};

pub use self::analysis::{Analysis, analyse};
pub use self::solver::Solver;

/// Tells a search what share of its time is spent. At 1 it stops.
pub type Budget<'a> = &'a dyn Fn() -> f64;

/// The share of its time in which `hard` tries to solve a small board outright.
const SOLVING_SHARE: f64 = 0.7;

/// What a [`Budget`] says when `spent` of the time `allowed` has gone.
pub fn share_of(allowed: Duration, spent: Duration) -> f64 {
    if spent >= allowed { 1.0 } else { spent.div_duration_f64(allowed) }
}

/// A generator that gives the same numbers in every release.
pub fn rng(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

/// Whether [`advise`] takes only microseconds here.
pub fn is_instant(level: Level, game: &Game) -> bool {
    let is_tiny = || Level::Perfect.check(game.setup()).is_ok() && game.legal_moves().count() <= 9;
    !matches!(level, Level::Hard | Level::Perfect) || is_tiny()
}

/// The move of `level` in a game that passes [`Level::check`]. The same `seed` gives the same
/// choice, as far as time does not decide it. There is none if the game is over, or if `perfect`
/// was stopped before the end of its proof.
pub fn advise(level: Level, game: &Game, seed: u64, budget: Budget) -> Option<Advice> {
    let rng = &mut rng(seed);
    let cell = match level {
        Level::Random => game.legal_moves().collect::<Vec<_>>().choose(rng).copied(),
        Level::Easy | Level::Medium => one_move_ahead(game, level, rng),
        Level::Hard => return search(game, budget, rng),
        Level::Perfect => return Solver::new(game, budget)?.best_move(rng),
    };
    Some(Advice { cell: cell?, value: None })
}

fn search(game: &Game, budget: Budget, rng: &mut impl Rng) -> Option<Advice> {
    let solving = || budget() / SOLVING_SHARE;
    let solved = Solver::new(game, &solving).and_then(|mut solver| solver.best_move(rng));
    solved.or_else(|| match game.ultimate() {
        Some(ultimate) => tree_search::search(ultimate, budget, rng),
        None if game.setup().line_wins() => lines::search(game, budget, rng),
        None => tree_search::search(game, budget, rng),
    })
}

/// Takes a win. `medium` also stops the opponent's, and makes no move that loses at once.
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
