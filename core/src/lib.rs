//! The core of `noughts`: the rules, the protocol, the house bots, the daemon, and the relay to
//! an outside program.
//!
//! Depend on the `noughts` crate, which re-exports the public modules. The hidden modules are only
//! for the `noughts` command, and may change in any release.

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
mod gauges;

#[cfg(feature = "server")]
#[doc(hidden)]
pub mod failure;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod hub;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod output;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod program;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod referee;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod review;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod store;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod sys;
#[cfg(feature = "server")]
#[doc(hidden)]
pub mod tournament;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod training;
