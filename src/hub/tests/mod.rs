//! The hub in virtual time, as transcripts and as a seeded simulation.

mod bench;
mod endings;
mod pairing;
mod simulation;
