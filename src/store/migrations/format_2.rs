//! The rows of format 1 that format 2 holds differently.

use std::collections::HashMap;

use rusqlite::{Connection, params};

use crate::model::{GameId, GameOptions, Name, TournamentPlan, Verdict};
use crate::store::columns::{invalid, read_glicko, text, to_json};
use crate::store::glicko::{self, Glicko};
use crate::store::json::{StoredOptions, StoredPlan};
use crate::store::{Result, unreadable};

pub fn convert(sql: &Connection) -> Result<()> {
    convert_options(sql)?;
    convert_plans(sql)?;
    for pool in diverged_pools(sql)? {
        rate_again(sql, &pool)?;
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
        Ok((row.get::<_, GameId>("id")?, words.parse::<TournamentPlan>().map_err(invalid)?))
    })?;
    for (id, plan) in tournaments {
        let json = to_json(&StoredPlan::from(&plan))?;
        sql.execute("UPDATE tournaments SET plan_json = ? WHERE id = ?", params![json, id])?;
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

/// Rates a pool's games afresh, which also mends whoever has met a rating that had diverged.
fn rate_again(sql: &Connection, pool: &str) -> Result<()> {
    let mut replayed: HashMap<Name, (Glicko, i64)> = HashMap::new();
    let mut select =
        sql.prepare("SELECT x, o, result FROM games WHERE rated AND pool = ? ORDER BY id")?;
    let read_game = |row: &rusqlite::Row| -> Result<([Name; 2], Verdict)> {
        Ok(([text(row, "x")?, text(row, "o")?], text(row, "result")?))
    };
    for game in unreadable::skipped_in(select.query_map([pool], read_game)?) {
        let (names, verdict) = game?;
        let before = names.each_ref().map(|name| replayed.entry(name.clone()).or_default().0);
        for (name, after) in names.into_iter().zip(glicko::after_game(before, verdict)) {
            let (rating, games) = replayed.entry(name).or_default();
            *rating = after;
            *games += 1;
        }
    }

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
    tracing::warn!(pool, "ratings had diverged, and are computed again from the pool's games");
    Ok(())
}
