//! The rows of format 1 that format 2 holds differently.

use std::collections::HashMap;

use rusqlite::{Connection, params};

use crate::model::{GameId, GameOptions, Name, Pool, TournamentPlan, Verdict};
use crate::store::columns::{invalid, json, read_glicko, text, to_json};
use crate::store::history::{self, Scope};
use crate::store::json::{StoredOptions, StoredPlan};
use crate::store::{Result, unreadable};
use crate::tournament::Crosstable;
use crate::tournament::glicko::{self, Glicko};

pub fn convert(sql: &Connection) -> Result<()> {
    convert_options(sql)?;
    convert_plans(sql)?;
    let mut replayed = replay_ratings(sql)?;
    for pool in diverged_pools(sql)? {
        rate_again(sql, &pool, &replayed.remove(&pool).unwrap_or_default())?;
    }
    Ok(())
}

/// Format 1 has options as they are typed.
fn convert_options(sql: &Connection) -> Result<()> {
    let games = unreadable::read_or_set_aside(sql, "running_games", "true", [], |row| {
        Ok((row.get::<_, GameId>("id")?, text::<GameOptions>(row, "options_json")?))
    })?;
    for (id, options) in games {
        let json = to_json(&StoredOptions::from(&options))?;
        sql.execute("UPDATE running_games SET options_json = ? WHERE id = ?", params![json, id])?;
    }
    Ok(())
}

fn convert_plans(sql: &Connection) -> Result<()> {
    let tournaments = unreadable::read_or_set_aside(sql, "tournaments", "true", [], |row| {
        // Format 1 wrote an empty list of openings, which would take the next word for its value.
        let words = row.get_ref("plan_json")?.as_str()?.replace(" openings= ", " ");
        let results = json::<Crosstable>(row, "totals_json")?.recounted();
        let counts = [results.entrants().len() as i64, results.games() as i64];
        Ok((row.get::<_, GameId>("id")?, words.parse::<TournamentPlan>().map_err(invalid)?, counts))
    })?;
    // Format 1 has no date, and the end of the first game is the nearest to it.
    let mut update = sql.prepare(
        "UPDATE tournaments SET plan_json = ?2, is_public = ?3, entrants = ?4, played = ?5,
         opened_ms = (SELECT min(ended_ms) FROM games WHERE tournament = ?1) WHERE id = ?1",
    )?;
    for (id, plan, [entrants, played]) in tournaments {
        update.execute(params![
            id,
            to_json(&StoredPlan::from(&plan))?,
            plan.room.is_none(),
            entrants,
            played
        ])?;
    }
    Ok(())
}

/// Format 1 put no bounds on ratings.
fn diverged_pools(sql: &Connection) -> Result<Vec<String>> {
    let mut pools = Vec::new();
    let mut select = sql.prepare("SELECT * FROM ratings ORDER BY pool")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if !read_glicko(row).is_ok_and(glicko::is_sane) {
            pools.extend(row.get::<_, String>("pool").ok());
        }
    }
    pools.dedup();
    Ok(pools)
}

/// Each player's rating and count of games in one pool.
type Replayed = HashMap<Name, (Glicko, i64)>;

/// Rates every pool's games afresh, which gives the history that format 1 did not keep.
fn replay_ratings(sql: &Connection) -> Result<HashMap<String, Replayed>> {
    let mut pools: HashMap<String, Replayed> = HashMap::new();
    let mut select = sql.prepare("SELECT * FROM games WHERE rated ORDER BY id")?;
    let read_game = |row: &rusqlite::Row| -> Result<([Name; 2], Verdict, Pool, i64)> {
        Ok((
            [text(row, "x")?, text(row, "o")?],
            text(row, "result")?,
            text(row, "pool")?,
            row.get("ended_ms")?,
        ))
    };
    for game in unreadable::skipped_in(select.query_map([], read_game)?) {
        let (names, verdict, pool, ended_millis) = game?;
        let replayed = pools.entry(pool.to_string()).or_default();
        let before = names.each_ref().map(|name| replayed.entry(name.clone()).or_default().0);
        for (name, after) in names.iter().zip(glicko::after_game(before, verdict)) {
            let (rating, games) = replayed.entry(name.clone()).or_default();
            *rating = after;
            *games += 1;
            history::note(sql, name, Scope::Pool(pool), *games, after, ended_millis)?;
        }
    }
    Ok(pools)
}

/// Gives a pool its replayed ratings, which also mends whoever has met one that had diverged.
fn rate_again(sql: &Connection, pool: &str, replayed: &Replayed) -> Result<()> {
    let stored = unreadable::read_or_set_aside(sql, "ratings", "pool = ?", [pool], |row| {
        let is_sane = read_glicko(row).is_ok_and(glicko::is_sane);
        Ok((text::<Name>(row, "name")?, row.get::<_, i64>("games")?, is_sane))
    })?;
    for (name, games, is_sane) in stored {
        let (mended, games_found) = replayed.get(&name).copied().unwrap_or_default();
        // A sane rating is better than one from only some of its games.
        if !is_sane || games_found == games {
            sql.execute(
                "UPDATE ratings SET rating = ?, deviation = ?, volatility = ? WHERE name = ? AND pool = ?",
                params![mended.rating, mended.deviation, mended.volatility, name, pool],
            )?;
        }
    }
    tracing::warn!(target: "noughts::store", pool, "ratings had diverged, and are computed again from the pool's games");
    Ok(())
}
