//! Weights for lines of six or more, where self-play only draws and so teaches nothing.

use strum::VariantArray;

use super::network::{self, LOGITS, OUTPUTS, ROW, WEIGHTS, WIDTH};
use super::shape::Shape;

/// By [`Shape`].
const WORTHS: [f32; 14] =
    [0.0, 0.0, 0.0, 1.0, 2.0, 5.0, 5.0, 5.0, 6.0, 14.0, 14.0, 15.0, 25.0, 30.0];
/// The mover's shapes count for more than the other's, both in a position's worth and in a move's chance.
const SUMMED: [f32; 2] = [0.025, -0.02];
const LIKED: [f32; 2] = [0.28, 0.23];
const OUTPUT: f32 = 1.5;

/// Two hidden units of opposite signs make the network a plain sum.
pub fn weights() -> Vec<f32> {
    let mut weights = vec![0.0; WEIGHTS];
    weights[OUTPUTS..][..2].copy_from_slice(&[OUTPUT, -OUTPUT]);
    for &high in Shape::VARIANTS {
        for &low in &Shape::VARIANTS[..=high as usize] {
            // Shapes that cross on a cell are worth more than their sum.
            let [one, other] = [high, low].map(|shape| WORTHS[shape as usize]);
            let worth = (one + other) * 2.0 / 3.0 + one * other / 2.0;
            let row = &mut weights[network::pair(high, low) * ROW..];
            for side in 0..2 {
                row[side * WIDTH] = SUMMED[side] * worth;
                row[side * WIDTH + 1] = -SUMMED[side] * worth;
                row[LOGITS + side] = LIKED[side] * worth.sqrt();
            }
        }
    }
    weights
}
