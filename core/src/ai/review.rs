//! What each move of a game was worth, and which one lost it.
//!
//! Each position is searched without the move that was played there, so no search needs another and
//! they can run side by side. That move's worth is then the next position's, from the end backwards:
//! hindsight and proofs both reach the moves before.

use super::Budget;
use super::advice::{BestMove, Value, Worth};
use super::searcher::Searcher;
use crate::rules::{Cell, Game, Mark};

/// Costs are in thousandths of a point, so that equal ones compare equal.
const UNITS: f64 = 1000.0;
const MISTAKE: u32 = 100;
/// What a mistake costs at least, as a score from 0 to 1.
pub const MISTAKE_COST: f64 = MISTAKE as f64 / 1000.0;
const BLUNDER: u32 = 250;
/// A game that was lost on the board turned somewhere, even if it slipped away slowly.
const LEAST_COST_OF_A_LOSS: u32 = 20;
/// A move that scores this much is taken to keep a win, even with no proof.
const KEEPS_A_WIN: f64 = 0.9;

/// A game under review, with what has been found out so far.
pub struct Study {
    /// Before each move, and after the last.
    positions: Vec<Game>,
    /// For each position, its best move but the one played. `None` if it has no other.
    alternatives: Vec<Option<BestMove>>,
    /// How many of the first moves were given, and so were nobody's choice.
    given: usize,
    /// Whoever lost, on the board or off it.
    loser: Option<Mark>,
}

pub struct Review {
    pub moves: Vec<MoveReview>,
    /// An index into `moves`.
    pub turning_point: Option<usize>,
}

/// Worths are for whoever made the move.
#[derive(Clone, Copy, Debug)]
pub struct MoveReview {
    pub mark: Mark,
    pub cell: Cell,
    pub worth: Worth,
    /// The move itself, unless another is better.
    pub best: BestMove,
    /// It was part of an opening, and so is nobody's mistake.
    pub is_given: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Slip {
    Mistake,
    Blunder,
}

impl Study {
    /// `game` must have begun on the empty board.
    pub fn new(game: &Game, given: usize, loser: Option<Mark>) -> Study {
        let mut positions = vec![Game::new(game.setup())];
        for &cell in game.moves() {
            let mut next = positions[positions.len() - 1].clone();
            next.play(cell).expect("it has been played");
            positions.push(next);
        }
        Study { alternatives: vec![None; positions.len()], positions, given, loser }
    }

    /// The positions that need a search.
    pub fn open_positions(&self) -> Vec<usize> {
        let is_open = |&index: &usize| !self.positions[index].is_over();
        (0..self.positions.len()).filter(is_open).collect()
    }

    /// The open positions about which a longer search could tell more.
    pub fn unproven_positions(&self) -> Vec<usize> {
        let moves = self.moves();
        let mut positions = self.open_positions();
        positions.retain(|&index| {
            self.alternatives[index].is_some_and(|other| other.worth.proven().is_none())
                && moves.get(index).is_none_or(|step| step.best.worth.proven().is_none())
        });
        positions
    }

    /// The unproven positions by priority: positions after a proof, then positions of costly moves.
    pub fn doubtful_positions(&self) -> Vec<usize> {
        let moves = self.moves();
        let first_proof = moves.iter().position(|step| step.best.worth.proven().is_some());
        let mut positions = self.unproven_positions();
        positions.sort_by_key(|&index| match first_proof {
            Some(first) if index > first => (true, index as u32),
            _ => (false, moves.get(index).map_or(0, MoveReview::cost)),
        });
        positions.reverse();
        positions
    }

    /// Searches one position, for [`Study::note`].
    pub fn search(
        &self,
        index: usize,
        searcher: &mut Searcher,
        budget: Budget,
    ) -> Option<BestMove> {
        searcher.best_move_but(&self.positions[index], self.played(index), budget)
    }

    pub fn note(&mut self, index: usize, alternative: Option<BestMove>) {
        self.alternatives[index] = alternative;
    }

    pub fn review(&self) -> Review {
        let moves = self.moves();
        let is_decided_on_the_board = self.positions.last().is_some_and(Game::is_won);
        let least_cost = if is_decided_on_the_board { LEAST_COST_OF_A_LOSS } else { MISTAKE };
        let turning_point = (0..moves.len())
            .filter(|&index| self.loser.is_none_or(|loser| moves[index].mark == loser))
            .filter(|&index| moves[index].cost() >= least_cost)
            .max_by_key(|&index| moves[index].cost());
        Review { moves, turning_point }
    }

    fn played(&self, index: usize) -> Option<Cell> {
        self.positions.get(index + 1)?.moves().last().copied()
    }

    fn moves(&self) -> Vec<MoveReview> {
        let last = self.positions.len() - 1;
        // What the position after the move in hand is worth to whoever is then to move.
        let mut after = match self.alternatives[last] {
            Some(best) => best.worth,
            None if self.positions[last].is_over() => {
                Worth::of_result(Mark::BOTH[last % 2], self.positions[last].winner())
            }
            None => Worth::Estimated(0.5),
        };

        let mut moves = Vec::new();
        for (index, &cell) in self.positions[last].moves().iter().enumerate().rev() {
            let worth = after.for_opponent();
            let best = better_of(BestMove { cell, worth }, self.alternatives[index]);
            moves.push(MoveReview {
                mark: Mark::BOTH[index % 2],
                cell,
                worth,
                best,
                is_given: index < self.given,
            });
            after = best.worth;
        }
        moves.reverse();
        moves
    }
}

/// Only a win, or a proof of both, proves the position.
fn better_of(played: BestMove, other: Option<BestMove>) -> BestMove {
    let Some(other) = other else { return played };
    let best = if other.worth.score() > played.worth.score() { other } else { played };
    let are_both_proven = played.worth.proven().is_some() && other.worth.proven().is_some();
    if are_both_proven || best.worth == Worth::Proven(Value::Win) {
        best
    } else {
        BestMove { worth: Worth::Estimated(best.worth.score()), ..best }
    }
}

impl MoveReview {
    /// The move's score and the best move's, as they are shown.
    pub fn scores(&self) -> [f64; 2] {
        [self.worth, self.best.worth].map(|worth| (worth.score() * UNITS).round() / UNITS)
    }

    fn cost(&self) -> u32 {
        let [score, best_score] = self.scores();
        if self.is_given { 0 } else { ((best_score - score) * UNITS).round() as u32 }
    }

    pub fn is_proven(&self) -> bool {
        self.worth.proven().is_some() && self.best.worth.proven().is_some()
    }

    pub fn slip(&self) -> Option<Slip> {
        match self.cost() {
            BLUNDER.. => Some(Slip::Blunder),
            MISTAKE.. => Some(Slip::Mistake),
            _ => None,
        }
    }

    pub fn is_missed_win(&self) -> bool {
        !self.is_given
            && self.best.worth == Worth::Proven(Value::Win)
            && self.worth.score() < KEEPS_A_WIN
    }
}
