//! A position that knows what each player would make on each free cell, as marks come and go.

use super::network::{Crossing, LinesNetwork, Meaning, Pattern, Sums};
use super::shape::{Shapes, Threat};
use crate::rules::packed::Cells;
use crate::rules::{Direction, Game, Mark};

/// A set of cells, a bit each, on a board of up to 26x26.
type CellSet = [u64; 11];

/// What each player would make on one cell. It is all nothing once the cell is taken.
#[derive(Clone, Copy, Default)]
struct CellShapes {
    crossings: [Crossing; 2],
    patterns: [Pattern; 2],
}

/// A row, column or diagonal from edge to edge.
struct Line {
    first: usize,
    /// From one of its cells to the next.
    stride: usize,
    length: usize,
    marks: [Cells; 2],
}

/// What one player has over all free cells.
#[derive(Clone, Copy, Default)]
struct ThreatTotals {
    threats: [i16; Threat::COUNT],
    threatening: CellSet,
}

/// What a move changed.
struct Undo {
    cell: usize,
    totals: [ThreatTotals; 2],
    trail_length: usize,
}

/// One cell's part in a move.
struct CellChange {
    cell: usize,
    before: CellShapes,
    after: [Pattern; 2],
}

pub struct Field<'a> {
    network: &'a LinesNetwork,
    shapes: Shapes,
    k: usize,
    lines: Vec<Line>,
    /// For each cell and direction, its line and its place along it.
    places: Vec<[(u8, u8); 4]>,
    prospects: Vec<CellShapes>,
    is_taken: Vec<bool>,
    totals: [ThreatTotals; 2],
    trail: Vec<CellChange>,
    /// The network's sums at the start and after each move, as far as an estimate has needed them.
    sums: Vec<[Sums; 2]>,
    undos: Vec<Undo>,
    pub mover: Mark,
    pub key: u64,
}

impl<'a> Field<'a> {
    pub fn new(network: &'a LinesNetwork, game: &Game, mover: Mark) -> Field<'a> {
        let size = game.setup().size();
        let mut field = Field {
            network,
            shapes: Shapes::new(game.setup()),
            k: game.setup().k().into(),
            lines: Vec::new(),
            places: vec![Default::default(); size.area()],
            prospects: vec![Default::default(); size.area()],
            is_taken: vec![false; size.area()],
            totals: Default::default(),
            trail: Vec::new(),
            sums: Vec::new(),
            undos: Vec::new(),
            mover,
            key: 0,
        };
        for (way, direction) in Direction::ALL.into_iter().enumerate() {
            for start in size.cells().filter(|&cell| size.step(cell, direction, -1).is_none()) {
                let first = size.index_of(start);
                let stride =
                    size.step(start, direction, 1).map_or(0, |next| size.index_of(next) - first);
                let length = (0..).map_while(|steps| size.step(start, direction, steps)).count();
                for place in 0..length {
                    field.places[first + place * stride][way] =
                        (field.lines.len() as u8, place as u8);
                }
                field.lines.push(Line { first, stride, length, marks: [0; 2] });
            }
        }
        for (cell, mark) in game.board().marks() {
            field.flip(size.index_of(cell), mark);
        }
        for cell in 0..size.area() {
            for (way, (line, place)) in field.places[cell].into_iter().enumerate() {
                field.refresh(line.into(), way, 1 << place);
            }
        }
        field.sums.push(
            network.changed(Default::default(), field.trail.iter().map(CellChange::patterns)),
        );
        field
    }

    /// Each free cell, with the mover's pattern there and the other player's.
    pub fn free_cells(&self) -> impl Iterator<Item = (usize, [Pattern; 2])> + '_ {
        (0..self.prospects.len())
            .filter(|&cell| !self.is_taken[cell])
            .map(|cell| (cell, self.patterns(cell)))
    }

    /// Visits every move but those that lose at once to a four or an open three.
    #[inline]
    pub fn for_each_sensible_move(&self, mut visit: impl FnMut(usize, [Pattern; 2])) {
        let (me, them) = (self.mover, self.mover.opponent());
        let (faces_four, faces_three) =
            (self.count(them, Threat::Five) > 0, self.count(them, Threat::Unstoppable) > 0);
        if !faces_four && !faces_three {
            for cell in 0..self.is_taken.len() {
                if !self.is_taken[cell] {
                    visit(cell, self.patterns(cell));
                }
            }
            return;
        }
        // A block must be where they would make a four; or else a four of one's own gains a move.
        let own = self.threatening(me).filter(|&cell| self.threat(them, cell) == Threat::None);
        for cell in self.threatening(them).chain(own) {
            if !faces_four || self.threat(them, cell).max(self.threat(me, cell)) == Threat::Five {
                visit(cell, self.patterns(cell));
            }
        }
    }

    /// Whether neither player has room left for a line.
    pub fn is_dead(&self) -> bool {
        self.free_cells().all(|(_, patterns)| patterns == [0; 2])
    }

    /// The mover's, and the other player's.
    #[inline]
    fn patterns(&self, cell: usize) -> [Pattern; 2] {
        let patterns = self.prospects[cell].patterns;
        [patterns[self.mover.index()], patterns[self.mover.opponent().index()]]
    }

    /// How likely a move on a cell with these patterns is, in proportion to others.
    #[inline]
    pub fn odds(&self, [own, other]: [Pattern; 2]) -> f32 {
        self.meaning(own).odds[0] * self.meaning(other).odds[1]
    }

    /// The logit of the mover's expected score.
    pub fn estimate(&mut self) -> f32 {
        for made in self.sums.len() - 1..self.undos.len() {
            let end = self.undos.get(made + 1).map_or(self.trail.len(), |undo| undo.trail_length);
            let changes = self.trail[self.undos[made].trail_length..end].iter();
            self.sums
                .push(self.network.changed(self.sums[made], changes.map(CellChange::patterns)));
        }
        let sums = &self.sums[self.undos.len()];
        self.network.output(&sums[self.mover.index()], &sums[self.mover.opponent().index()])
    }

    #[inline]
    pub fn threat(&self, mark: Mark, cell: usize) -> Threat {
        self.meaning(self.prospects[cell].patterns[mark.index()]).threat
    }

    /// On how many cells `mark` would make this threat, which is not [`Threat::None`].
    #[inline]
    pub fn count(&self, mark: Mark, threat: Threat) -> i16 {
        self.totals[mark.index()].threats[threat as usize]
    }

    /// The cells on which `mark` would make a threat.
    pub fn threatening(&self, mark: Mark) -> impl Iterator<Item = usize> + use<> {
        let (mut cells, mut word) = (self.totals[mark.index()].threatening, 0);
        std::iter::from_fn(move || {
            while *cells.get(word)? == 0 {
                word += 1;
            }
            let bit = cells[word].trailing_zeros() as usize;
            cells[word] &= cells[word] - 1;
            Some(64 * word + bit)
        })
    }

    /// A cell on which `mark` would make this threat.
    #[inline]
    pub fn find(&self, mark: Mark, threat: Threat) -> Option<usize> {
        if self.count(mark, threat) == 0 {
            return None;
        }
        self.threatening(mark).find(|&cell| self.threat(mark, cell) == threat)
    }

    /// Whether two cells are near enough on one line to share a window.
    pub fn are_in_reach(&self, one: usize, other: usize) -> bool {
        let mut pairs = self.places[one].iter().zip(&self.places[other]);
        pairs.any(|(one, other)| one.0 == other.0 && usize::from(one.1.abs_diff(other.1)) < self.k)
    }

    pub fn play(&mut self, cell: usize) {
        self.undos.push(Undo { cell, totals: self.totals, trail_length: self.trail.len() });
        self.flip(cell, self.mover);
        self.set(cell, [0; 2]);
        let near = (1u64 << (2 * self.shapes.reach + 1)) - 1;
        for (way, (line, place)) in self.places[cell].into_iter().enumerate() {
            let around = (u128::from(near) << place >> self.shapes.reach) as Cells;
            self.refresh(line.into(), way, around);
        }
        self.mover = self.mover.opponent();
    }

    pub fn undo(&mut self) {
        let Some(Undo { cell, totals, trail_length }) = self.undos.pop() else { return };
        self.mover = self.mover.opponent();
        self.flip(cell, self.mover);
        self.totals = totals;
        self.sums.truncate(self.undos.len() + 1);
        for change in self.trail.drain(trail_length..).rev() {
            self.prospects[change.cell] = change.before;
        }
    }

    #[inline]
    fn meaning(&self, pattern: Pattern) -> Meaning {
        self.network.meanings[usize::from(pattern)]
    }

    /// Puts `mark` on `cell`, or takes it off.
    fn flip(&mut self, cell: usize, mark: Mark) {
        self.is_taken[cell] ^= true;
        for (line, place) in self.places[cell] {
            self.lines[usize::from(line)].marks[mark.index()] ^= 1 << place;
        }
        // A key of sums needs each term well mixed.
        let seed = ((cell * 2 + mark.index() + 1) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.key ^= (seed ^ seed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31);
    }

    /// Works out anew the shapes along one line, at those of `places` that are free.
    fn refresh(&mut self, line: usize, way: usize, places: Cells) {
        let Line { first, stride, length, marks } = self.lines[line];
        let mut free = places & ((1 << length) - 1) & !(marks[0] | marks[1]);
        while free != 0 {
            let place = free.trailing_zeros() as usize;
            free &= free - 1;
            let (cell, shapes) = (first + place * stride, self.shapes.at(marks, length, place));
            let before = self.prospects[cell].crossings;
            let with = |crossing: Crossing, shape| {
                crossing & !(15 << (4 * way)) | (shape as Crossing) << (4 * way)
            };
            let after = [with(before[0], shapes[0]), with(before[1], shapes[1])];
            if after != before {
                self.set(cell, after);
            }
        }
    }

    #[inline(always)]
    fn set(&mut self, cell: usize, crossings: [Crossing; 2]) {
        let network = self.network;
        let patterns = [network.pattern(crossings[0]), network.pattern(crossings[1])];
        let before =
            std::mem::replace(&mut self.prospects[cell], CellShapes { crossings, patterns });
        self.trail.push(CellChange { cell, before, after: patterns });
        self.totals[0].change(network, cell, before.patterns[0].into(), patterns[0].into());
        self.totals[1].change(network, cell, before.patterns[1].into(), patterns[1].into());
    }
}

impl CellChange {
    #[inline]
    fn patterns(&self) -> [[Pattern; 2]; 2] {
        [self.before.patterns, self.after]
    }
}

impl ThreatTotals {
    #[inline]
    fn change(&mut self, network: &LinesNetwork, cell: usize, old: usize, new: usize) {
        let (old, new) = (network.meanings[old].threat, network.meanings[new].threat);
        if old != new {
            self.threats[old as usize] -= 1;
            self.threats[new as usize] += 1;
            let word = &mut self.threatening[cell / 64];
            *word = *word & !(1 << (cell % 64)) | u64::from(new != Threat::None) << (cell % 64);
        }
    }
}
