//! What a mark on a cell would make, in the words of five in a row: a "four" is one short of k.

use crate::rules::packed::{Cells, PackedWindow};

/// What a mark makes along one line. An open shape can grow in more ways than one move can stop.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    #[default]
    Nothing,
    One,
    Two,
    OpenTwo,
    Three,
    OpenThree,
    Four,
    OpenFour,
    Five,
}

/// What a mark makes along all four lines together.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    #[default]
    None,
    Three,
    DoubleThree,
    Four,
    FourAndThree,
    /// Two ways to finish.
    Unstoppable,
    Five,
}

impl Threat {
    pub const COUNT: usize = Threat::Five as usize + 1;
}

/// The shape that the holder of `own`, new mark included, has in the `windows` through that mark.
pub fn along(windows: &[PackedWindow], own: Cells, other: Cells) -> Shape {
    let (mut fewest, mut first_gap, mut is_open) = (u32::MAX, 0, false);
    for gap in windows.iter().filter_map(|window| window.missing(own, other)) {
        match gap.count_ones() {
            count if count < fewest => (fewest, first_gap, is_open) = (count, gap, false),
            count => is_open |= count == fewest && gap != first_gap,
        }
    }
    match (fewest, is_open) {
        (0, _) => Shape::Five,
        (1, true) => Shape::OpenFour,
        (1, false) => Shape::Four,
        (2, true) => Shape::OpenThree,
        (2, false) => Shape::Three,
        (3, true) => Shape::OpenTwo,
        (3, false) => Shape::Two,
        (u32::MAX, _) | (_, false) => Shape::Nothing,
        (_, true) => Shape::One,
    }
}

/// The threat of these shapes, and what the chance of making them is worth.
pub fn appraise(shapes: [Shape; 4]) -> (Threat, i16) {
    let [best, second] = shapes.into_iter().fold([Shape::Nothing; 2], |[best, second], shape| {
        [best.max(shape), second.max(best.min(shape))]
    });
    let threat = match (best, second) {
        (Shape::Five, _) => Threat::Five,
        (Shape::OpenFour, _) | (Shape::Four, Shape::Four) => Threat::Unstoppable,
        (Shape::Four, Shape::OpenThree) => Threat::FourAndThree,
        (Shape::Four, _) => Threat::Four,
        (Shape::OpenThree, Shape::OpenThree) => Threat::DoubleThree,
        (Shape::OpenThree, _) => Threat::Three,
        _ => Threat::None,
    };
    // Shapes that cross on a cell are worth more than their sum, so each pair adds its product.
    let weights = shapes.map(|shape| WEIGHTS[shape as usize]);
    let sum: i16 = weights.iter().sum();
    let pairs = (sum * sum - weights.iter().map(|weight| weight * weight).sum::<i16>()) / 2;
    (threat, 2 * sum + pairs / 2)
}

/// By [`Shape`].
const WEIGHTS: [i16; 9] = [0, 1, 2, 5, 6, 14, 15, 25, 30];
