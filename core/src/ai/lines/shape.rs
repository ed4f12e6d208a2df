//! What a mark on a cell would make, in the words of five in a row: a "four" is one short of k.

use std::sync::OnceLock;

use strum::VariantArray;

use crate::rules::Setup;
use crate::rules::packed::{self, Cells, Window};

/// What a mark makes along one line. The wider a shape is, the more ways it has to grow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Shape {
    /// No line can pass here.
    #[default]
    Dead,
    Room,
    One,
    OpenOne,
    Two,
    OpenTwo,
    WideTwo,
    WidestTwo,
    Three,
    OpenThree,
    WideThree,
    Four,
    OpenFour,
    Five,
}

/// What a mark makes along all four lines together, where that leaves the opponent no choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    #[default]
    None,
    Four,
    FourAndThree,
    /// Two ways to finish.
    Unstoppable,
    Five,
}

impl Threat {
    pub const COUNT: usize = Threat::Five as usize + 1;

    /// The threat of four shapes, which are ordered from the best.
    pub fn of([best, second, ..]: [Shape; 4]) -> Threat {
        match (best, second) {
            (Shape::Five, _) => Threat::Five,
            (Shape::OpenFour, _) | (Shape::Four, Shape::Four) => Threat::Unstoppable,
            (Shape::Four, Shape::OpenThree | Shape::WideThree) => Threat::FourAndThree,
            (Shape::Four, _) => Threat::Four,
            _ => Threat::None,
        }
    }
}

/// Up to this reach, every neighbourhood's shape is worked out beforehand: 3 to the 10th at most.
const MAX_TABULATED_REACH: usize = 5;

/// Tells the shape that a mark makes from its neighbours on a line.
#[derive(Clone)]
pub struct Shapes {
    /// How far to either side a mark can matter.
    pub reach: usize,
    k: usize,
    /// By the length of a line.
    windows: Vec<Vec<Window>>,
    table: Option<&'static ShapeTable>,
}

struct ShapeTable {
    /// A set of neighbours as digits of base 3, without the one in the middle.
    digits: Vec<u16>,
    /// By the digits of one's own marks, plus twice those of the blocked cells.
    shapes: Vec<Shape>,
}

impl Shapes {
    pub fn new(setup: Setup) -> Shapes {
        static TABLES: [[OnceLock<ShapeTable>; 2]; MAX_TABULATED_REACH + 1] =
            [const { [const { OnceLock::new() }; 2] }; MAX_TABULATED_REACH + 1];
        let (k, spoilers) = (usize::from(setup.k()), usize::from(!setup.counts_overlines()));
        let reach = k - 1 + spoilers;
        let table = TABLES
            .get(reach)
            .map(|tables| tables[spoilers].get_or_init(|| ShapeTable::new(setup, reach)));
        let longest =
            if table.is_some() { 0 } else { setup.size().rows().max(setup.size().cols()) };
        let windows = (0..=longest).map(|length| packed::windows_along(setup, length)).collect();
        Shapes { reach, k, windows, table }
    }

    /// The shape that each player would make at a free `place` of a line that holds their `marks`.
    #[inline(always)]
    pub fn at(&self, marks: [Cells; 2], length: usize, place: usize) -> [Shape; 2] {
        let Some(table) = self.table else { return self.work_out(marks, length, place) };
        let digits = |cells: u64| {
            usize::from(table.digits[(cells >> place) as usize & (table.digits.len() - 1)])
        };
        let off_board = digits(!(((1 << length) - 1) << self.reach));
        let (x, o) =
            (digits(u64::from(marks[0]) << self.reach), digits(u64::from(marks[1]) << self.reach));
        [table.shapes[x + 2 * (o + off_board)], table.shapes[o + 2 * (x + off_board)]]
    }

    fn work_out(&self, marks: [Cells; 2], length: usize, place: usize) -> [Shape; 2] {
        let windows = &self.windows[length];
        let through = &windows[(place + 1).saturating_sub(self.k)..(place + 1).min(windows.len())];
        [0, 1].map(|player| along(through, marks[player] | 1 << place, marks[1 - player]))
    }
}

impl ShapeTable {
    fn new(setup: Setup, reach: usize) -> ShapeTable {
        let (span, middle): (usize, Cells) = (2 * reach + 1, 1 << reach);
        let neighbours = || (0..span).filter(move |&place| place != reach).zip(0..);
        let digits: Vec<u16> = (0..1 << span)
            .map(|cells: Cells| {
                neighbours()
                    .map(|(place, digit)| (cells >> place & 1) as u16 * 3u16.pow(digit))
                    .sum()
            })
            .collect();
        let mut windows = packed::windows_along(setup, span as u8);
        windows.retain(|window| window.cells & middle != 0);

        let mut shapes = vec![Shape::Dead; 3usize.pow(span as u32 - 1)];
        for own in (0..1 << span).filter(|own: &Cells| own & middle != 0) {
            // Every subset of the other cells, from all of them down to none.
            let others = !own & ((1 << span) - 1);
            let smaller = |&blocked: &Cells| blocked.checked_sub(1).map(|less| less & others);
            for blocked in std::iter::successors(Some(others), smaller) {
                let index = digits[own as usize] + 2 * digits[blocked as usize];
                shapes[usize::from(index)] = along(&windows, own, blocked);
            }
        }
        ShapeTable { digits, shapes }
    }
}

/// The shape that the holder of `own`, new mark included, has in the `windows` through that mark.
fn along(windows: &[Window], own: Cells, blocked: Cells) -> Shape {
    let (mut fewest, mut last_gap, mut ways) = (u32::MAX, 0, 0);
    for gap in windows.iter().filter_map(|window| window.missing(own, blocked)) {
        if gap.count_ones() < fewest {
            (fewest, last_gap, ways) = (gap.count_ones(), gap, 1);
        } else if gap.count_ones() == fewest && gap != last_gap {
            (last_gap, ways) = (gap, ways + 1);
        }
    }
    match (fewest, ways) {
        (_, 0) => Shape::Dead,
        (0, _) => Shape::Five,
        (1, 1) => Shape::Four,
        (1, _) => Shape::OpenFour,
        (2, 1) => Shape::Three,
        (2, 2) => Shape::OpenThree,
        (2, _) => Shape::WideThree,
        (3, 1) => Shape::Two,
        (3, 2) => Shape::OpenTwo,
        (3, 3) => Shape::WideTwo,
        (3, _) => Shape::WidestTwo,
        (4, 1 | 2) => Shape::One,
        (4, _) => Shape::OpenOne,
        _ => Shape::Room,
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::model::GameOptions;

    #[test]
    fn the_table_gives_what_the_rules_windows_give() {
        let rng = &mut crate::ai::rng(1);
        for options in
            ["size=26", "size=26 exact", "size=26 k=3", "size=26 k=4 exact", "size=26 k=6"]
        {
            let setup = options.parse::<GameOptions>().unwrap().setup;
            let tabulated = Shapes::new(setup);
            let windows = (0..=26).map(|length| packed::windows_along(setup, length)).collect();
            let direct = Shapes { table: None, windows, ..tabulated.clone() };
            for _ in 0..5000 {
                let length = rng.random_range(1..=26);
                let place = rng.random_range(0..length);
                let free = ((1 << length) - 1) & !(1 << place);
                let x = rng.random::<Cells>() & free;
                let marks = [x, rng.random::<Cells>() & rng.random::<Cells>() & free & !x];
                assert_eq!(
                    tabulated.at(marks, length, place),
                    direct.at(marks, length, place),
                    "{options}"
                );
            }
        }
    }
}
