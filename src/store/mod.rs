//! SQLite, in whole operations. The daemon reaches it through a [`Clerk`] on a thread of its own;
//! the command line and the web page open the [`Database`] beside it.

mod accounts;
mod clerk;
mod columns;
mod database;
mod games;
mod ratings;
mod recovery;
mod tournaments;
mod worker;

pub use clerk::Clerk;
pub use database::{Access, Database, OpenError};
pub use games::StoredGame;

type Result<T> = rusqlite::Result<T>;

fn unix_millis() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

#[cfg(test)]
mod tests;
