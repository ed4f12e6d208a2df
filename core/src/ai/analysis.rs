//! What a position and each of its moves are worth.

use super::advice::{BestMove, Worth};
use super::searcher::Searcher;
use super::solver::Solver;
use super::{Budget, rng};
use crate::rules::{Cell, Game};

/// The share of the time that goes to finding the best move. The other moves share the rest.
const SHARE_OF_BEST: f64 = 0.4;

/// What a search has found out about every move of a position.
pub struct Analysis {
    /// The best of the moves.
    pub best: BestMove,
    /// The worth of every legal move, for the player who makes it.
    pub worths: Vec<(Cell, Worth)>,
}

/// Solves a small board however long that takes, and searches a large one within `budget`.
pub fn analyse(game: &Game, budget: Budget) -> Option<Analysis> {
    let Some(mut solver) = Solver::new(game, &|| 0.0) else { return estimate(game, budget) };
    let best = solver.best_move(&mut rng(0))?;
    let mut worths = Vec::new();
    for cell in game.legal_moves() {
        worths.push((cell, Worth::Proven(solver.value_of_move(cell)?)));
    }
    Some(Analysis { best, worths })
}

fn estimate(game: &Game, budget: Budget) -> Option<Analysis> {
    let searcher = &mut Searcher::default();
    let mut best = searcher.best_move_but(game, None, &|| budget() / SHARE_OF_BEST)?;

    let others: Vec<Cell> = game.legal_moves().filter(|&cell| cell != best.cell).collect();
    let mut worths = vec![(best.cell, best.worth)];
    for (done, &cell) in others.iter().enumerate() {
        let spent = budget();
        let share = (1.0 - spent) / (others.len() - done) as f64;
        let own_budget = || if share > 0.0 { (budget() - spent) / share } else { 1.0 };
        let worth = searcher.worth_of_move(game, cell, &own_budget)?;
        if worth.proven().is_some() && worth.score() > best.worth.score() {
            best = BestMove { cell, worth };
        }
        worths.push((cell, worth));
    }

    // The longer search has found no move to be better than its own.
    for (_, worth) in &mut worths {
        if best.worth == Worth::Proven(super::Value::Loss) {
            *worth = best.worth;
        } else if worth.proven().is_none() {
            *worth = Worth::Estimated(worth.score().min(best.worth.score()));
        }
    }
    Some(Analysis { best, worths })
}
