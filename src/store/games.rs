//! Finished games.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::api::FinishedGame;
use super::columns::{self, Text, text};
use super::database::Database;
use super::{Result, unix_millis, unreadable};
use crate::model::notation::CellList;
use crate::model::{Ending, GameHeading, GameId, GameRecord, Name, Pool};
use crate::tournament::TournamentId;

const HISTORY_LENGTH: u32 = 20;
/// Numbered guests have no index, so their history is looked for among this many newest games.
const GUEST_HISTORY_REACH: u32 = 1000;
/// A lowered limit is reached in steps of this many, so that no one write takes long.
const MAX_EXTRA_PRUNED: i64 = 20_000;

pub struct StoredGame {
    pub game: FinishedGame,
    pub ended_millis: i64,
}

/// Which games a list has.
#[derive(Default)]
pub struct GameFilter {
    pub before: Option<GameId>,
    pub tournament: Option<TournamentId>,
    /// Who must have played, on either side.
    pub names: [Option<Name>; 2],
    /// A ladder may have too many games to sort.
    pub is_of_ladder: bool,
}

impl GameFilter {
    pub fn has_names(&self, game: &GameHeading) -> bool {
        self.names.iter().flatten().all(|name| game.names.contains(name))
    }

    /// What [`Database::public_games`] asks of a row, for a game that is not saved yet.
    pub fn takes(&self, game: &FinishedGame) -> bool {
        let tournament = game.fixture.map(|fixture| fixture.tournament);
        self.before.is_none_or(|before| game.record.heading.id < before)
            && (self.tournament.is_none() || self.tournament == tournament)
            && self.has_names(&game.record.heading)
    }
}

/// Adds games, and tells how many were new.
pub fn insert<'a>(
    sql: &Connection,
    games: impl IntoIterator<Item = &'a Arc<FinishedGame>>,
    limit: u64,
) -> Result<usize> {
    let mut insert = sql.prepare_cached(
        "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let (now, mut added, mut passing) = (unix_millis(), 0, 0);
    for game in games {
        let FinishedGame { record, room, fixture, is_durable } = &**game;
        let GameHeading { id, names: [x, o], setup } = &record.heading;
        let count = insert.execute(params![
            id,
            x,
            o,
            Text(Pool(*setup)),
            record.ending.verdict.as_str(),
            <&str>::from(record.ending.reason),
            Text(CellList(&record.moves)),
            record.rated,
            room,
            fixture.map(|fixture| fixture.tournament),
            columns::fixture_number(*fixture),
            game.is_kept(),
            now,
        ])?;
        added += count;
        if *is_durable {
            sql.prepare_cached("DELETE FROM running_games WHERE id = ?")?.execute([id])?;
        }
        if !game.is_kept() {
            passing += count as i64;
        }
    }
    if passing > 0 {
        prune(sql, passing, limit.try_into().unwrap_or(i64::MAX))?;
    }
    Ok(added)
}

/// Counts the games just `added` that are not kept for good, and drops the oldest past the `limit`.
fn prune(sql: &Connection, added: i64, limit: i64) -> Result<()> {
    let mut count = sql.prepare_cached(
        "UPDATE counters SET value = value + ? WHERE name = 'passing_games' RETURNING value",
    )?;
    let excess = count.query_row([added], |row| row.get::<_, i64>(0))? - limit;
    if excess > 0 {
        let delete = "DELETE FROM games WHERE id IN (SELECT id FROM games INDEXED BY passing_games WHERE kept = 0 ORDER BY id LIMIT ?)";
        let deleted =
            sql.prepare_cached(delete)?.execute([excess.min(added + MAX_EXTRA_PRUNED)])?;
        count.query_row([-(deleted as i64)], |_| Ok(()))?;
    }
    Ok(())
}

pub fn read(row: &Row) -> Result<StoredGame> {
    let Pool(setup) = text(row, "pool")?;
    let record = GameRecord {
        heading: GameHeading {
            id: row.get("id")?,
            names: [text(row, "x")?, text(row, "o")?],
            setup,
        },
        ending: Ending { verdict: text(row, "result")?, reason: text(row, "reason")? },
        moves: columns::moves(row)?,
        rated: row.get("rated")?,
    };
    let (room, fixture) = (columns::name_or_null(row, "room")?, columns::fixture(row)?);
    Ok(StoredGame {
        game: FinishedGame { record, room, fixture, is_durable: row.get("kept")? },
        ended_millis: row.get("ended_ms")?,
    })
}

impl Database {
    pub fn game(&self, id: GameId) -> Result<Option<StoredGame>> {
        self.sql
            .prepare_cached("SELECT * FROM games WHERE id = ?")?
            .query_row([id], read)
            .optional()
    }

    /// The newest games outside rooms that `filter` takes.
    pub fn public_games(&self, filter: &GameFilter, count: usize) -> Result<Vec<GameRecord>> {
        let GameFilter { before, tournament, names: [one, other], is_of_ladder } = filter;
        // A plus keeps SQLite from an index that would have it walk too many games.
        let rest = "(?1 IS NULL OR +tournament = ?1) AND (?3 IS NULL OR +x = ?3 OR +o = ?3) AND (?4 IS NULL OR +x = ?4 OR +o = ?4)
            AND ended_ms >= coalesce((SELECT created_ms FROM accounts WHERE name = ?3 AND ?1 IS NULL), 0)";
        let newest = |among: &str| {
            format!(
                "SELECT * FROM (SELECT * FROM games WHERE {among} AND {rest} ORDER BY id DESC LIMIT ?5)"
            )
        };
        let as_side = |side| {
            newest(&format!(
                "{side} = ?3 AND room IS NULL AND {side} NOT LIKE 'guest-%' AND id < ?2"
            ))
        };
        let query = match (tournament, one) {
            (Some(_), _) if !is_of_ladder => {
                newest("tournament = ?1 AND +room IS NULL AND +id < ?2")
            }
            (_, Some(name)) if name.is_guest() => newest(&format!(
                "room IS NULL AND id < ?2 AND id >= (SELECT min(id) FROM (SELECT id FROM games ORDER BY id DESC LIMIT {GUEST_HISTORY_REACH}))"
            )),
            (_, Some(_)) => {
                format!("{} UNION {} ORDER BY id DESC LIMIT ?5", as_side("x"), as_side("o"))
            }
            (Some(_), None) => {
                newest("tournament = ?1 AND fixture IS NULL AND +room IS NULL AND id < ?2")
            }
            (None, None) => newest("room IS NULL AND id < ?2"),
        };
        let mut select = self.sql.prepare_cached(&query)?;
        let rows = select.query_map(
            params![tournament, columns::upper_bound(*before), one, other, count as i64],
            read,
        )?;
        unreadable::skipped_in(rows).map(|stored| Ok(stored?.game.record)).collect()
    }

    /// The newest games of `name` outside rooms. An account's begin with its making, and a numbered
    /// guest's with `first_of_this_run`, as others may have had the name before.
    pub fn history(&self, name: &Name, first_of_this_run: GameId) -> Result<Vec<GameRecord>> {
        let as_side = |side| {
            format!(
                "SELECT * FROM (SELECT id FROM games WHERE {side} = ?1 AND room IS NULL AND {side} NOT LIKE 'guest-%'
                 AND ?2 IS NOT NULL ORDER BY id DESC LIMIT {HISTORY_LENGTH})"
            )
        };
        let ids = if name.is_guest() {
            format!(
                "SELECT id FROM (SELECT id, x, o, room FROM games WHERE id >= ?2 ORDER BY id DESC LIMIT {GUEST_HISTORY_REACH})
                 WHERE room IS NULL AND (x = ?1 OR o = ?1)"
            )
        } else {
            format!("{} UNION {}", as_side("x"), as_side("o"))
        };
        let query = format!(
            "SELECT * FROM games WHERE id IN ({ids})
             AND ended_ms >= coalesce((SELECT created_ms FROM accounts WHERE name = ?1), 0)
             ORDER BY id DESC LIMIT {HISTORY_LENGTH}"
        );
        let mut select = self.sql.prepare_cached(&query)?;
        let rows = select.query_map(params![name, first_of_this_run], read)?;
        unreadable::skipped_in(rows).map(|stored| Ok(stored?.game.record)).collect()
    }

    /// Shows `visit` every game, oldest first, as the file stood at the first. Returns the ids of
    /// any that cannot be read.
    pub fn for_each_game<E: From<rusqlite::Error>>(
        &self,
        mut visit: impl FnMut(StoredGame) -> std::result::Result<(), E>,
    ) -> std::result::Result<Vec<GameId>, E> {
        let mut left_out = Vec::new();
        let mut select = self.sql.prepare("SELECT * FROM games ORDER BY id")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            match read(row) {
                Ok(game) => visit(game)?,
                Err(error) if unreadable::is_about_row(&error) => left_out.push(row.get("id")?),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(left_out)
    }
}
