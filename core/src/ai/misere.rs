//! Misere on a large board: Monte Carlo tree search that also proves wins, losses and draws where the
//! tree reaches the end.

use rand::Rng;
use rand::seq::SliceRandom;

use super::Budget;
use super::advice::{BestMove, Value, Worth};
use crate::rules::{Cell, Game, Mark};

const EXPLORATION: f32 = 0.6;
/// About 40 MiB. Past it, the search goes on without growing the tree.
const MAX_NODES: usize = 2_000_000;
/// A leaf gets children once it has had this many playouts.
const VISITS_BEFORE_GROWTH: u32 = 2;

/// The position after a move. Its figures are from the side of whoever made that move.
struct MisereNode {
    cell: Cell,
    proven: Option<Value>,
    visits: u32,
    points: f32,
    first_child: u32,
    child_count: u16,
}

struct MisereTree {
    nodes: Vec<MisereNode>,
}

fn value_for(mark: Mark, end: &Game) -> Option<Value> {
    Worth::of_result(mark, end.winner()).proven().filter(|_| end.is_over())
}

pub fn search(
    game: &Game,
    excluded: Option<Cell>,
    budget: Budget,
    rng: &mut impl Rng,
) -> Option<BestMove> {
    let last_mover = game.next_player()?.opponent();
    let mut tree = MisereTree { nodes: vec![MisereNode::new(game.legal_moves().next()?, None)] };
    tree.grow(0, game, excluded, rng);
    while tree.nodes[0].proven.is_none() && budget() < 1.0 {
        tree.visit(0, &mut game.clone(), last_mover, rng);
    }

    let best =
        tree.nodes[tree.children(0)].iter().max_by(|a, b| a.merit().total_cmp(&b.merit()))?;
    let worth = match (tree.nodes[0].proven, best.proven) {
        (Some(value), _) => Worth::Proven(value.for_opponent()),
        (None, Some(Value::Draw)) => Worth::Estimated(0.5),
        // The best of many short runs of playouts is mostly luck, so each starts from some draws.
        (None, _) => {
            Worth::Estimated(f64::from((best.points + 10.0) / (best.visits as f32 + 20.0)))
        }
    };
    Some(BestMove { cell: best.cell, worth })
}

impl MisereNode {
    fn new(cell: Cell, proven: Option<Value>) -> MisereNode {
        MisereNode { cell, proven, visits: 0, points: 0.0, first_child: 0, child_count: 0 }
    }

    /// How good the move is at worst, as far as is known.
    fn merit(&self) -> f32 {
        let visits = self.visits as f32 + 1.0;
        match self.proven {
            Some(Value::Win) => 2.0,
            Some(Value::Draw) => 0.5,
            // The loss that took longest to prove is the hardest for the opponent to find.
            Some(Value::Loss) => -2.0 - 1.0 / visits,
            None => self.points / visits - 1.0 / visits.sqrt(),
        }
    }

    /// How much the move deserves the next playout.
    fn urgency(&self, exploration: f32) -> f32 {
        match (self.proven, self.visits as f32) {
            (Some(Value::Loss), _) => f32::MIN,
            (_, 0.0) => f32::MAX,
            (_, visits) => self.points / visits + exploration / visits.sqrt(),
        }
    }
}

impl MisereTree {
    fn children(&self, index: usize) -> std::ops::Range<usize> {
        let first = self.nodes[index].first_child as usize;
        first..first + usize::from(self.nodes[index].child_count)
    }

    /// Runs one playout through a node that `last_mover` led to, and tells what it was worth to them.
    fn visit(
        &mut self,
        index: usize,
        position: &mut Game,
        last_mover: Mark,
        rng: &mut impl Rng,
    ) -> Value {
        let node = &self.nodes[index];
        let is_ripe = node.visits >= VISITS_BEFORE_GROWTH && self.nodes.len() < MAX_NODES;
        if node.proven.is_none() && node.child_count == 0 && is_ripe {
            self.grow(index, position, None, rng);
        }
        let value = if let Some(proven) = self.nodes[index].proven {
            proven
        } else if let Some(child) = self.most_urgent_child(index) {
            play(position, self.nodes[child].cell);
            let value = self.visit(child, position, last_mover.opponent(), rng);
            if self.nodes[child].proven.is_some() {
                self.try_to_prove(index);
            }
            value.for_opponent()
        } else {
            play_out(position, rng);
            value_for(last_mover, position).unwrap_or(Value::Draw)
        };
        self.nodes[index].visits += 1;
        self.nodes[index].points += f32::from(value as u8) / 2.0;
        value
    }

    fn most_urgent_child(&self, index: usize) -> Option<usize> {
        let exploration = EXPLORATION * (self.nodes[index].visits as f32 + 1.0).ln().sqrt();
        let urgencies =
            self.children(index).map(|child| (self.nodes[child].urgency(exploration), child));
        urgencies.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, child)| child)
    }

    fn grow(&mut self, index: usize, position: &Game, excluded: Option<Cell>, rng: &mut impl Rng) {
        let Some(mover) = position.next_player() else { return };
        let first = self.nodes.len();
        let mut after = position.clone();
        for cell in position.legal_moves().filter(|&cell| Some(cell) != excluded) {
            play(&mut after, cell);
            self.nodes.push(MisereNode::new(cell, value_for(mover, &after)));
            after.undo();
        }
        self.nodes[first..].shuffle(rng);
        self.nodes[index].first_child = first as u32;
        self.nodes[index].child_count = (self.nodes.len() - first) as u16;
        self.try_to_prove(index);
    }

    fn try_to_prove(&mut self, index: usize) {
        let mut values = self.nodes[self.children(index)].iter().map(|child| child.proven);
        let best = values.clone().flatten().max();
        if best == Some(Value::Win) || values.all(|value| value.is_some()) {
            self.nodes[index].proven = best.map(Value::for_opponent);
        }
    }
}

fn play(game: &mut Game, cell: Cell) {
    game.play(cell).expect("the search makes only legal moves");
}

/// Plays to the end at random, putting off every move that would lose.
fn play_out(game: &mut Game, rng: &mut impl Rng) {
    let mut free = Vec::with_capacity(game.setup().size().area());
    for cell in game.legal_moves() {
        free.push(cell);
    }
    free.shuffle(rng);
    // A cell that loses for a player always will, so each goes through the cells once.
    let mut untried = [free.iter(), free.iter()];
    'game: while let Some(mark) = game.next_player() {
        for &cell in &mut untried[mark.index()] {
            if game.play(cell).is_ok() {
                if game.winner() != Some(mark.opponent()) {
                    continue 'game;
                }
                game.undo();
            }
        }
        let forced = game.legal_moves().next().expect("a running game has a move");
        play(game, forced);
    }
}
