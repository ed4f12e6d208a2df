//! The tables of ladders, which change in the transaction that saves each game.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::columns::{self, read_glicko, text, to_json};
use super::history::{self, Scope};
use super::json::StoredPlan;
use super::{Result, unix_millis, unreadable};
use crate::model::{GameRecord, Name};
use crate::tournament::TournamentId;
use crate::tournament::ladder::{LadderRow, LadderTable};

/// Rates a game, and returns the new points of X and O, unless there is no such ladder.
pub fn apply(
    sql: &Connection,
    ladder: TournamentId,
    game: &GameRecord,
) -> Result<Option<[i64; 2]>> {
    let mut count = sql.prepare_cached(
        "UPDATE tournaments SET played = played + 1 WHERE id = ? RETURNING plan_json",
    )?;
    let plan =
        count.query_row([ladder], |row| columns::json::<StoredPlan>(row, "plan_json")?.load());
    let Some(plan) = plan.optional()? else { return Ok(None) };

    let names = &game.heading.names;
    let read = |name: &Name| -> Result<LadderRow> {
        let (condition, key) = ("ladder = ? AND name = ?", params![ladder, name]);
        let mut found =
            unreadable::read_or_set_aside(sql, "ladder_rows", condition, key, read_row)?;
        Ok(found.pop().unwrap_or_else(|| LadderRow::first_of(name, &plan)))
    };
    let after = LadderRow::after_game([read(&names[0])?, read(&names[1])?], game.ending);

    let mut write = sql.prepare_cached(
        "INSERT INTO ladder_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
         SET rating = ?3, deviation = ?4, volatility = ?5, score_json = ?7, forfeits_json = ?8",
    )?;
    for (name, LadderRow { rating, is_anchor, score, forfeits }) in names.iter().zip(&after) {
        let (score_json, forfeits) = (to_json(score)?, to_json(forfeits)?);
        write.execute(params![
            ladder,
            name,
            rating.rating,
            rating.deviation,
            rating.volatility,
            is_anchor,
            score_json,
            forfeits
        ])?;
        let games = score.games().into();
        history::note(sql, name, Scope::Ladder(ladder), games, *rating, unix_millis())?;
    }
    Ok(Some(after.map(|row| row.shown_rating().points)))
}

pub fn table(sql: &Connection, ladder: TournamentId, games: usize) -> Result<LadderTable> {
    let mut select = sql.prepare_cached("SELECT * FROM ladder_rows WHERE ladder = ?")?;
    let rows = select.query_map([ladder], |row| Ok((text(row, "name")?, read_row(row)?)))?;
    Ok(LadderTable { rows: unreadable::skipped_in(rows).collect::<Result<_>>()?, games })
}

fn read_row(row: &Row) -> Result<LadderRow> {
    Ok(LadderRow {
        rating: read_glicko(row)?,
        is_anchor: row.get("is_anchor")?,
        score: columns::json(row, "score_json")?,
        forfeits: columns::json(row, "forfeits_json")?,
    })
}
