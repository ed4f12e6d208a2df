//! The log: what is written, and how it leaves without holding up play.

pub mod events;
pub mod writer;
