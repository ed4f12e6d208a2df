//! How many games are kept besides those kept for good. Accounts and guests have a quota each, so
//! that a flood of guests deletes nobody's history.

use std::cell::Cell;

use rusqlite::{Connection, params};

use super::Result;

/// A lowered limit is reached in steps of this many, so that no one write takes long.
const MAX_EXTRA_PRUNED: i64 = 20_000;

/// Whose quota a game falls under.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Guests,
    /// At least one of its players has an account.
    Accounts,
}

pub struct Quotas {
    limit: i64,
    /// Whether the start of pruning has been logged in this run, for each owner.
    has_pruned: [Cell<bool>; 2],
}

impl Quotas {
    /// Each owner may have `limit` games.
    pub fn of(limit: u64) -> Quotas {
        Quotas { limit: limit.try_into().unwrap_or(i64::MAX), has_pruned: Default::default() }
    }

    /// Counts the games just `added`, and deletes the owner's oldest past the limit.
    pub fn enforce(&self, sql: &Connection, owner: Owner, added: i64) -> Result<()> {
        if added == 0 {
            return Ok(());
        }
        let (counter, kind) = match owner {
            Owner::Guests => ("guest_games", "games between guests"),
            Owner::Accounts => ("account_games", "unrated and ladder games of accounts"),
        };
        let mut count = sql.prepare_cached(
            "UPDATE counters SET value = value + ? WHERE name = ? RETURNING value",
        )?;
        let stored: i64 = count.query_row(params![added, counter], |row| row.get(0))?;
        if stored <= self.limit {
            return Ok(());
        }

        let mut delete = sql.prepare_cached(
            "DELETE FROM games WHERE id IN (SELECT id FROM games INDEXED BY passing_games
             WHERE kept = 0 AND has_account = ? ORDER BY id LIMIT ?)",
        )?;
        let most = (stored - self.limit).min(added + MAX_EXTRA_PRUNED);
        let deleted = delete.execute(params![owner == Owner::Accounts, most])? as i64;
        count.query_row(params![-deleted, counter], |_| Ok(()))?;
        if !self.has_pruned[owner as usize].replace(true) {
            tracing::warn!(target: "noughts::store",
                keep_games = self.limit,
                "pruning begins: the {kind} have reached --keep-games, so the oldest are now deleted"
            );
        }
        Ok(())
    }
}
