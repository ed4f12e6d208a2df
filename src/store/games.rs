//! Finished games.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::api::FinishedGame;
use super::columns::{self, Text, text};
use super::database::Database;
use super::quota::{Owner, Quotas};
use super::{Result, accounts, unix_millis, unreadable};
use crate::model::notation::CellList;
use crate::model::{Ending, GameHeading, GameId, GameRecord, Name, Pool};
use crate::tournament::TournamentId;

const HISTORY_LENGTH: u32 = 20;
/// Numbered guests have no index, so their history is looked for among this many newest games.
const GUEST_HISTORY_REACH: u32 = 1000;
/// An export reads this many games in one transaction. A transaction that waited for whoever reads
/// the export would keep the log from being emptied, and so fill the disk.
const GAMES_PER_READ: usize = 1000;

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
            && !game.record.ending.is_called_off()
    }
}

/// Adds games, and tells how many were new.
pub fn insert<'a>(
    sql: &Connection,
    games: impl IntoIterator<Item = &'a Arc<FinishedGame>>,
    quotas: &Quotas,
) -> Result<usize> {
    let mut insert = sql.prepare_cached(
        "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let mut end_order: i64 = sql
        .prepare_cached(
            "SELECT coalesce(max(end_order), 0) FROM games WHERE end_order IS NOT NULL",
        )?
        .query_row([], |row| row.get(0))?;
    let (now, mut added, mut passing) = (unix_millis(), 0, [0; 2]);
    for game in games {
        let FinishedGame { record, room, fixture, is_durable, given } = &**game;
        let GameHeading { id, names: [x, o], setup } = &record.heading;
        let owner = owner_of(sql, &record.heading.names)?;
        let is_listed = room.is_none() && !record.ending.is_called_off();
        end_order += i64::from(is_listed);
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
            owner == Owner::Accounts,
            *given as i64,
            is_listed.then_some(end_order),
        ])?;
        added += count;
        if *is_durable {
            sql.prepare_cached("DELETE FROM running_games WHERE id = ?")?.execute([id])?;
        }
        if !game.is_kept() {
            passing[owner as usize] += count as i64;
        }
    }
    for owner in [Owner::Guests, Owner::Accounts] {
        quotas.enforce(sql, owner, passing[owner as usize])?;
    }
    Ok(added)
}

fn owner_of(sql: &Connection, names: &[Name; 2]) -> Result<Owner> {
    for name in names {
        if !name.is_guest() && accounts::is_reserved(sql, name)? {
            return Ok(Owner::Accounts);
        }
    }
    Ok(Owner::Guests)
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
    // A file of an earlier format may be read as it is, and has no such column.
    let given = row.get::<_, u16>("given").unwrap_or(0).into();
    Ok(StoredGame {
        game: FinishedGame { record, room, fixture, is_durable: row.get("kept")?, given },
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

    /// Whether a finished game is saved.
    pub fn has_game(&self, id: GameId) -> Result<bool> {
        self.sql.prepare_cached("SELECT 1 FROM games WHERE id = ?")?.exists([id])
    }

    /// The public games that ended last, or last before the game `from`. None was called off.
    pub fn games_by_end(&self, from: Option<GameId>, count: usize) -> Result<Vec<GameRecord>> {
        // If that game has been deleted, the list goes on from the game that began just before it.
        let mut select = self.sql.prepare_cached(
            "SELECT * FROM games WHERE end_order < iif(?1 IS NULL, ?2, (
                 SELECT end_order + (id < ?1) FROM games WHERE id <= ?1 AND +end_order IS NOT NULL
                 ORDER BY id DESC LIMIT 1
             )) ORDER BY end_order DESC LIMIT ?3",
        )?;
        let from = from.map(|id| columns::upper_bound(Some(id)));
        let rows = select.query_map(params![from, i64::MAX, count as i64], read)?;
        unreadable::skipped_in(rows).map(|stored| Ok(stored?.game.record)).collect()
    }

    /// The newest games outside rooms that `filter` takes. None was called off.
    pub fn public_games(&self, filter: &GameFilter, count: usize) -> Result<Vec<GameRecord>> {
        let GameFilter { before, tournament, names } = filter;
        let mut names = names.iter().flatten();
        let (one, other) = (names.next(), names.next());
        let other = other.filter(|&other| Some(other) != one);

        // Each condition has an index that gives its games in order. A plus keeps SQLite from another.
        let conditions = match (tournament, one, other) {
            (Some(_), None, _) => vec!["tournament = ?1".into()],
            (Some(_), Some(_), None) => {
                vec!["tournament = ?1 AND x = ?3".into(), "tournament = ?1 AND o = ?3".into()]
            }
            (Some(_), Some(_), Some(_)) => vec![
                "tournament = ?1 AND x = ?3 AND o = ?4".into(),
                "tournament = ?1 AND x = ?4 AND o = ?3".into(),
            ],
            (None, None, _) => vec!["true".into()],
            (None, Some(name), _) if name.is_guest() => vec![format!(
                "(+x = ?3 OR +o = ?3) AND id >= (SELECT min(id) FROM
                 (SELECT id FROM games ORDER BY id DESC LIMIT {GUEST_HISTORY_REACH}))"
            )],
            (None, Some(_), _) => vec![
                "x = ?3 AND x NOT LIKE 'guest-%'".into(),
                "o = ?3 AND o NOT LIKE 'guest-%'".into(),
            ],
        };
        let newest = |condition: &String| {
            format!(
                "SELECT * FROM (SELECT id FROM games WHERE {condition} AND room IS NULL AND id < ?2
                 AND reason NOT IN ('aborted', 'shutdown') ORDER BY id DESC LIMIT ?5)"
            )
        };
        let ids = conditions.iter().map(newest).collect::<Vec<_>>().join(" UNION ");
        // A guest may have had an account's name before it was registered.
        let query = format!(
            "SELECT * FROM games WHERE id IN ({ids}) AND (?4 IS NULL OR +x = ?4 OR +o = ?4)
             AND ended_ms >= coalesce((SELECT created_ms FROM accounts WHERE name = ?3 AND ?1 IS NULL), 0)
             ORDER BY id DESC LIMIT ?5"
        );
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

    /// Shows `visit` every game up to the newest that is stored now, oldest first. Returns the ids
    /// of any that cannot be read.
    pub fn for_each_game<E: From<rusqlite::Error>>(
        &self,
        mut visit: impl FnMut(StoredGame) -> std::result::Result<(), E>,
    ) -> std::result::Result<Vec<GameId>, E> {
        let newest: Option<i64> =
            self.sql.query_row("SELECT max(id) FROM games", [], |row| row.get(0))?;
        let mut select = self.sql.prepare(&format!(
            "SELECT * FROM games WHERE id > ? AND id <= ? ORDER BY id LIMIT {GAMES_PER_READ}"
        ))?;
        let (mut last, mut left_out) = (i64::MIN, Vec::new());
        loop {
            let rows =
                select.query_map(params![last, newest], |row| Ok((row.get(0)?, read(row))))?;
            let rows: Vec<(GameId, Result<StoredGame>)> = rows.collect::<Result<_>>()?;
            if rows.is_empty() {
                return Ok(left_out);
            }
            for (id, game) in rows {
                last = id.number() as i64;
                match game {
                    Ok(game) => visit(game)?,
                    Err(error) if unreadable::is_about_row(&error) => left_out.push(id),
                    Err(error) => return Err(error.into()),
                }
            }
        }
    }
}
