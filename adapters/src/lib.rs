//! The parts of `noughts` that join the daemon's core to the world outside it: the site, the load
//! generator, and the relay to an outside program.
//!
//! This crate is for the `noughts` command alone, and may change in any release.

use noughts_core::{
    ai, client, failure, hub, model, output, protocol, referee, review, rules, server, store, sys,
    tournament,
};

#[doc(hidden)]
pub mod load;
#[doc(hidden)]
pub mod program;
#[doc(hidden)]
pub mod web;
