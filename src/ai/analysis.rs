//! What a position and each of its moves are worth.

use super::advice::{Advice, Value};
use super::solver::Solver;
use super::{Budget, advise, rng};
use crate::model::Level;
use crate::rules::{Cell, Game};

pub struct Analysis {
    pub best: Advice,
    /// The moves whose values are proven.
    pub values: Vec<(Cell, Value)>,
}

/// Solves a small board however long that takes, and searches a large one within `budget`.
pub fn analyse(game: &Game, budget: Budget) -> Option<Analysis> {
    let mut values = Vec::new();
    let Some(mut solver) = Solver::new(game, &|| 0.0) else {
        let best = advise(Level::Hard, game, 0, budget)?;
        if let Some(value) = best.value {
            values.push((best.cell, value));
        }
        return Some(Analysis { best, values });
    };
    let best = solver.best_move(&mut rng(0))?;
    for cell in game.legal_moves() {
        values.push((cell, solver.value_of_move(cell)?));
    }
    Some(Analysis { best, values })
}
