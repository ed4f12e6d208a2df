//! Monte Carlo tree search that also proves wins, losses and draws where the tree reaches the end.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use super::Budget;
use super::advice::{Advice, Value};
use crate::rules::ultimate::{Spot, Ultimate};
use crate::rules::{Cell, Game, Mark};

const EXPLORATION: f32 = 0.6;
/// About 40 MiB. Past it, the search goes on without growing the tree.
const MAX_NODES: usize = 2_000_000;
/// A leaf gets children once it has had this many playouts.
const VISITS_BEFORE_GROWTH: u32 = 2;

/// A game that can be played out.
pub trait Playable: Clone {
    type Move: Copy + Into<Cell>;
    /// About a tenth of a millisecond's worth.
    const PLAYOUTS_BETWEEN_LOOKS_AT_THE_TIME: u32;

    /// Who must move, or `None` at the end.
    fn mover(&self) -> Option<Mark>;
    fn winner(&self) -> Option<Mark>;
    fn moves(&self) -> impl Iterator<Item = Self::Move>;
    fn play(&mut self, step: Self::Move);
    /// Plays to the end, quickly and not quite blindly.
    fn play_out(&mut self, rng: &mut impl Rng);
}

/// The position after a move. Its figures are from the side of whoever made that move.
struct Node<M> {
    step: M,
    proven: Option<Value>,
    visits: u32,
    points: f32,
    first_child: u32,
    child_count: u16,
}

struct Tree<P: Playable> {
    nodes: Vec<Node<P::Move>>,
}

fn value_for(mark: Mark, winner: Option<Mark>) -> Value {
    winner.map_or(Value::Draw, |winner| if winner == mark { Value::Win } else { Value::Loss })
}

pub fn search<P: Playable>(root: &P, budget: Budget, rng: &mut impl Rng) -> Option<Advice> {
    let last_mover = root.mover()?.opponent();
    let mut tree = Tree::<P> { nodes: vec![Node::new(root.moves().next()?, None)] };
    tree.grow(0, root, rng);
    while tree.nodes[0].proven.is_none() && budget() < 1.0 {
        for _ in 0..P::PLAYOUTS_BETWEEN_LOOKS_AT_THE_TIME {
            tree.visit(0, &mut root.clone(), last_mover, rng);
        }
    }
    let best =
        tree.nodes[tree.children(0)].iter().max_by(|a, b| a.merit().total_cmp(&b.merit()))?;
    Some(Advice { cell: best.step.into(), value: tree.nodes[0].proven.map(Value::for_opponent) })
}

impl<M> Node<M> {
    fn new(step: M, proven: Option<Value>) -> Node<M> {
        Node { step, proven, visits: 0, points: 0.0, first_child: 0, child_count: 0 }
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

impl<P: Playable> Tree<P> {
    fn children(&self, index: usize) -> std::ops::Range<usize> {
        let first = self.nodes[index].first_child as usize;
        first..first + usize::from(self.nodes[index].child_count)
    }

    /// Runs one playout through a node that `last_mover` led to, and tells what it was worth to them.
    fn visit(
        &mut self,
        index: usize,
        position: &mut P,
        last_mover: Mark,
        rng: &mut impl Rng,
    ) -> Value {
        let node = &self.nodes[index];
        let is_ripe = node.visits >= VISITS_BEFORE_GROWTH && self.nodes.len() < MAX_NODES;
        if node.proven.is_none() && node.child_count == 0 && is_ripe {
            self.grow(index, position, rng);
        }
        let value = if let Some(proven) = self.nodes[index].proven {
            proven
        } else if let Some(child) = self.most_urgent_child(index) {
            position.play(self.nodes[child].step);
            let value = self.visit(child, position, last_mover.opponent(), rng);
            if self.nodes[child].proven.is_some() {
                self.try_to_prove(index);
            }
            value.for_opponent()
        } else {
            position.play_out(rng);
            value_for(last_mover, position.winner())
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

    fn grow(&mut self, index: usize, position: &P, rng: &mut impl Rng) {
        let Some(mover) = position.mover() else { return };
        let first = self.nodes.len();
        self.nodes.extend(position.moves().map(|step| {
            let mut after = position.clone();
            after.play(step);
            Node::new(step, after.mover().is_none().then(|| value_for(mover, after.winner())))
        }));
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

impl Playable for Ultimate {
    type Move = Spot;
    const PLAYOUTS_BETWEEN_LOOKS_AT_THE_TIME: u32 = 64;

    fn mover(&self) -> Option<Mark> {
        (!self.is_over()).then(|| self.mover())
    }

    fn winner(&self) -> Option<Mark> {
        self.winner()
    }

    fn moves(&self) -> impl Iterator<Item = Spot> {
        self.moves()
    }

    fn play(&mut self, spot: Spot) {
        self.play(spot);
    }

    fn play_out(&mut self, rng: &mut impl Rng) {
        let mut moves = [Spot::default(); 81];
        while !self.is_over() {
            let spot = self.winning_move().unwrap_or_else(|| {
                let count = self.moves().fold(0, |count, spot| {
                    moves[count] = spot;
                    count + 1
                });
                moves[rng.random_range(0..count)]
            });
            self.play(spot);
        }
    }
}

/// For misere, where a playout puts off every move that would lose.
impl Playable for Game {
    type Move = Cell;
    const PLAYOUTS_BETWEEN_LOOKS_AT_THE_TIME: u32 = 1;

    fn mover(&self) -> Option<Mark> {
        self.next_player()
    }

    fn winner(&self) -> Option<Mark> {
        self.winner()
    }

    fn moves(&self) -> impl Iterator<Item = Cell> {
        self.legal_moves()
    }

    fn play(&mut self, cell: Cell) {
        self.play(cell).expect("the tree holds only legal moves");
    }

    fn play_out(&mut self, rng: &mut impl Rng) {
        let mut free: Vec<Cell> = self.legal_moves().collect();
        free.shuffle(rng);
        // A cell that loses for a player always will, so each goes through the cells once.
        let mut untried = [free.iter(), free.iter()];
        while let Some(mark) = self.next_player() {
            let is_safe = |&&cell: &&Cell| {
                self.is_legal(cell) && self.winner_if_taken(mark, cell) != Some(mark.opponent())
            };
            let cell =
                untried[mark.index()].find(is_safe).copied().or_else(|| self.legal_moves().next());
            if let Some(cell) = cell {
                Playable::play(self, cell);
            }
        }
    }
}
