//! Which game is played: the size, the length of a line and the ruleset.

use std::fmt;

use super::errors::SetupError;
use super::geometry::{Cell, Size};
use super::mark::Mark;

/// The rules that decide who wins. `k` is the line length, [`Setup::k`].
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Ruleset {
    /// A line of k or more wins.
    #[default]
    Standard,
    /// A line of exactly k wins, and a longer one does not.
    Exact,
    /// A line of k or more loses.
    Misere,
    /// Ultimate tic-tac-toe, on nine small boards. Winning three small boards in a line wins the game.
    ///
    /// The position of a move within its small board selects the small board for the next move. If
    /// that small board is won or full, the next player may move in any open small board.
    Ultimate,
}

impl Ruleset {
    /// The one size and k that it is played with, if it has only one.
    #[doc(hidden)]
    pub fn only_setup(self) -> Option<Setup> {
        match self {
            Ruleset::Standard | Ruleset::Exact | Ruleset::Misere => None,
            Ruleset::Ultimate => Some(Setup::ULTIMATE),
        }
    }
}

/// A kind of game: a board size, a line length `k` and a [`Ruleset`].
///
/// The default is 3x3 with three in a row.
///
/// ```
/// use noughts::rules::{Ruleset, Setup, Size};
///
/// let gomoku = Setup::new(Size::new(15, 15)?, 5)?.with_ruleset(Ruleset::Exact)?;
/// assert_eq!(gomoku.to_string(), "size=15x15 k=5 rules=exact");
/// # Ok::<(), noughts::rules::SetupError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setup {
    size: Size,
    k: u8,
    ruleset: Ruleset,
    counts_boards: bool,
}

impl Setup {
    /// Ultimate tic-tac-toe, in which a game with no line is a draw.
    pub const ULTIMATE: Setup =
        Setup { size: Size::ULTIMATE, k: 3, ruleset: Ruleset::Ultimate, counts_boards: false };

    /// The standard game on a board of this `size`, won by `k` in a row.
    ///
    /// # Errors
    /// Returns [`SetupError::LineLength`] if `k` is 0 or more than the longer side.
    pub fn new(size: Size, k: u8) -> Result<Setup, SetupError> {
        if k == 0 || k > size.rows().max(size.cols()) {
            return Err(SetupError::LineLength);
        }
        Ok(Setup { k, ..Setup::for_size(size) })
    }

    /// The standard game on a board of this `size`. `k` is the shorter side, but at most 5.
    pub fn for_size(size: Size) -> Setup {
        let k = size.rows().min(size.cols()).min(5);
        Setup { size, k, ruleset: Ruleset::Standard, counts_boards: false }
    }

    /// Returns a setup with the same size and `k`, the given `ruleset`, and no tiebreak.
    ///
    /// # Errors
    /// Returns [`SetupError::UltimateShape`] for ultimate on anything but 9x9 with k=3.
    pub fn with_ruleset(self, ruleset: Ruleset) -> Result<Setup, SetupError> {
        if ruleset.only_setup().is_some_and(|only| (only.size, only.k) != (self.size, self.k)) {
            return Err(SetupError::UltimateShape);
        }
        Ok(Setup { ruleset, counts_boards: false, ..self })
    }

    /// Adds a tiebreak to ultimate: if the game ends with no line, the player with more small boards wins.
    ///
    /// # Errors
    /// Returns [`SetupError::Tiebreak`] unless the ruleset is ultimate.
    pub fn with_boards_tiebreak(self) -> Result<Setup, SetupError> {
        if !self.has_small_boards() {
            return Err(SetupError::Tiebreak);
        }
        Ok(Setup { counts_boards: true, ..self })
    }

    /// The size of the board.
    pub fn size(self) -> Size {
        self.size
    }

    /// The line length: how many marks in a row make a line.
    pub fn k(self) -> u8 {
        self.k
    }

    /// The rules that decide who wins.
    pub fn ruleset(self) -> Ruleset {
        self.ruleset
    }

    /// Whether small boards decide an ultimate game that has no line.
    pub fn has_boards_tiebreak(self) -> bool {
        self.counts_boards
    }

    /// Whether the board is made of nine small boards.
    pub(super) fn has_small_boards(self) -> bool {
        match self.ruleset {
            Ruleset::Standard | Ruleset::Exact | Ruleset::Misere => false,
            Ruleset::Ultimate => true,
        }
    }

    /// Whether a free cell can be one that may not be taken.
    pub(crate) fn restricts_moves(self) -> bool {
        match self.ruleset {
            Ruleset::Standard | Ruleset::Exact | Ruleset::Misere => false,
            Ruleset::Ultimate => true,
        }
    }

    /// Whether completing a line wins the game, rather than losing it.
    pub(crate) fn line_wins(self) -> bool {
        match self.ruleset {
            Ruleset::Standard | Ruleset::Exact | Ruleset::Ultimate => true,
            Ruleset::Misere => false,
        }
    }

    /// Whether a run of more than k is a line too.
    pub(crate) fn counts_overlines(self) -> bool {
        match self.ruleset {
            Ruleset::Standard | Ruleset::Misere | Ruleset::Ultimate => true,
            Ruleset::Exact => false,
        }
    }

    /// Each way to mirror or turn the board that leaves the game the same, the identity included.
    pub(crate) fn symmetries(self) -> impl Iterator<Item = impl Fn(Cell) -> Cell> {
        let (last_row, last_col) = (self.size.rows() - 1, self.size.cols() - 1);
        let count = if last_row == last_col { 8 } else { 4 };
        (0..count).map(move |kind: u8| {
            move |Cell { row, col }| {
                let row = if kind & 1 == 0 { row } else { last_row - row };
                let col = if kind & 2 == 0 { col } else { last_col - col };
                if kind & 4 == 0 { Cell::new(row, col) } else { Cell::new(col, row) }
            }
        })
    }

    /// How the game is won, in a line or two for people.
    pub(crate) fn aim(self) -> String {
        match self.ruleset {
            Ruleset::Standard => format!("{} in a row wins.", self.k),
            Ruleset::Exact => format!("Exactly {} in a row wins.", self.k),
            Ruleset::Misere => format!("{} in a row loses.", self.k),
            Ruleset::Ultimate => "Win 3 small boards in a row.\n\
                If you take the top left cell of any small board, your opponent must\n\
                play in the top left board. The other cells work in the same way."
                .into(),
        }
    }

    /// Whether a run of this length ends the game.
    pub(super) fn is_line(self, length: u8) -> bool {
        length == self.k || (length > self.k && self.counts_overlines())
    }

    /// Who wins when `maker` makes a line.
    pub(crate) fn winner_of_line(self, maker: Mark) -> Mark {
        if self.line_wins() { maker } else { maker.opponent() }
    }
}

impl Default for Setup {
    fn default() -> Setup {
        Setup::for_size(Size::CLASSIC)
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "size={} k={} rules={}", self.size, self.k, self.ruleset)?;
        if self.counts_boards { f.write_str(" tiebreak=boards") } else { Ok(()) }
    }
}
