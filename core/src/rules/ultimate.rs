//! The small boards of ultimate tic-tac-toe, as bit sets that are cheap to copy and play out.

use std::cmp::Ordering;

use super::board::Board;
use super::errors::PositionError;
use super::geometry::{Cell, Size};
use super::mark::Mark;
use super::outcome::Outcome;
use super::packed::bits;
use super::setup::Setup;

/// A set of the nine places of a 3x3 grid, one bit each in reading order.
pub(crate) type Nine = u16;

const ALL: Nine = 0o777;
const LINES: [Nine; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

/// For each set, the places with which it would hold a line. If it has one, that is all of them.
const FINISHERS: [Nine; 512] = {
    let mut table = [0; 512];
    let mut index = 0;
    while index < 512 * LINES.len() {
        let set = index / LINES.len();
        let missing = LINES[index % LINES.len()] & !(set as Nine);
        table[set] |= match missing.count_ones() {
            0 => ALL,
            1 => missing,
            _ => 0,
        };
        index += 1;
    }
    table
};

/// The places with which `set` would hold a line.
#[inline]
pub(crate) fn finishers(set: Nine) -> Nine {
    FINISHERS[usize::from(set)]
}

#[inline]
fn has_line(set: Nine) -> bool {
    finishers(set) == ALL
}

fn members(set: Nine) -> impl Iterator<Item = u8> {
    bits(set).map(|place| place as u8)
}

/// A cell, as a small board and a place within it, each 0 to 8 in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spot {
    pub board: u8,
    pub place: u8,
}

impl From<Cell> for Spot {
    fn from(Cell { row, col }: Cell) -> Spot {
        Spot { board: row / 3 * 3 + col / 3, place: row % 3 * 3 + col % 3 }
    }
}

impl From<Spot> for Cell {
    fn from(Spot { board, place }: Spot) -> Cell {
        Cell::new(board / 3 * 3 + place / 3, board % 3 * 3 + place % 3)
    }
}

/// What has become of a small board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SmallBoard {
    InPlay,
    /// Open, but the next move cannot be made in it.
    Waiting,
    Won(Mark),
    Full,
}

impl SmallBoard {
    pub fn symbol(self) -> &'static str {
        match self {
            SmallBoard::InPlay => "*",
            SmallBoard::Waiting => ".",
            SmallBoard::Won(mark) => mark.as_str(),
            SmallBoard::Full => "=",
        }
    }
}

/// A whole position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ultimate {
    marks: [[Nine; 9]; 2],
    won: [Nine; 2],
    closed: Nine,
    in_play: Nine,
    mover: Mark,
    counts_boards: bool,
}

impl Ultimate {
    pub(super) fn new(setup: Setup) -> Ultimate {
        Ultimate {
            marks: [[0; 9]; 2],
            won: [0; 2],
            closed: 0,
            in_play: ALL,
            mover: Mark::X,
            counts_boards: setup.has_boards_tiebreak(),
        }
    }

    pub(super) fn from_board(
        setup: Setup,
        board: &Board,
        mover: Mark,
    ) -> Result<Ultimate, PositionError> {
        let mut position = Ultimate { mover, ..Ultimate::new(setup) };
        for (cell, mark) in board.marks() {
            position.put(mark, cell.into());
        }
        position.in_play = ALL & !position.closed;
        if position.won[0] & position.won[1] != 0 || has_line(position.won[mover.index()]) {
            return Err(PositionError::PlayedOn);
        }
        Ok(position)
    }

    pub fn mover(&self) -> Mark {
        self.mover
    }

    /// The places that `mark` holds in a small board.
    #[inline]
    pub fn marks(&self, mark: Mark, board: usize) -> Nine {
        self.marks[mark.index()][board]
    }

    /// The small boards that `mark` has won.
    pub fn won(&self, mark: Mark) -> Nine {
        self.won[mark.index()]
    }

    /// The small boards that are won or full.
    pub fn closed(&self) -> Nine {
        self.closed
    }

    /// The small boards in which the next move may be made.
    pub fn in_play(&self) -> Nine {
        self.in_play
    }

    pub fn has_boards_tiebreak(&self) -> bool {
        self.counts_boards
    }

    /// The state of the small board at this row and column of the large one.
    pub fn small_board(&self, at: Cell) -> SmallBoard {
        let bit = 1 << Size::CLASSIC.index_of(at);
        match Mark::BOTH.into_iter().find(|mark| self.won[mark.index()] & bit != 0) {
            Some(mark) => SmallBoard::Won(mark),
            None if self.closed & bit != 0 => SmallBoard::Full,
            None if self.in_play & bit != 0 && !self.is_over() => SmallBoard::InPlay,
            None => SmallBoard::Waiting,
        }
    }

    /// The symbol of each small board, in reading order.
    pub fn symbols(&self) -> String {
        Size::CLASSIC.cells().map(|at| self.small_board(at).symbol()).collect()
    }

    pub(super) fn is_in_play(&self, cell: Cell) -> bool {
        self.in_play & 1 << Spot::from(cell).board != 0
    }

    /// The legal moves of a game that is not over.
    pub fn moves(&self) -> impl Iterator<Item = Spot> + '_ {
        members(self.in_play).flat_map(|board| {
            let taken = self.marks[0][usize::from(board)] | self.marks[1][usize::from(board)];
            members(ALL & !taken).map(move |place| Spot { board, place })
        })
    }

    /// Makes a move that is known to be legal.
    #[inline]
    pub fn play(&mut self, spot: Spot) {
        self.put(self.mover, spot);
        self.mover = self.mover.opponent();
        self.send_from(spot);
    }

    /// Takes back the last move, which took `spot` and followed the `previous` move.
    pub(super) fn undo(&mut self, spot: Spot, previous: Option<Cell>) {
        self.mover = self.mover.opponent();
        self.marks[self.mover.index()][usize::from(spot.board)] &= !(1 << spot.place);
        // The move was legal, so its small board was open before it.
        self.won[self.mover.index()] &= !(1 << spot.board);
        self.closed &= !(1 << spot.board);
        match previous {
            Some(cell) => self.send_from(cell.into()),
            None => self.in_play = ALL & !self.closed,
        }
    }

    /// Sets the small boards in which the answer to a move on `spot` may be made.
    #[inline]
    fn send_from(&mut self, spot: Spot) {
        let sent_to = 1 << spot.place;
        self.in_play = if self.closed & sent_to == 0 { sent_to } else { ALL & !self.closed };
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.closed == ALL || has_line(self.won[self.mover.opponent().index()])
    }

    /// Who has won, if anybody has.
    pub fn winner(&self) -> Option<Mark> {
        let by_line = Mark::BOTH.into_iter().find(|mark| has_line(self.won[mark.index()]));
        if by_line.is_some() || self.closed != ALL || !self.counts_boards {
            return by_line;
        }
        match self.won[0].count_ones().cmp(&self.won[1].count_ones()) {
            Ordering::Greater => Some(Mark::X),
            Ordering::Less => Some(Mark::O),
            Ordering::Equal => None,
        }
    }

    /// A move that makes a line of small boards, if there is one.
    #[inline]
    pub fn winning_move(&self) -> Option<Spot> {
        for board in members(self.in_play & finishers(self.won(self.mover))) {
            let own = self.marks(self.mover, board.into());
            let other = self.marks(self.mover.opponent(), board.into());
            if let Some(place) = members(finishers(own) & !other).next() {
                return Some(Spot { board, place });
            }
        }
        None
    }

    pub fn winner_if_taken(&self, mark: Mark, spot: Spot) -> Option<Mark> {
        let mut after = *self;
        after.put(mark, spot);
        after.winner()
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        let Some(winner) = self.winner() else {
            return self.is_over().then_some(Outcome::Draw);
        };
        Some(match self.lines_of(winner).next() {
            Some(line) => Outcome::Line { winner, line },
            None => Outcome::Boards { winner },
        })
    }

    /// Each line of small boards that `mark` has won.
    pub(super) fn lines_of(&self, mark: Mark) -> impl Iterator<Item = Vec<Cell>> {
        let won = LINES.into_iter().filter(move |line| line & !self.won[mark.index()] == 0);
        won.map(|line| members(line).map(|board| Size::CLASSIC.cell_at(board.into())).collect())
    }

    #[inline]
    fn put(&mut self, mark: Mark, spot: Spot) {
        let (board, bit) = (usize::from(spot.board), 1 << spot.board);
        self.marks[mark.index()][board] |= 1 << spot.place;
        if has_line(self.marks[mark.index()][board]) {
            self.won[mark.index()] |= bit;
            self.closed |= bit;
        } else if self.marks[0][board] | self.marks[1][board] == ALL {
            self.closed |= bit;
        }
    }
}
