//! Exact play on small boards: alpha-beta over bit sets, with a table of proven bounds.

mod bounds;
mod survey;
mod table;

use rand::Rng;
use rand::seq::SliceRandom;

use self::bounds::Bounds;
use self::survey::{Position, Survey, Surveyor};
use self::table::TranspositionTable;
use super::Budget;
use super::advice::{BestMove, Value, Worth};
use crate::model::Level;
use crate::rules::packed::{self, Cells};
use crate::rules::{Cell, Game, Size};

const MAX_CELLS: usize = Level::MAX_PERFECT_CELLS;

const NODES_BETWEEN_STOP_CHECKS: u64 = 1024;
/// Who wins is always proven. How soon can cost ten times as much early in a large misere game.
const MAX_NODES_FOR_LENGTH: u64 = 500_000;

/// 0 for a draw. A win is worth one more than the cells left free at its end, so that a sooner
/// win is a better one, and a loss is the negative of the opponent's win.
type Eval = i8;

/// A search from one position. Its questions answer `None` once it has spent its time.
pub struct Solver<'a> {
    size: Size,
    root: Position,
    surveyor: Surveyor,
    table: TranspositionTable,
    nodes: u64,
    node_limit: u64,
    budget: Budget<'a>,
}

impl<'a> Solver<'a> {
    /// A solver for `game`, unless it is over or too large.
    pub fn new(game: &Game, budget: Budget<'a>) -> Option<Solver<'a>> {
        let mover = game.next_player().filter(|_| Level::Perfect.check(game.setup()).is_ok())?;
        let held_by = |mark| packed::held_by(game.board(), mark);
        let root = Position { own: held_by(mover), other: held_by(mover.opponent()) };
        let (size, surveyor) = (game.setup().size(), Surveyor::new(game.setup()));
        let table = TranspositionTable::new(game.setup(), surveyor.free(root).count_ones());
        Some(Solver { size, root, surveyor, table, nodes: 0, node_limit: u64::MAX, budget })
    }

    /// One of the best moves, at random: the soonest win, or else a draw, or else the latest loss.
    pub fn best_move(&mut self, rng: &mut impl Rng) -> Option<BestMove> {
        let score = self.root_score()?;
        let mut moves: Vec<usize> = packed::bits(self.surveyor.free(self.root)).collect();
        moves.shuffle(rng);
        for index in moves {
            if self.move_reaches(1 << index, score)? {
                let value = [Value::Loss, Value::Draw, Value::Win][(score.signum() + 1) as usize];
                return Some(BestMove {
                    cell: self.size.cell_at(index),
                    worth: Worth::Proven(value),
                });
            }
        }
        None
    }

    /// What taking the free `cell` yields.
    pub fn value_of_move(&mut self, cell: Cell) -> Option<Value> {
        let cell = 1 << self.size.index_of(cell);
        if !self.move_reaches(cell, 0)? {
            return Some(Value::Loss);
        }
        Some(if self.move_reaches(cell, 1)? { Value::Win } else { Value::Draw })
    }

    /// A score that the best moves reach: the exact one, unless only its sign is cheap to find.
    fn root_score(&mut self) -> Option<Eval> {
        let free = self.surveyor.free(self.root).count_ones() as Eval;
        let is_won = self.reaches(self.root, 1)?;
        if !is_won && self.reaches(self.root, 0)? {
            return Some(0);
        }
        self.node_limit = self.nodes + MAX_NODES_FOR_LENGTH;
        // A bound far from 0 limits the depth, so working inwards keeps each search cheap.
        let mut score = if is_won { free } else { -free };
        if is_won {
            while score > 1 && self.reaches(self.root, score) != Some(true) {
                score -= 1;
            }
        } else {
            while self.reaches(self.root, score + 1) == Some(true) {
                score += 1;
            }
        }
        self.node_limit = u64::MAX;
        Some(score)
    }

    fn move_reaches(&mut self, cell: Cells, goal: Eval) -> Option<bool> {
        match self.surveyor.score_if_final(self.root, cell) {
            Some(score) => Some(score >= goal),
            None => Some(!self.reaches(self.root.after(cell), 1 - goal)?),
        }
    }

    /// Whether the player to move can force a score of `goal` or more.
    fn reaches(&mut self, position: Position, goal: Eval) -> Option<bool> {
        self.nodes += 1;
        let is_time_up =
            self.nodes.is_multiple_of(NODES_BETWEEN_STOP_CHECKS) && (self.budget)() >= 1.0;
        if is_time_up || self.nodes > self.node_limit {
            return None;
        }
        let survey: Survey = self.surveyor.survey(position);
        if let Some(answer) = survey.bounds.answer(goal) {
            return Some(answer);
        }
        let key = self.table.key(survey.essence);
        let known = self.table.get(key).unwrap_or(survey.bounds);
        if let Some(answer) = known.answer(goal) {
            return Some(answer);
        }
        let mut is_reached = false;
        for cell in self.surveyor.in_order_of_promise(position, survey.candidates) {
            if !self.reaches(position.after(cell), 1 - goal)? {
                is_reached = true;
                break;
            }
        }
        let learnt = if is_reached {
            Bounds { lower: goal, ..known }
        } else {
            Bounds { upper: goal - 1, ..known }
        };
        self.table.put(key, learnt);
        Some(is_reached)
    }
}
