//! Exact play on small boards: alpha-beta over bit sets, with a table of proven bounds.

mod survey;
mod table;

use rand::Rng;
use rand::seq::SliceRandom;

use self::survey::{Position, Survey, Surveyor};
use self::table::{Bounds, Table};
use super::ShouldStop;
use crate::model::Level;
use crate::rules::packed::{self, Cells};
use crate::rules::{Cell, Game, Size};

const MAX_CELLS: usize = Level::MAX_PERFECT_CELLS;

const NODES_BETWEEN_STOP_CHECKS: u32 = 4096;

/// What perfect play yields the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Loss,
    Draw,
    Win,
}

/// 0 for a draw. A win is worth one more than the cells left free at its end, so that a sooner
/// win is a better one, and a loss is the negative of the opponent's win.
type Score = i8;

/// A search from one position. Its questions answer `None` once it has been told to stop.
pub struct Solver<'a> {
    size: Size,
    root: Position,
    surveyor: Surveyor,
    table: Table,
    nodes: u32,
    should_stop: ShouldStop<'a>,
}

impl<'a> Solver<'a> {
    /// A solver for `game`, unless it is over or too large.
    pub fn new(game: &Game, should_stop: ShouldStop<'a>) -> Option<Solver<'a>> {
        let mover = game.next_player().filter(|_| Level::Perfect.check(game.setup()).is_ok())?;
        let held_by = |mark| packed::held_by(game.board(), mark);
        let root = Position { own: held_by(mover), other: held_by(mover.opponent()) };
        let (size, surveyor) = (game.setup().size(), Surveyor::new(game.setup()));
        let table = Table::new(size, surveyor.free(root).count_ones());
        Some(Solver { size, root, surveyor, table, nodes: 0, should_stop })
    }

    /// One of the best moves, at random: the soonest win, or else a draw, or else the latest loss.
    pub fn best_move(&mut self, rng: &mut impl Rng) -> Option<(Cell, Value)> {
        let score = self.root_score()?;
        let mut moves: Vec<Cells> = survey::each_cell(self.surveyor.free(self.root)).collect();
        moves.shuffle(rng);
        for cell in moves {
            if self.move_reaches(cell, score)? {
                let value = [Value::Loss, Value::Draw, Value::Win][(score.signum() + 1) as usize];
                return Some((self.size.cell_at(cell.trailing_zeros() as usize), value));
            }
        }
        None
    }

    fn root_score(&mut self) -> Option<Score> {
        let free = self.surveyor.free(self.root).count_ones() as Score;
        // A bound far from 0 limits the depth, so working inwards keeps each search cheap.
        if self.reaches(self.root, 1)? {
            for score in (1..=free).rev() {
                if self.reaches(self.root, score)? {
                    return Some(score);
                }
            }
        } else if !self.reaches(self.root, 0)? {
            for score in -free..0 {
                if !self.reaches(self.root, score + 1)? {
                    return Some(score);
                }
            }
        }
        Some(0)
    }

    fn move_reaches(&mut self, cell: Cells, goal: Score) -> Option<bool> {
        match self.surveyor.score_if_final(self.root, cell) {
            Some(score) => Some(score >= goal),
            None => Some(!self.reaches(self.root.after(cell), 1 - goal)?),
        }
    }

    /// Whether the player to move can force a score of `goal` or more.
    fn reaches(&mut self, position: Position, goal: Score) -> Option<bool> {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_BETWEEN_STOP_CHECKS) && (self.should_stop)() {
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
