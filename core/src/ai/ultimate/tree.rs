//! Best-first minimax. Each step goes down by the moves that are best or least explored, judges all
//! moves of the leaf that it comes to, and passes the best values back up. Proofs go up with them.

use std::ops::Range;

use super::network::Network;
use crate::ai::Budget;
use crate::ai::advice::{BestMove, Value, Worth};
use crate::rules::ultimate::{Spot, Ultimate};
use crate::rules::{Cell, Game};

const EXPLORATION: f32 = 0.13;
/// How much a move that has been looked at little is marked down when one must be chosen.
const CAUTION: f32 = 2.0;
/// 64 MiB. At that size, the branches that have had the fewest visits are cut.
const MAX_NODES: usize = 4 * 1024 * 1024;
const STEPS_BETWEEN_LOOKS_AT_THE_TIME: u32 = 32;
/// A proven win is worth more than 1, and this much less for each move that it takes.
const WIN: f32 = 2.0;
const DELAY: f32 = 0.005;

/// The position after a move.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The expected score of whoever made the move.
    score: f32,
    visits: u32,
    first_child: u32,
    child_count: u8,
    spot: Spot,
    is_proven: bool,
}

#[derive(Default)]
pub struct UltimateTree {
    /// The root is the first.
    nodes: Vec<Node>,
    /// The game at the root.
    game: Option<Game>,
}

impl Node {
    fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }

    fn doubt(&self) -> f32 {
        if self.is_proven { 0.0 } else { 1.0 / (self.visits as f32 + 1.0).sqrt() }
    }
}

impl UltimateTree {
    /// The best move but `excluded`, of which there must be one.
    pub fn search(
        &mut self,
        network: &Network,
        game: &Game,
        excluded: Option<Cell>,
        budget: Budget,
    ) -> Option<BestMove> {
        let position = game.ultimate()?;
        let kept = self.find(game).filter(|_| excluded.is_none());
        match kept {
            Some(root) => self.keep_only(root, 0),
            None => {
                self.nodes.clear();
                self.nodes.push(Node::default());
            }
        }
        self.game = Some(game.clone());
        if self.nodes[0].child_count == 0 {
            self.expand(0, network, position, excluded.map(Spot::from));
            self.back_up(0);
        }

        while !self.nodes[0].is_proven && budget() < 1.0 {
            if self.nodes.len() + 81 * STEPS_BETWEEN_LOOKS_AT_THE_TIME as usize > MAX_NODES {
                self.keep_only(0, 8 + self.nodes[0].visits / 30_000);
            }
            for _ in 0..STEPS_BETWEEN_LOOKS_AT_THE_TIME {
                self.visit(0, network, *position);
            }
        }
        self.best_move()
    }

    fn best_move(&self) -> Option<BestMove> {
        let root = self.nodes[0];
        let merit = |node: &&Node| node.score - CAUTION * node.doubt();
        let best =
            self.nodes[root.children()].iter().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        let worth = match best.score {
            _ if !root.is_proven => Worth::Estimated(best.score.into()),
            1.0.. => Worth::Proven(Value::Win),
            ..0.0 => Worth::Proven(Value::Loss),
            _ => Worth::Proven(Value::Draw),
        };
        Some(BestMove { cell: best.spot.into(), worth })
    }

    /// The node of a position that comes after the root's.
    fn find(&self, game: &Game) -> Option<usize> {
        let mut reached = self.game.clone()?;
        let later = game.moves().strip_prefix(reached.moves()).filter(|later| !later.is_empty())?;
        let mut index = 0;
        for &cell in later {
            index = self.nodes[index]
                .children()
                .find(|&child| self.nodes[child].spot == cell.into())?;
            reached.play(cell).ok()?;
        }
        (reached == *game).then_some(index)
    }

    /// Makes `root` the root, and a leaf again of each node below it with fewer visits than `least`.
    fn keep_only(&mut self, root: usize, least: u32) {
        let mut kept = Vec::with_capacity(self.nodes.capacity());
        kept.push(self.nodes[root]);
        let mut index = 0;
        while let Some(node) = kept.get(index).copied() {
            kept[index].first_child = kept.len() as u32;
            if node.visits >= least {
                kept.extend_from_slice(&self.nodes[node.children()]);
            } else {
                kept[index].child_count = 0;
            }
            index += 1;
        }
        self.nodes = kept;
    }

    fn visit(&mut self, index: usize, network: &Network, mut position: Ultimate) {
        if self.nodes[index].is_proven {
            return;
        }
        match self.most_urgent_child(index) {
            Some(child) => {
                position.play(self.nodes[child].spot);
                self.visit(child, network, position);
            }
            None => self.expand(index, network, &position, None),
        }
        self.back_up(index);
    }

    fn most_urgent_child(&self, index: usize) -> Option<usize> {
        let node = self.nodes[index];
        let exploration = EXPLORATION * (node.visits as f32 + 1.0).ln().sqrt();
        let (mut best, mut best_urgency) = (None, f32::MIN);
        for (offset, candidate) in self.nodes[node.children()].iter().enumerate() {
            let urgency = candidate.score + exploration * candidate.doubt();
            if urgency > best_urgency && !candidate.is_proven {
                (best, best_urgency) = (Some(node.first_child as usize + offset), urgency);
            }
        }
        best
    }

    fn expand(
        &mut self,
        index: usize,
        network: &Network,
        position: &Ultimate,
        excluded: Option<Spot>,
    ) {
        let (first, parent) = (self.nodes.len(), network.parent(position));
        for spot in position.moves() {
            if Some(spot) == excluded {
                continue;
            }
            let mut after = *position;
            after.play(spot);
            let proven = if after.is_over() {
                Some(match after.winner() {
                    None => 0.5,
                    Some(winner) if winner == position.mover() => WIN,
                    Some(_) => 1.0 - WIN,
                })
            } else {
                after.winning_move().map(|_| 1.0 - WIN + DELAY)
            };
            let score = proven.unwrap_or_else(|| 1.0 - parent.score_after(spot, &after));
            self.nodes.push(Node { score, spot, is_proven: proven.is_some(), ..Node::default() });
        }
        self.nodes[index].first_child = first as u32;
        self.nodes[index].child_count = (self.nodes.len() - first) as u8;
    }

    fn back_up(&mut self, index: usize) {
        let (mut best, mut are_all_proven) = (f32::MIN, true);
        for child in &self.nodes[self.nodes[index].children()] {
            best = if child.score > best { child.score } else { best };
            are_all_proven &= child.is_proven;
        }
        let node = &mut self.nodes[index];
        node.visits += 1;
        node.is_proven = are_all_proven || best > 1.0;
        node.score = if best > 1.0 {
            1.0 - best + DELAY
        } else if best < 0.0 {
            1.0 - best - DELAY
        } else {
            1.0 - best
        };
    }
}
