//! The rule for tied places, which every table follows.

use std::cmp::Reverse;

/// The index and the place of each merit, the greatest first. Equal merits share a place and keep
/// their order. The places that they fill are skipped, as in 1, 2, 2, 4.
pub fn places<M: Ord>(merits: &[M]) -> Vec<(usize, usize)> {
    let mut order = Vec::from_iter(0..merits.len());
    order.sort_by_key(|&index| Reverse(&merits[index]));
    let place_of = |index: usize| 1 + order.partition_point(|&other| merits[other] > merits[index]);
    order.iter().map(|&index| (index, place_of(index))).collect()
}
