//! A tic-tac-toe daemon for people with netcat, for bots and for load tests.
//!
//! | Module | What it is for | Cargo feature |
//! |---|---|---|
//! | [`rules`] | What is legal and who won, on any board. | |
//! | [`picture`] | A game drawn for people. | |
//! | [`model`] | Names, ids, options and endings. | |
//! | [`protocol`] | Commands and events, to and from lines. | |
//! | [`ai`] | The house bots. | `ai` |
//! | [`client`] | A typed async connection to a daemon. | `client` |
//! | [`server`] | The daemon, to run inside a program of your own. | `server` |
//!
//! Every feature is on by default. `docs/library.md` shows how to choose among them.

// Each module has private items that only a later feature uses. The full build finds dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "ai")]
pub mod ai;
#[cfg(feature = "client")]
pub mod client;
pub mod model;
pub mod picture;
pub mod protocol;
pub mod rules;
#[cfg(feature = "server")]
pub mod server;

#[cfg(feature = "server")]
mod failure;
#[cfg(feature = "server")]
mod gauges;
#[cfg(feature = "server")]
mod hub;
#[cfg(feature = "server")]
mod output;
#[cfg(feature = "server")]
mod referee;
#[cfg(feature = "server")]
mod store;
#[cfg(feature = "server")]
mod sys;
#[cfg(feature = "server")]
mod tournament;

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
mod load;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "cli")]
mod project;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod review;
#[cfg(feature = "cli")]
mod runner;
#[cfg(feature = "cli")]
mod terms;
#[cfg(feature = "cli")]
mod training;
#[cfg(feature = "cli")]
mod web;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;

/// `cargo test` runs the examples in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
