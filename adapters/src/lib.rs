//! The daemon's adapters for browsers and for outside programs: the site and the relay.
//!
//! This crate is for the `noughts` command alone, and may change in any release.

use noughts_core::{
    ai, client, failure, hub, model, output, protocol, review, rules, server, store, sys,
    tournament,
};

#[doc(hidden)]
pub mod program;
#[doc(hidden)]
pub mod web;
