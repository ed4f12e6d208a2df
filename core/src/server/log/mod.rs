//! The log: what is written, and how it leaves without holding up play.

mod connection;
pub mod events;
#[cfg(feature = "cli")]
mod fields;
mod rate_limit;
mod redact;
#[cfg(feature = "cli")]
pub mod subscriber;
#[cfg(feature = "cli")]
mod writer;

pub(crate) use self::connection::{Asked, ConnectionLog, ConnectionNumber};
pub use self::rate_limit::RateLimit;
