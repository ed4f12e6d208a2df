//! k in a row on a large board: alpha-beta that follows threats far and quiet moves briefly.

mod field;
mod shape;

use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use self::field::Field;
use self::shape::Threat;
use super::Budget;
use super::advice::{Advice, Value};
use crate::rules::Game;

/// A win now. A later one is worth one less for each move on the way.
const WIN: i32 = 1_000_000;
const DECIDED: i32 = WIN - 1000;
/// How many moves are tried where nothing is forced, below the root and at it.
const BREADTH: usize = 14;
const ROOT_BREADTH: usize = 30;
/// How many fours in a row are tried at the end of a line of play, and at the root.
const LEAF_FOURS: u32 = 6;
const ROOT_FOURS: u32 = 20;
const MAX_DEPTH: i32 = 60;
/// About 30 MiB.
const MAX_REMEMBERED: usize = 800_000;
const NODES_BETWEEN_LOOKS_AT_THE_TIME: u32 = 64;

/// What an earlier search of a position found.
#[derive(Clone, Copy)]
struct Memory {
    depth: f32,
    lower: i32,
    upper: i32,
    best: u16,
}

/// Its questions answer `None` once the time is spent.
struct Search<'a> {
    field: Field,
    memories: FxHashMap<u64, Memory>,
    nodes: u32,
    budget: Budget<'a>,
}

pub fn search(game: &Game, budget: Budget, rng: &mut impl Rng) -> Option<Advice> {
    let (me, size) = (game.next_player()?, game.setup().size());
    let advise = |cell, value| Some(Advice { cell: size.cell_at(cell), value });
    let mut search =
        Search { field: Field::new(game, me), memories: FxHashMap::default(), nodes: 0, budget };
    let mut moves = search.candidates(usize::MAX);
    if game.board().marks().next().is_none() {
        return advise(size.index_of(size.centre()), None);
    }
    // Only fours leave the opponent no choice, so only they make a proof.
    let third = || budget() * 3.0;
    search.budget = &third;
    if let Some(Some(cell)) = search.win_by_fours(ROOT_FOURS, None) {
        return advise(cell, Some(Value::Win));
    }
    if search.field.count(me.opponent(), Threat::Five) > 1 {
        return advise(moves[0], Some(Value::Loss));
    }
    search.budget = budget;
    moves.truncate(ROOT_BREADTH);
    // Among moves that prove equal the first stays, so this varies the play.
    let likeliest = moves.len().min(3);
    moves[..likeliest].shuffle(rng);
    for depth in 1..MAX_DEPTH {
        if moves.len() == 1
            || search.deepen(&mut moves, depth as f32).is_none_or(|score| score.abs() > DECIDED)
        {
            break;
        }
    }
    advise(moves[0], None)
}

/// What trying a move costs in depth: more where there are many, and more the less likely it is.
fn cost(rank: usize, count: usize) -> f32 {
    0.4 * (count as f32).ln() + 0.6 * (rank as f32 + 1.0).ln()
}

impl Search<'_> {
    /// Searches every move of the root, bringing each new best one to the front.
    fn deepen(&mut self, moves: &mut [usize], depth: f32) -> Option<i32> {
        let mut best = -WIN;
        for rank in 0..moves.len() {
            let score = self.try_move(
                moves[rank],
                depth - cost(rank, moves.len()) / 2.0,
                depth,
                best,
                WIN,
                rank,
            )?;
            if score > best {
                best = score;
                moves[..=rank].rotate_right(1);
            }
        }
        Some(best)
    }

    /// Any move but the first must pass a narrow, `shallow` search before it gets the `full` one.
    fn try_move(
        &mut self,
        cell: usize,
        shallow: f32,
        full: f32,
        alpha: i32,
        beta: i32,
        rank: usize,
    ) -> Option<i32> {
        self.field.play(cell);
        let mut score = if rank == 0 {
            Some(WIN)
        } else {
            self.score(shallow, -alpha - 1, -alpha).map(|score| -score)
        };
        if score > Some(alpha) {
            score = self.score(full, -beta, -alpha).map(|score| -score);
        }
        self.field.undo();
        score.map(|score| if score.abs() > DECIDED { score - score.signum() } else { score })
    }

    fn score(&mut self, depth: f32, mut alpha: i32, beta: i32) -> Option<i32> {
        self.spend()?;
        let (me, them) = (self.field.mover, self.field.mover.opponent());
        let their_fives = self.field.count(them, Threat::Five);
        if self.field.count(me, Threat::Five) > 0 {
            return Some(WIN);
        } else if their_fives > 1 {
            return Some(1 - WIN);
        } else if their_fives == 0 && self.field.count(me, Threat::Unstoppable) > 0 {
            return Some(WIN - 2);
        }
        let is_pressed =
            their_fives > 0 || (self.field.count(them, Threat::Unstoppable) > 0 && depth > -1.0);
        if depth <= 0.0 && !is_pressed {
            let estimate =
                (self.field.worth(me) * 5 / 4 - self.field.worth(them)).clamp(-DECIDED, DECIDED);
            let wins = estimate < beta && self.win_by_fours(LEAF_FOURS, None)?.is_some();
            return Some(if wins { WIN - 2 * LEAF_FOURS as i32 } else { estimate });
        }
        let memory = self.memories.get(&self.field.key).copied();
        match memory.filter(|memory| memory.depth >= depth) {
            Some(Memory { lower, .. }) if lower >= beta => return Some(lower),
            Some(Memory { upper, .. }) if upper <= alpha => return Some(upper),
            _ => {}
        }
        let mut moves = self.candidates(BREADTH);
        if let Some(rank) = memory
            .and_then(|memory| moves.iter().position(|&cell| cell == usize::from(memory.best)))
        {
            moves[..=rank].rotate_right(1);
        }
        let Some(&first) = moves.first() else { return Some(0) };
        let (floor, mut best, mut best_cell) = (alpha, -WIN, first);
        for (rank, &cell) in moves.iter().enumerate() {
            let (shallow, full) = (depth - cost(rank, moves.len()), depth - cost(0, moves.len()));
            let score = self.try_move(cell, shallow, full, alpha, beta, rank)?;
            if score > best {
                best = score;
                best_cell = cell;
                alpha = alpha.max(score);
            }
            if best >= beta {
                break;
            }
        }
        if self.memories.len() < MAX_REMEMBERED {
            let (lower, upper) =
                (if best > floor { best } else { -WIN }, if best < beta { best } else { WIN });
            self.memories
                .insert(self.field.key, Memory { depth, lower, upper, best: best_cell as u16 });
        }
        Some(best)
    }

    /// The moves worth trying, likeliest first. Against a threat, these are all that answer it.
    fn candidates(&self, breadth: usize) -> Vec<usize> {
        let them = self.field.mover.opponent();
        let faces = |threat| self.field.count(them, threat) > 0;
        let (faces_four, faces_three) = (faces(Threat::Five), faces(Threat::Unstoppable));
        let cells = self.field.free_cells().filter(|(_, mine, theirs)| {
            if faces_four {
                theirs.threat == Threat::Five
            } else {
                !faces_three || theirs.threat >= Threat::Four || mine.threat >= Threat::Four
            }
        });
        let mut ranked: Vec<(i16, usize)> = cells
            .map(|(cell, mine, theirs)| {
                (-(mine.worth + theirs.worth * 3 / 4 + 20 * mine.threat as i16), cell)
            })
            .collect();
        if !faces_three && ranked.len() > breadth {
            ranked.select_nth_unstable(breadth);
            ranked.truncate(breadth);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, cell)| cell).collect()
    }

    /// The first move of a win in which every move is a four, each within reach of the `last`.
    fn win_by_fours(&mut self, fours_left: u32, last: Option<usize>) -> Option<Option<usize>> {
        let (me, them) = (self.field.mover, self.field.mover.opponent());
        let their_fives = self.field.count(them, Threat::Five);
        let find = |field: &Field, threat| {
            field.free_cells().find(|(_, mine, _)| mine.threat == threat).map(|(cell, ..)| cell)
        };
        if self.field.count(me, Threat::Five) > 0 {
            return Some(find(&self.field, Threat::Five));
        }
        let has_fours = [Threat::Four, Threat::FourAndThree, Threat::Unstoppable]
            .map(|threat| self.field.count(me, threat));
        if their_fives > 1 || fours_left == 0 || has_fours == [0; 3] {
            return Some(None);
        }
        self.spend()?;
        let mut fours: Vec<(Threat, i16, usize)> = (self.field.free_cells())
            .filter(|(_, mine, theirs)| {
                mine.threat >= Threat::Four && (their_fives == 0 || theirs.threat == Threat::Five)
            })
            .filter(|&(cell, mine, _)| {
                mine.threat > Threat::Four
                    || last.is_none_or(|last| self.field.are_in_reach(last, cell))
            })
            .map(|(cell, mine, _)| (mine.threat, mine.worth, cell))
            .collect();
        fours.sort_unstable();
        for (threat, _, cell) in fours.into_iter().rev() {
            if threat == Threat::Unstoppable {
                return Some(Some(cell));
            }
            self.field.play(cell);
            let block = self.field.free_cells().find(|(_, _, mine)| mine.threat == Threat::Five);
            let rest = block.map_or(Some(None), |(block, ..)| {
                self.field.play(block);
                let rest = self.win_by_fours(fours_left - 1, Some(cell));
                self.field.undo();
                rest
            });
            self.field.undo();
            if rest?.is_some() {
                return Some(Some(cell));
            }
        }
        Some(None)
    }

    fn spend(&mut self) -> Option<()> {
        self.nodes = self.nodes.wrapping_add(1);
        if self.nodes.is_multiple_of(NODES_BETWEEN_LOOKS_AT_THE_TIME) && (self.budget)() >= 1.0 {
            return None;
        }
        Some(())
    }
}
