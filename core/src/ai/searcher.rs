//! The search of `hard`, which is one of four by the kind of game.

use rand::Rng;

use super::advice::{BestMove, Value, Worth};
use super::solver::Solver;
use super::{Budget, lines, misere, rng, ultimate};
use crate::rules::{Cell, Game};

/// The share of its time in which it tries to solve a small board outright.
const SOLVING_SHARE: f64 = 0.7;
/// Fitted to the results of self-play, as `cargo bench -- estimates` shows them.
const CONFIDENCE: f64 = 0.75;

/// Keeps what it has learnt, which helps if its next position is a later one of the same game.
#[derive(Default)]
pub struct Searcher {
    tree: ultimate::UltimateTree,
    table: lines::SearchMemory,
}

impl Searcher {
    /// A searcher with the networks already loaded, so that loading does not delay its first move.
    pub fn ready() -> Searcher {
        let _ = (ultimate::Network::shipped(), [5, 6].map(lines::network_for));
        Searcher::default()
    }

    /// `None` if the game is over.
    pub fn best_move(
        &mut self,
        game: &Game,
        budget: Budget,
        rng: &mut impl Rng,
    ) -> Option<BestMove> {
        let solving = || budget() / SOLVING_SHARE;
        if let Some(proven) =
            Solver::new(game, &solving).and_then(|mut solver| solver.best_move(rng))
        {
            return Some(proven);
        }
        self.search(game, None, budget, rng)
    }

    /// The best move but `excluded`, if there is another. A small board is solved, however long
    /// that takes.
    pub fn best_move_but(
        &mut self,
        game: &Game,
        excluded: Option<Cell>,
        budget: Budget,
    ) -> Option<BestMove> {
        let Some(mut solver) = Solver::new(game, &|| 0.0) else {
            return self.search(game, excluded, budget, &mut rng(0));
        };
        let soonest = solver.best_move(&mut rng(0))?;
        if Some(soonest.cell) != excluded {
            return Some(soonest);
        }
        let mut best: Option<(Value, Cell)> = None;
        for cell in game.legal_moves().filter(|&cell| Some(cell) != excluded) {
            best = best.max(Some((solver.value_of_move(cell)?, cell)));
            if best.map(|(value, _)| value) == soonest.worth.proven() {
                break;
            }
        }
        best.map(|(value, cell)| BestMove { cell, worth: Worth::Proven(value) })
    }

    /// What taking `cell` is worth to the player to move, or `None` if that move is not legal.
    pub fn worth_of_move(&mut self, game: &Game, cell: Cell, budget: Budget) -> Option<Worth> {
        let (mover, mut after) = (game.next_player()?, game.clone());
        after.play(cell).ok()?;
        match self.best_move_but(&after, None, budget) {
            Some(reply) => Some(reply.worth.for_opponent()),
            None => Some(Worth::of_result(mover, after.winner())),
        }
    }

    pub(super) fn search(
        &mut self,
        game: &Game,
        excluded: Option<Cell>,
        budget: Budget,
        rng: &mut impl Rng,
    ) -> Option<BestMove> {
        game.legal_moves().find(|&cell| Some(cell) != excluded)?;
        let best = match game.ultimate() {
            Some(_) => self.tree.search(ultimate::Network::shipped(), game, excluded, budget),
            None if game.setup().line_wins() => lines::search(
                lines::network_for(game.setup().k()),
                &mut self.table,
                game,
                excluded,
                budget,
                rng,
            ),
            None => misere::search(game, excluded, budget, rng),
        }?;
        Some(BestMove { worth: tempered(best.worth), ..best })
    }
}

/// A search picks the best of many estimates, and so is surer than the results bear out.
fn tempered(worth: Worth) -> Worth {
    if worth.proven().is_some() {
        return worth;
    }
    let odds = (worth.score() / (1.0 - worth.score())).powf(CONFIDENCE);
    Worth::Estimated(odds / (1.0 + odds))
}

/// What the solver or a run of fours proves within `budget`. Nothing learned has a part in it, so a
/// choice that rests on it, as that of a seed's openings does, is the same in every release.
pub fn quick_proof(game: &Game, budget: Budget) -> Option<Value> {
    let solving = || budget() / SOLVING_SHARE;
    match Solver::new(game, &solving).and_then(|mut solver| solver.best_move(&mut rng(0))) {
        Some(best) => best.worth.proven(),
        None if game.setup().restricts_moves() || !game.setup().line_wins() => None,
        None => lines::proof_by_fours(game, &|| budget() * 3.0),
    }
}
