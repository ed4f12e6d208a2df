//! The rules: legal moves and outcomes, on a board of any size. This module does no I/O.
//!
//! ```
//! use noughts::rules::{Cell, Game, Mark, MoveError};
//!
//! let mut game = Game::default(); // 3x3, three in a row
//! for (row, col) in [(1, 0), (0, 0), (1, 1), (0, 1)] {
//!     game.play(Cell::new(row, col))?;
//! }
//! assert_eq!(game.next_player(), Some(Mark::X));
//! assert_eq!(game.play(Cell::new(0, 0)), Err(MoveError::Occupied(Mark::O)));
//!
//! game.play(Cell::new(1, 2))?;
//! assert_eq!(game.winner(), Some(Mark::X));
//! assert_eq!(game.board().to_string(), "OO-/XXX/---");
//! # Ok::<(), MoveError>(())
//! ```
//!
//! A [`Board`] is only a grid of marks. A [`Setup`] says which game is played on it, and a
//! [`Game`] is one such game from its first move to its [`Outcome`].
//! [`picture::draw`](crate::picture::draw) draws a game as text.
//!
//! *Reading order* means row by row from the top, and from left to right within a row.

mod board;
mod errors;
mod game;
mod geometry;
mod mark;
mod outcome;
pub(crate) mod packed;
mod setup;
pub(crate) mod ultimate;

pub use self::errors::{BoardError, MoveError, PositionError, SetupError};
pub use board::Board;
pub use game::Game;
pub(crate) use geometry::Direction;
pub use geometry::{Cell, Size};
pub use mark::{Mark, NotAMark};
pub use outcome::Outcome;
pub use setup::{Ruleset, Setup};
