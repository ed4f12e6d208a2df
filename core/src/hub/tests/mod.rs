//! The hub in virtual time, as transcripts and as a seeded simulation.

mod accounts;
mod coming_back;
mod endings;
mod fake_store;
mod formats;
mod harness;
mod hosting;
mod ladder;
mod limits;
mod organising;
mod pairing;
mod people;
mod simulation;
mod tournaments;
mod watchers;
