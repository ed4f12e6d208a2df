//! A tic-tac-toe daemon for people with netcat, for bots and for load tests.
//!
//! | Module | What it is for | Cargo feature |
//! |---|---|---|
//! | [`rules`] | What is legal and who won, on any board. | |
//! | [`picture`] | A game drawn for people. | |
//! | [`model`] | Names, ids, options and endings. | |
//! | [`protocol`] | Commands and events, to and from lines. | |
//! | `ai` | The house bots. | `ai` |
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
