//! A position that knows what each player would make on each free cell, as marks come and go.

use super::shape::{self, Shape, Threat};
use crate::rules::packed::{self, Cells, PackedWindow};
use crate::rules::{Direction, Game, Mark};

/// What one player would make on one cell. It is all nothing once the cell is taken.
#[derive(Clone, Copy, Default)]
pub struct Chance {
    shapes: [Shape; 4],
    pub threat: Threat,
    pub worth: i16,
}

/// A row, column or diagonal from edge to edge.
struct Line {
    cells: Vec<usize>,
    marks: [Cells; 2],
}

/// Sums over the free cells, for each player.
#[derive(Clone, Copy, Default)]
struct Totals {
    threats: [[i16; Threat::COUNT]; 2],
    worth: [i32; 2],
}

/// What a move changed.
struct Undo {
    cell: usize,
    totals: Totals,
    trail_length: usize,
}

pub struct Field {
    k: usize,
    /// By the length of a line.
    windows: Vec<Vec<PackedWindow>>,
    lines: Vec<Line>,
    /// For each cell and direction, its line and its place along it.
    crossings: Vec<[(usize, usize); 4]>,
    chances: Vec<[Chance; 2]>,
    is_taken: Vec<bool>,
    totals: Totals,
    trail: Vec<(usize, [Chance; 2])>,
    undos: Vec<Undo>,
    pub mover: Mark,
    pub key: u64,
}

impl Field {
    pub fn new(game: &Game, mover: Mark) -> Field {
        let (setup, size) = (game.setup(), game.setup().size());
        let mut field = Field {
            k: setup.k().into(),
            windows: (0..=size.rows().max(size.cols()))
                .map(|length| packed::windows_along(setup, length))
                .collect(),
            lines: Vec::new(),
            crossings: vec![Default::default(); size.area()],
            chances: vec![Default::default(); size.area()],
            is_taken: size.cells().map(|cell| game.board().get(cell).is_some()).collect(),
            totals: Totals::default(),
            trail: Vec::new(),
            undos: Vec::new(),
            mover,
            key: 0,
        };
        for (way, direction) in Direction::ALL.into_iter().enumerate() {
            for start in size.cells().filter(|&cell| size.step(cell, direction, -1).is_none()) {
                let mut line = Line { cells: Vec::new(), marks: [0; 2] };
                for (place, cell) in
                    (0..).map_while(|steps| size.step(start, direction, steps)).enumerate()
                {
                    field.crossings[size.index_of(cell)][way] = (field.lines.len(), place);
                    line.cells.push(size.index_of(cell));
                    if let Some(mark) = game.board().get(cell) {
                        line.marks[mark.index()] |= 1 << place;
                    }
                }
                let length = line.cells.len();
                field.lines.push(line);
                field.refresh(field.lines.len() - 1, way, 0..length);
            }
        }
        field
    }

    /// Each free cell, with the mover's chance there and the other player's.
    pub fn free_cells(&self) -> impl Iterator<Item = (usize, Chance, Chance)> + '_ {
        let (mine, theirs) = (self.mover.index(), self.mover.opponent().index());
        let free = self.chances.iter().enumerate().filter(|&(cell, _)| !self.is_taken[cell]);
        free.map(move |(cell, chances)| (cell, chances[mine], chances[theirs]))
    }

    /// On how many cells `mark` would make this threat, which is not [`Threat::None`].
    pub fn count(&self, mark: Mark, threat: Threat) -> i16 {
        self.totals.threats[mark.index()][threat as usize]
    }

    pub fn worth(&self, mark: Mark) -> i32 {
        self.totals.worth[mark.index()]
    }

    /// Whether two cells are near enough on one line to share a window.
    pub fn are_in_reach(&self, one: usize, other: usize) -> bool {
        let mut pairs = self.crossings[one].iter().zip(&self.crossings[other]);
        pairs.any(|(one, other)| one.0 == other.0 && one.1.abs_diff(other.1) < self.k)
    }

    pub fn play(&mut self, cell: usize) {
        self.undos.push(Undo { cell, totals: self.totals, trail_length: self.trail.len() });
        self.flip(cell);
        self.set(cell, Default::default());
        for (way, (line, place)) in self.crossings[cell].into_iter().enumerate() {
            let end = (place + self.k + 1).min(self.lines[line].cells.len());
            self.refresh(line, way, place.saturating_sub(self.k)..end);
        }
        self.mover = self.mover.opponent();
    }

    pub fn undo(&mut self) {
        let Some(Undo { cell, totals, trail_length }) = self.undos.pop() else { return };
        self.mover = self.mover.opponent();
        self.flip(cell);
        self.totals = totals;
        for (changed, before) in self.trail.drain(trail_length..).rev() {
            self.chances[changed] = before;
        }
    }

    /// Puts the mover's mark on `cell`, or takes it off.
    fn flip(&mut self, cell: usize) {
        self.is_taken[cell] ^= true;
        for (line, place) in self.crossings[cell] {
            self.lines[line].marks[self.mover.index()] ^= 1 << place;
        }
        // A key of sums needs each term well mixed.
        let seed = ((cell * 2 + self.mover.index() + 1) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.key ^= (seed ^ seed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31);
    }

    fn refresh(&mut self, line: usize, way: usize, places: std::ops::Range<usize>) {
        let (marks, length) = (self.lines[line].marks, self.lines[line].cells.len());
        for place in places.filter(|place| (marks[0] | marks[1]) & 1 << place == 0) {
            let (cell, windows) = (self.lines[line].cells[place], &self.windows[length]);
            let through =
                &windows[(place + 1).saturating_sub(self.k)..(place + 1).min(windows.len())];
            let (mut chances, mut has_changed) = (self.chances[cell], false);
            for (player, chance) in chances.iter_mut().enumerate() {
                let shape = shape::along(through, marks[player] | 1 << place, marks[1 - player]);
                if std::mem::replace(&mut chance.shapes[way], shape) != shape {
                    (chance.threat, chance.worth) = shape::appraise(chance.shapes);
                    has_changed = true;
                }
            }
            if has_changed {
                self.set(cell, chances);
            }
        }
    }

    fn set(&mut self, cell: usize, chances: [Chance; 2]) {
        let before = std::mem::replace(&mut self.chances[cell], chances);
        self.trail.push((cell, before));
        for player in 0..2 {
            self.totals.threats[player][before[player].threat as usize] -= 1;
            self.totals.threats[player][chances[player].threat as usize] += 1;
            self.totals.worth[player] += i32::from(chances[player].worth - before[player].worth);
        }
    }
}
