//! What has been learnt of the shapes that cross on a free cell: how likely a move there is, and what
//! they add to a position's worth.
//!
//! Each pair of shapes has a row of weights, and a cell's four shapes have the sum of their six pairs'.
//! A position's worth comes from one small hidden layer, which sums over all free cells.

use strum::VariantArray;

use super::shape::{Shape, Threat};

pub const WIDTH: usize = 16;
const SHAPES: usize = Shape::VARIANTS.len();
pub const PAIRS: usize = SHAPES * (SHAPES + 1) / 2;
/// A pair's row: the hidden layer's weights if the shapes are the mover's and if they are the other's,
/// and then the logit of a move in those two cases.
pub const LOGITS: usize = 2 * WIDTH;
pub const ROW: usize = LOGITS + 2;
/// After the pairs' rows come the hidden layer's biases, and the weights of its output.
pub const BIASES: usize = PAIRS * ROW;
pub const OUTPUTS: usize = BIASES + WIDTH;
pub const WEIGHTS: usize = OUTPUTS + WIDTH;
/// Sums run over many cells, so their weights are scaled down to learn at the pace of the rest.
pub const SUM_SCALE: f32 = 0.05;

/// The four shapes of one player on one cell, four bits each. That of a taken cell is 0.
pub type Crossing = u16;
/// Numbers the crossings, with one number for those that differ only in their order.
pub type Pattern = u16;
/// The hidden layer's sums for one player: if they are to move, and if not.
pub type Sums = [f32; 2 * WIDTH];

pub struct LinesNetwork {
    patterns: Vec<Pattern>,
    /// By pattern, as are the next two.
    pub meanings: Vec<Meaning>,
    sums: Vec<Sums>,
    pub shapes: Vec<[Shape; 4]>,
    biases: [f32; WIDTH],
    outputs: [f32; WIDTH],
    /// The least shape that takes a second mark.
    least_summed: Shape,
}

#[derive(Clone, Copy)]
pub struct Meaning {
    pub threat: Threat,
    /// Factors of a move's chance: if the pattern is the mover's, and if it is the other's.
    pub odds: [f32; 2],
}

/// The number of a pair of shapes.
pub fn pair(high: Shape, low: Shape) -> usize {
    high as usize * (high as usize + 1) / 2 + low as usize
}

/// The numbers of the six pairs among four shapes, the best first.
pub fn pairs([a, b, c, d]: [Shape; 4]) -> [usize; 6] {
    [pair(a, b), pair(a, c), pair(a, d), pair(b, c), pair(b, d), pair(c, d)]
}

impl LinesNetwork {
    pub fn new(weights: &[f32], k: u8) -> LinesNetwork {
        let layer = |start: usize| std::array::from_fn(|index| weights[start + index]);
        let mut network = LinesNetwork {
            patterns: vec![0; 1 << 16],
            meanings: Vec::new(),
            sums: Vec::new(),
            shapes: Vec::new(),
            biases: layer(BIASES),
            outputs: layer(OUTPUTS),
            least_summed: if k <= 5 { Shape::Two } else { Shape::One },
        };
        // A crossing in order is the least of its kind, so it is met first.
        for crossing in 0..1 << 16 {
            let mut digits = [0, 4, 8, 12].map(|shift| crossing >> shift & 15);
            digits.sort_unstable_by(|a, b| b.cmp(a));
            let in_order = digits.iter().rev().fold(0, |packed, digit| packed << 4 | digit);
            if in_order != crossing {
                network.patterns[crossing] = network.patterns[in_order];
            } else if digits[0] < SHAPES {
                network.patterns[crossing] = network.shapes.len() as Pattern;
                network.add_pattern(digits.map(|digit| Shape::VARIANTS[digit]), weights);
            }
        }
        network
    }

    fn add_pattern(&mut self, shapes: [Shape; 4], weights: &[f32]) {
        let total = |column: usize| {
            pairs(shapes).iter().map(|pair| weights[pair * ROW + column]).sum::<f32>()
        };
        let odds = [0, 1].map(|side| total(LOGITS + side).clamp(-20.0, 20.0).exp());
        let scale = if self.is_summed(shapes) { SUM_SCALE } else { 0.0 };
        self.meanings.push(Meaning { threat: Threat::of(shapes), odds });
        self.sums.push(std::array::from_fn(|column| total(column) * scale));
        self.shapes.push(shapes);
    }

    /// Whether they add to the sums. Those far from any mark do not, so a board's size is no matter.
    pub fn is_summed(&self, shapes: [Shape; 4]) -> bool {
        shapes[0] >= self.least_summed
    }

    #[inline]
    pub fn pattern(&self, crossing: Crossing) -> Pattern {
        self.patterns[usize::from(crossing)]
    }

    /// Each player's sums, after some cells have changed from their first patterns to their second.
    #[inline]
    pub fn changed(
        &self,
        mut sums: [Sums; 2],
        changes: impl Iterator<Item = [[Pattern; 2]; 2]> + Clone,
    ) -> [Sums; 2] {
        for (player, sums) in sums.iter_mut().enumerate() {
            // A copy stays in the processor's registers.
            let mut copy = *sums;
            for [before, after] in changes.clone() {
                let (before, after) = (
                    &self.sums[usize::from(before[player])],
                    &self.sums[usize::from(after[player])],
                );
                for unit in 0..copy.len() {
                    copy[unit] += after[unit] - before[unit];
                }
            }
            *sums = copy;
        }
        sums
    }

    /// The logit of the mover's expected score.
    pub fn output(&self, mover: &Sums, other: &Sums) -> f32 {
        let unit =
            |index: usize| (mover[index] + other[WIDTH + index] + self.biases[index]).max(0.0);
        (0..WIDTH).map(|index| unit(index) * self.outputs[index]).sum()
    }
}
