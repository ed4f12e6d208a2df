//! Game ids, of which no two starts give out the same.

use std::time::SystemTime;

use rusqlite::Connection;

use super::Result;
use crate::model::GameId;

/// Each start claims more ids than it can use, in case the clock is later set back.
const IDS_PER_RUN: u64 = 1 << 38;

pub fn first_free_id(sql: &Connection) -> Result<GameId> {
    sql.query_row("SELECT value FROM counters WHERE name = 'free_id'", [], |row| row.get(0))
}

/// Returns the first of the ids claimed.
pub fn claim_ids(sql: &Connection, now: SystemTime) -> Result<GameId> {
    let after_last_game =
        sql.query_row("SELECT coalesce(max(id), 0) + 1 FROM games", [], |row| row.get(0))?;
    let first = GameId::first_at(now).max(first_free_id(sql)?).max(after_last_game);
    let free = GameId::from_number(first.number() + IDS_PER_RUN);
    sql.execute("UPDATE counters SET value = ? WHERE name = 'free_id'", [free])?;
    Ok(first)
}
