//! A tic-tac-toe daemon for people with netcat, for bots and for load tests.
//!
//! | Module | What it is for |
//! |---|---|
//! | [`rules`] | What is legal and who won, on any board. Usable alone. |
//! | [`picture`] | A game drawn for people. |
//! | [`model`] | Names, ids, options and endings. |
//! | [`protocol`] | Commands and events, to and from lines. |
//! | [`client`] | A typed async connection to a daemon. |
//! | [`server`] | The daemon, to run inside a program of your own. |
//!
//! The rest is private. `docs/architecture.md` maps all of it.

pub mod client;
pub mod model;
pub mod picture;
pub mod protocol;
pub mod rules;
pub mod server;

mod ai;
mod bridge;
mod check;
mod cli;
mod console;
mod failure;
mod gauges;
mod grading;
mod hub;
mod lists;
mod load;
mod program;
mod project;
mod report;
mod review;
mod runner;
mod store;
mod sys;
mod terms;
mod tournament;
mod training;
mod web;

#[doc(hidden)]
pub use cli::main as run_command_line;
