//! The protocol's lines as types, with no I/O. A client sends [`Command`]s and receives [`Event`]s.
//!
//! Read either type from a line with `parse`, and print it as a line with `to_string`.
//!
//! ```
//! use noughts::protocol::{Command, Event};
//! use noughts::rules::Cell;
//!
//! assert_eq!("move 1,2".parse(), Ok(Command::move_to(Cell::new(1, 2))));
//! let Ok(Event::Turn(turn)) = "TURN X ms=1500".parse() else { panic!() };
//! assert_eq!(turn.time.as_millis(), 1500);
//! ```

mod arguments;
mod command;
mod event;
mod event_reader;
mod event_writer;
mod refusal;
mod request;
mod tracker;
mod verb;

pub use command::{Command, Mode, Target, Verb};
pub use event::{Event, Farewell, GameResult, Side, Standpoint, Start, Turn};
pub use refusal::{ErrorCode, Refusal};
#[doc(hidden)]
pub use request::Request;
pub(crate) use tracker::Tracker;

/// The protocol's version, which the greeting gives.
pub const VERSION: u32 = 1;

/// The most bytes that a command may have, not counting the line end.
pub const MAX_LINE_BYTES: usize = 512;
