//! The network that judges a position: one hidden layer, whose sums follow a move by a few additions.
//!
//! Each feature has a row of weights, and the rows of those present are summed. The position's head
//! adds a row of its own, and weighs the squares of the sums, each held within 0 to 1.

use std::sync::LazyLock;

use super::features::{self, HEADS, PER_BOARD};
use crate::ai::weights::{self, logistic};
use crate::rules::Mark;
use crate::rules::packed::bits;
use crate::rules::ultimate::{Spot, Ultimate};

pub const WIDTH: usize = 192;
/// The rows of weights: those of the features, then each head's bias, then each head's output.
pub const BIAS_ROWS: usize = 9 * PER_BOARD;
pub const OUTPUT_ROWS: usize = BIAS_ROWS + HEADS;
pub const ROWS: usize = OUTPUT_ROWS + HEADS;
/// With no greater weight, a sum times a weight of the output fits 16 bits, eight to an instruction.
pub const MAX_WEIGHT: f32 = 1.98;
const SUM_UNITS: i16 = 255;
const OUTPUT_UNITS: i16 = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Units([i16; WIDTH]);

pub struct Network {
    rows: Vec<Units>,
}

/// A position's sums as its next mover's opponent sees it, from which to judge each move.
pub struct Parent<'a> {
    network: &'a Network,
    viewer: Mark,
    closed: u16,
    features: [u64; 9],
    sums: Units,
}

impl Network {
    /// `noughts train ultimate` makes its file.
    pub fn shipped() -> &'static Network {
        static SHIPPED: LazyLock<Network> =
            LazyLock::new(|| Network::new(&weights::decode(include_bytes!("network.bin"))));
        &SHIPPED
    }

    pub fn new(weights: &[f32]) -> Network {
        let mut rows = Vec::new();
        for (index, row) in weights.as_chunks::<WIDTH>().0.iter().enumerate() {
            let units = f32::from(if index < OUTPUT_ROWS { SUM_UNITS } else { OUTPUT_UNITS });
            rows.push(Units(row.map(|weight| (weight * units).round() as i16)));
        }
        Network { rows }
    }

    #[inline]
    pub fn parent(&self, position: &Ultimate) -> Parent<'_> {
        let viewer = position.mover().opponent();
        let (mut features, mut sums) = ([0; 9], Units([0; WIDTH]));
        for (board, features) in features.iter_mut().enumerate() {
            *features = features::of_board(position, viewer, board);
            self.change(&mut sums, board, 0, *features);
        }
        Parent { network: self, viewer, closed: position.closed(), features, sums }
    }

    #[inline(always)]
    fn change(&self, sums: &mut Units, board: usize, before: u64, after: u64) {
        for feature in bits(after & !before) {
            let weights = &self.rows[board * PER_BOARD + feature];
            for unit in 0..WIDTH {
                sums.0[unit] = sums.0[unit].wrapping_add(weights.0[unit]);
            }
        }
        for feature in bits(before & !after) {
            let weights = &self.rows[board * PER_BOARD + feature];
            for unit in 0..WIDTH {
                sums.0[unit] = sums.0[unit].wrapping_sub(weights.0[unit]);
            }
        }
    }

    // Inlined, its loop is not turned into vector instructions.
    #[inline(never)]
    fn output(&self, sums: &Units, head: usize) -> f32 {
        let (biases, weights) = (&self.rows[BIAS_ROWS + head].0, &self.rows[OUTPUT_ROWS + head].0);
        let mut total = 0i32;
        for unit in 0..WIDTH {
            let held = sums.0[unit].wrapping_add(biases[unit]).clamp(0, SUM_UNITS);
            total =
                total.wrapping_add(i32::from(held.wrapping_mul(weights[unit])) * i32::from(held));
        }
        total as f32 / (f32::from(SUM_UNITS).powi(2) * f32::from(OUTPUT_UNITS))
    }
}

impl Parent<'_> {
    /// The expected score of the player to move in `after`, which taking `spot` has led to.
    #[inline]
    pub fn score_after(&self, spot: Spot, after: &Ultimate) -> f32 {
        let played = usize::from(spot.board);
        // A board that closes can make others decisive.
        let changed = if after.closed() == self.closed { played..played + 1 } else { 0..9 };
        let mut sums = self.sums;
        for board in changed {
            let features = features::of_board(after, self.viewer, board);
            self.network.change(&mut sums, board, self.features[board], features);
        }
        logistic(self.network.output(&sums, features::head(after)))
    }
}
