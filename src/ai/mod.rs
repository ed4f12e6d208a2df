//! The house bots: a position in, a move out.

mod solver;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::model::Level;
use crate::rules::{Cell, Game};

pub use solver::Solver;

/// Tells a search that its answer is no longer wanted, or is wanted now.
pub type ShouldStop<'a> = &'a dyn Fn() -> bool;

/// Whether [`choose`] takes only microseconds here.
pub fn is_instant(level: Level, game: &Game) -> bool {
    level != Level::Perfect || game.board().free_cells().count() <= 9
}

/// The move of `level` in a game that passes [`Level::check`]. The same `seed` gives the same choice.
/// There is none if the game is over, or if a proof was stopped before its end.
pub fn choose(level: Level, game: &Game, seed: u64, should_stop: ShouldStop) -> Option<Cell> {
    let rng = &mut Pcg64Mcg::seed_from_u64(seed);
    match level {
        Level::Random => game.legal_moves().collect::<Vec<_>>().choose(rng).copied(),
        Level::Easy => one_move_ahead(game, false, rng),
        Level::Medium => one_move_ahead(game, true, rng),
        Level::Perfect => Some(Solver::new(game, should_stop)?.best_move(rng)?.0),
    }
}

/// Takes a win. One that `blocks` also stops the opponent's, and makes no move that loses at once.
fn one_move_ahead(game: &Game, blocks: bool, rng: &mut impl Rng) -> Option<Cell> {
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
