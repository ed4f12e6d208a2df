//! Each account's rating in each pool.

use rusqlite::{Connection, Params, params};

use super::columns::{Text, read_glicko, text};
use super::database::Database;
use super::history::{self, HistoryPoint, Scope};
use super::{Result, unix_millis, unreadable};
use crate::model::{GameRecord, Name, Pool, Rating};
use crate::tournament::glicko::{self, Glicko};

const MAX_LISTED: u32 = 50;

/// Rates a game, and returns the new points of X and O.
pub fn apply(sql: &Connection, record: &GameRecord) -> Result<[i64; 2]> {
    let names = &record.heading.names;
    let pool = Text(Pool(record.heading.setup));
    let read = |name: &Name| -> Result<Glicko> {
        let (condition, key) = ("name = ? AND pool = ?", params![name, pool]);
        let mut found = unreadable::read_or_set_aside(sql, "ratings", condition, key, read_glicko)?;
        Ok(found.pop().unwrap_or_default())
    };
    let after = glicko::after_game([read(&names[0])?, read(&names[1])?], record.ending.verdict);

    let mut update = sql.prepare_cached(
        "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, ?5, 1)
         ON CONFLICT DO UPDATE SET rating = ?3, deviation = ?4, volatility = ?5, games = games + 1 RETURNING games",
    )?;
    for (name, new) in names.iter().zip(after) {
        let values = params![name, pool, new.rating, new.deviation, new.volatility];
        let games = update.query_row(values, |row| row.get(0))?;
        history::note(sql, name, Scope::Pool(pool.0), games, new, unix_millis())?;
    }
    Ok(after.map(|new| new.rating.round() as i64))
}

impl Database {
    /// An account's ratings, in the pools in which it has played most.
    pub fn ratings_of(&self, name: &Name) -> Result<Vec<Rating>> {
        self.ratings("name = ? ORDER BY games DESC", [name])
    }

    pub fn top(&self, pool: Pool) -> Result<Vec<Rating>> {
        self.ratings("pool = ? ORDER BY rating DESC", [Text(pool)])
    }

    pub fn count_rated(&self, pool: Pool) -> Result<u32> {
        let mut count = self.sql.prepare_cached("SELECT count(*) FROM ratings WHERE pool = ?")?;
        count.query_row([Text(pool)], |row| row.get(0))
    }

    /// Oldest first. The latest few games may be past its end.
    pub fn rating_history(&self, name: &Name, scope: Scope) -> Result<Vec<HistoryPoint>> {
        let select = "SELECT games, rating, at_ms FROM rating_history
            WHERE name = ? AND scope = ? ORDER BY games";
        unreadable::read_or_skip(&self.sql, select, params![name, Text(scope)], |row| {
            Ok(HistoryPoint { games: row.get(0)?, rating: row.get(1)?, at_ms: row.get(2)? })
        })
    }

    /// From 1. Players with the same rating in whole points share a rank.
    pub fn rank_of(&self, name: &Name, pool: Pool) -> Result<u32> {
        let mut count = self.sql.prepare_cached(
            "SELECT 1 + count(*) FROM ratings WHERE pool = ?2 AND rating >= (SELECT round(rating) + 0.5 FROM ratings WHERE name = ?1 AND pool = ?2)",
        )?;
        count.query_row(params![name, Text(pool)], |row| row.get(0))
    }

    /// The pools in which anybody is rated.
    pub fn pools(&self) -> Result<Vec<Pool>> {
        let select = "SELECT DISTINCT pool FROM ratings ORDER BY pool LIMIT ?";
        unreadable::read_or_skip(&self.sql, select, [MAX_LISTED], |row| text(row, 0))
    }

    fn ratings(&self, choice: &'static str, params: impl Params) -> Result<Vec<Rating>> {
        let query = format!("SELECT * FROM ratings WHERE {choice} LIMIT {MAX_LISTED}");
        unreadable::read_or_skip(&self.sql, &query, params, |row| {
            let glicko = read_glicko(row)?;
            Ok(Rating {
                name: text(row, "name")?,
                points: glicko.rating.round() as i64,
                deviation: glicko.deviation.round() as i64,
                games: row.get("games")?,
                pool: text(row, "pool")?,
            })
        })
    }
}
