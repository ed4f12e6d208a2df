//! A tic-tac-toe daemon for people with netcat, for bots and for load tests.
//!
//! As a library, this crate provides the rules, the house bots, a client and the daemon itself.
//!
//! ```
//! use noughts::rules::{Cell, Game, Mark};
//!
//! let mut game: Game = "XX-/OO-/---".parse().unwrap();
//! game.play(Cell::new(0, 2)).unwrap();
//! assert_eq!(game.winner(), Some(Mark::X));
//! ```
//!
//! | Module | What it is for | Cargo feature |
//! |---|---|---|
//! | [`rules`] | Legal moves and outcomes, on a board of any size. | |
//! | [`picture`] | Draws a game as text. | |
//! | [`model`] | Player names, game ids, game options and how games end. | |
//! | [`protocol`] | Parses and formats the commands and events of the protocol. | |
//! | `ai` | The house bots, which are the built-in opponents. | `ai` |
//! | `client` | A typed async connection to a daemon. | `client` |
//! | `server` | The daemon, to run inside a program of your own. | `server` |
//!
//! Every feature is on by default. `docs/reference/library.md` shows how to choose among them.

#[cfg(feature = "ai")]
#[doc(inline)]
pub use noughts_core::ai;
#[cfg(feature = "client")]
#[doc(inline)]
pub use noughts_core::client;
#[cfg(feature = "server")]
#[doc(inline)]
pub use noughts_core::server;
#[cfg(feature = "cli")]
use noughts_core::{failure, program, review, store, sys, tournament, training};
#[doc(inline)]
pub use noughts_core::{model, picture, protocol, rules};
#[cfg(feature = "cli")]
use noughts_load as load;
#[cfg(feature = "cli")]
use noughts_web as web;

#[cfg(feature = "cli")]
mod bridge;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod console;
#[cfg(feature = "cli")]
mod grading;
#[cfg(feature = "cli")]
mod lists;
#[cfg(feature = "cli")]
mod load_verdict;
#[cfg(feature = "cli")]
mod project;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod runner;
#[cfg(feature = "cli")]
mod sandbox;
#[cfg(feature = "cli")]
mod terms;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;

/// `cargo test` runs the examples in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/reference/library.md")]
struct LibraryManual;
