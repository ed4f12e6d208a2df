//! SQLite, in whole operations. The daemon reaches it through a [`Clerk`] on a thread of its own;
//! the command line opens the [`Database`] beside it.

mod accounts;
mod clerk;
mod columns;
mod database;
mod file_watch;
mod files;
mod games;
mod glicko;
mod json;
mod lock;
mod migrations;
mod open_error;
mod ratings;
mod recovery;
mod tournaments;
mod tray;
mod unreadable;
mod worker;

pub use accounts::IfRegistered;
pub use clerk::Clerk;
pub use database::{Access, Database};
pub use games::StoredGame;
pub use open_error::OpenError;

type Result<T> = rusqlite::Result<T>;

fn unix_millis() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

#[cfg(test)]
pub mod inline;
#[cfg(test)]
mod tests;
