//! The search itself. A move costs as much depth as it is unlikely: the negative log of its chance.

use std::cmp::Ordering;

use rand::Rng;
use rand::seq::SliceRandom;

use super::field::Field;
use super::fours::{self, NodeMeter, OutOfTime};
use super::shape::Threat;
use super::table::{SearchMemory, Searched};
use crate::ai::advice::{Value, Worth};
use crate::ai::weights::logistic;
use crate::rules::Size;

/// For the player to move: a logit in these units, or else a win or a loss.
type Merit = i16;
const UNITS: f32 = 200.0;
/// A win now. A later one is worth one less for each move on the way.
const WIN: Merit = 30_000;
/// A win above this is proven.
const PROVEN: Merit = WIN - 1000;
/// A loss is better by this much where unlikely moves were left untried, and so is not proven.
const UNTRIED: Merit = 10_000;
const MAX_ESTIMATE: Merit = 3000;

/// How many moves are tried where nothing is forced, below the root and at it.
const BREADTH: usize = 16;
const ROOT_BREADTH: usize = 40;
/// How many fours in a row are tried at the end of a line of play.
const LEAF_FOURS: u32 = 6;
const MAX_DEPTH: u8 = 80;
/// The least depth that a choice costs, and the most that it does once it seems the best.
const MIN_COST: f32 = 0.3;
const MAX_COST_OF_BEST: f32 = 1.0;
/// A move that costs this much more depth than is left is not tried.
const OVERDRAFT: f32 = 2.5;
/// An estimate that passes beta by this much for each unit of depth is believed.
const MARGIN: f32 = 80.0;

#[derive(Clone, Copy)]
struct RankedMove {
    cell: usize,
    cost: f32,
}

pub struct Search<'a> {
    field: Field<'a>,
    table: &'a mut SearchMemory,
    meter: NodeMeter<'a>,
    /// Emptied lists of moves, kept for reuse.
    spare_lists: Vec<Vec<RankedMove>>,
}

fn tenths(depth: f32) -> i16 {
    (depth * 10.0) as i16
}

impl<'a> Search<'a> {
    pub fn new(field: Field<'a>, table: &'a mut SearchMemory, meter: NodeMeter<'a>) -> Search<'a> {
        Search { field, table, meter, spare_lists: Vec::new() }
    }

    /// Searches ever deeper until the time is spent, or nothing is left to find out.
    pub fn best_move(
        &mut self,
        size: Size,
        excluded: Option<usize>,
        rng: &mut impl Rng,
    ) -> Option<(usize, Worth)> {
        let mut moves = self.root_moves(size, excluded, rng);
        if moves.is_empty() {
            // Only the excluded move answers the threat.
            let (cell, _) = self.field.free_cells().find(|&(cell, _)| Some(cell) != excluded)?;
            return Some((cell, Worth::Proven(Value::Loss)));
        }

        let mut breadth = moves.len().min(ROOT_BREADTH);
        let mut score = self.estimate();
        for depth in 1..MAX_DEPTH {
            let Ok(found) = self.deepen(&mut moves[..breadth], depth.into()) else { break };
            score = found;
            if score < -PROVEN && breadth < moves.len() {
                (score, breadth) = (score + UNTRIED, moves.len());
            } else if score.abs() > PROVEN {
                break;
            }
        }
        let worth = match score {
            _ if score > PROVEN => Worth::Proven(Value::Win),
            _ if score < -PROVEN => Worth::Proven(Value::Loss),
            _ if self.field.is_dead() => Worth::Proven(Value::Draw),
            _ => Worth::Estimated(logistic(f32::from(score) / UNITS).into()),
        };
        Some((moves[0].cell, worth))
    }

    /// Among equally likely moves those near the centre come first, and the rest is by chance.
    fn root_moves(
        &mut self,
        size: Size,
        excluded: Option<usize>,
        rng: &mut impl Rng,
    ) -> Vec<RankedMove> {
        let mut moves = self.candidates(f32::INFINITY, None);
        moves.retain(|candidate| Some(candidate.cell) != excluded);
        moves.shuffle(rng);
        let from_centre = |candidate: &RankedMove| {
            let (cell, centre) = (size.cell_at(candidate.cell), size.centre());
            cell.row.abs_diff(centre.row).max(cell.col.abs_diff(centre.col))
        };
        moves.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(from_centre(a).cmp(&from_centre(b))));
        moves
    }

    /// Searches every move of the root, bringing each new best one to the front.
    fn deepen(&mut self, moves: &mut [RankedMove], depth: f32) -> Result<Merit, OutOfTime> {
        let mut best = -WIN;
        for rank in 0..moves.len() {
            let score = self.try_move(moves[rank], rank == 0, depth, best, WIN)?;
            if score > best {
                best = score;
                moves[..=rank].rotate_right(1);
            }
        }
        Ok(best)
    }

    /// Any move but the first must pass a narrow, shallow search before it gets the full one.
    fn try_move(
        &mut self,
        RankedMove { cell, cost }: RankedMove,
        is_first: bool,
        depth: f32,
        alpha: Merit,
        beta: Merit,
    ) -> Result<Merit, OutOfTime> {
        self.field.play(cell);
        let mut reply =
            if is_first { Ok(-WIN) } else { self.score(depth - cost, -alpha - 1, -alpha) };
        if is_first || reply.as_ref().is_ok_and(|&reply| -reply > alpha) {
            reply = self.score(depth - cost.min(MAX_COST_OF_BEST), -beta, -alpha);
        }
        self.field.undo();
        let score = -reply?;
        Ok(if score.abs() > MAX_ESTIMATE { score - score.signum() } else { score })
    }

    fn estimate(&mut self) -> Merit {
        ((self.field.estimate() * UNITS) as Merit).clamp(-MAX_ESTIMATE, MAX_ESTIMATE)
    }

    fn score(&mut self, depth: f32, alpha: Merit, beta: Merit) -> Result<Merit, OutOfTime> {
        self.meter.count_node()?;
        let (me, them) = (self.field.mover, self.field.mover.opponent());
        let their_fives = self.field.count(them, Threat::Five);
        if self.field.count(me, Threat::Five) > 0 {
            return Ok(WIN);
        } else if their_fives > 1 {
            return Ok(1 - WIN);
        } else if let Some(cell) = self.field.find(them, Threat::Five) {
            return self.try_move(RankedMove { cell, cost: 0.0 }, true, depth, alpha, beta);
        } else if self.field.count(me, Threat::Unstoppable) > 0 {
            return Ok(WIN - 2);
        }

        let faces_three = self.field.count(them, Threat::Unstoppable) > 0;
        let estimate = self.estimate();
        if depth <= if faces_three { -1.0 } else { 0.0 } {
            let wins = estimate < beta
                && fours::find_win(&mut self.field, &mut self.meter, LEAF_FOURS, None)?.is_some();
            return Ok(if wins { WIN - 2 * LEAF_FOURS as Merit } else { estimate });
        }
        if !faces_three
            && beta > -MAX_ESTIMATE
            && f32::from(estimate) - MARGIN * depth >= beta.into()
        {
            return Ok(estimate);
        }

        let known = self.table.get(self.field.key);
        let is_deep_enough = known.is_some_and(|entry| entry.depth >= tenths(depth));
        match known {
            Some(Searched { lower, .. }) if lower >= beta && (is_deep_enough || lower > PROVEN) => {
                Ok(lower)
            }
            Some(Searched { upper, .. })
                if upper <= alpha && (is_deep_enough || upper < -PROVEN) =>
            {
                Ok(upper)
            }
            _ => {
                let most_cost = if faces_three { f32::INFINITY } else { depth + OVERDRAFT };
                let mut moves = self.candidates(most_cost, known.map(|entry| entry.best.into()));
                let score = self.score_by_moves(&mut moves, faces_three, depth, alpha, beta);
                self.spare_lists.push(moves);
                score
            }
        }
    }

    /// `are_all` says that any other move is known to lose.
    fn score_by_moves(
        &mut self,
        moves: &mut [RankedMove],
        are_all: bool,
        depth: f32,
        alpha: Merit,
        beta: Merit,
    ) -> Result<Merit, OutOfTime> {
        let Some(first) = moves.first() else { return Ok(0) };
        let (mut best, mut best_cell) = (-WIN, first.cell);
        for (rank, &candidate) in
            moves.iter().enumerate().take(if are_all { usize::MAX } else { BREADTH })
        {
            // An unlikely move is tried only for as long as all before it have lost.
            if !are_all && candidate.cost > depth + OVERDRAFT && best > -MAX_ESTIMATE {
                break;
            }
            let score = self.try_move(candidate, rank == 0, depth, alpha.max(best), beta)?;
            if score > best {
                (best, best_cell) = (score, candidate.cell);
            }
            if best >= beta {
                break;
            }
        }
        if best < -PROVEN && !are_all {
            best += UNTRIED;
        }

        let lower = if best > alpha { best } else { -WIN };
        let upper = if best < beta { best } else { WIN };
        self.table.put(Searched {
            key: self.field.key,
            depth: tenths(depth),
            lower,
            upper,
            best: best_cell as u16,
        });
        Ok(best)
    }

    /// The moves worth trying, with `favourite` first and then the likeliest. Against a threat, these
    /// are all that answer it.
    fn candidates(&mut self, most_cost: f32, favourite: Option<usize>) -> Vec<RankedMove> {
        let mut moves = self.spare_lists.pop().unwrap_or_default();
        moves.clear();
        // Until the sum of the odds is known, they stand in the place of the cost.
        self.field.for_each_sensible_move(|cell, patterns| {
            moves.push(RankedMove { cell, cost: self.field.odds(patterns) })
        });
        let (mut total, mut greatest) = (0.0, 0.0f32);
        for odds in &moves {
            total += odds.cost;
            greatest = greatest.max(odds.cost);
        }

        let least = (total * (-most_cost).exp()).min(greatest / 30.0);
        moves.retain(|odds| odds.cost >= least || Some(odds.cell) == favourite);
        for candidate in &mut moves {
            candidate.cost = (total / candidate.cost).ln().max(MIN_COST);
        }
        moves.sort_unstable_by(|a, b| {
            match (Some(a.cell) == favourite, Some(b.cell) == favourite) {
                (true, false) => Ordering::Less,
                (false, true) => Ordering::Greater,
                _ => a.cost.total_cmp(&b.cost),
            }
        });
        moves
    }
}
