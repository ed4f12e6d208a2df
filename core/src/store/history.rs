//! How each rating has changed, at evenly spaced games, so that it takes the same room however many there are.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::Result;
use super::columns::Text;
use crate::model::{Name, Pool};
use crate::tournament::TournamentId;
use crate::tournament::glicko::Glicko;

/// At this many, every other one is dropped.
const MAX_POINTS: i64 = 256;

/// Where a rating holds.
#[derive(Clone, Copy, strum::Display)]
pub enum Scope {
    #[strum(to_string = "{0}")]
    Pool(Pool),
    #[strum(to_string = "{0}")]
    Ladder(TournamentId),
}

#[derive(Serialize)]
pub struct HistoryPoint {
    pub games: i64,
    pub rating: i64,
    pub at_ms: i64,
}

/// Takes a player's rating after that many `games`.
pub fn note(
    sql: &Connection,
    name: &Name,
    scope: Scope,
    games: i64,
    rating: Glicko,
    at_millis: i64,
) -> Result<()> {
    let spacing = |games: i64| ((games / MAX_POINTS + 1) as u64).next_power_of_two() as i64;
    if spacing(games) > spacing(games - 1) {
        let thin = "DELETE FROM rating_history WHERE name = ? AND scope = ? AND games % ? <> 0";
        sql.prepare_cached(thin)?.execute(params![name, Text(scope), spacing(games)])?;
    }
    if games % spacing(games) == 0 {
        let insert = "INSERT OR REPLACE INTO rating_history VALUES (?, ?, ?, ?, ?)";
        let points = rating.rating.round() as i64;
        sql.prepare_cached(insert)?.execute(params![
            name,
            Text(scope),
            games,
            points,
            at_millis
        ])?;
    }
    Ok(())
}
