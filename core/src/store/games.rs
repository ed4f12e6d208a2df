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

const HISTORY_LENGTH: usize = 20;
/// Numbered guests have no index, so their history is looked for among this many newest games.
const GUEST_HISTORY_REACH: u32 = 1000;
/// An export reads this many games in one transaction. A transaction that waited for whoever reads
/// the export would keep the log from being emptied, and so fill the disk.
const GAMES_PER_READ: usize = 1000;

pub struct StoredGame {
    pub game: FinishedGame,
    pub ended_millis: i64,
}

/// Which games a list has. No list has the games in rooms.
#[derive(Clone, Default)]
pub struct GameFilter {
    /// The list goes on from this game, with the games that ended before it.
    pub from: Option<GameId>,
    pub tournament: Option<TournamentId>,
    /// Who must have played, on either side.
    pub names: [Option<Name>; 2],
    /// Games with a lower id are left out.
    pub lowest_id: GameId,
    pub with_called_off: bool,
}

impl GameFilter {
    pub fn has_names(&self, game: &GameHeading) -> bool {
        self.names.iter().flatten().all(|name| game.names.contains(name))
    }

    /// Whether a game that may not be saved yet belongs on any page of the list.
    pub fn takes(&self, game: &FinishedGame) -> bool {
        let tournament = game.fixture.map(|fixture| fixture.tournament);
        game.record.heading.id >= self.lowest_id
            && (self.tournament.is_none() || self.tournament == tournament)
            && self.has_names(&game.record.heading)
            && (self.with_called_off || !game.record.ending.is_called_off())
    }

    /// The two names, with a missing or repeated name last, as `None`.
    fn players(&self) -> (Option<&Name>, Option<&Name>) {
        match &self.names {
            [Some(one), Some(other)] if one != other => (Some(one), Some(other)),
            [Some(one), _] | [None, Some(one)] => (Some(one), None),
            [None, None] => (None, None),
        }
    }

    /// The indexes that give the list's games in order, each with the condition that selects them.
    /// The parameters are those of [`Database::games_by_end`].
    fn scans(&self) -> &'static [(&'static str, &'static str)] {
        match (self.tournament, self.players()) {
            (Some(_), (None, _)) => &[("tournament_games", "tournament = ?1")],
            (Some(_), (Some(_), None)) => &[
                ("tournament_games_by_x", "tournament = ?1 AND x = ?2"),
                ("tournament_games_by_o", "tournament = ?1 AND o = ?2"),
            ],
            (Some(_), (Some(_), Some(_))) => &[
                ("tournament_games_by_pair", "tournament = ?1 AND x = ?2 AND o = ?3"),
                ("tournament_games_by_pair", "tournament = ?1 AND x = ?3 AND o = ?2"),
            ],
            (None, (None, _)) if self.with_called_off => &[("public_games", "true")],
            (None, (None, _)) => &[("played_games", "true")],
            (None, (Some(name), _)) if name.is_guest() => &[(
                "public_games",
                "(x = ?2 OR o = ?2) AND end_order > (SELECT max(end_order) FROM games WHERE room IS NULL) - ?4",
            )],
            (None, (Some(_), _)) => &[
                ("games_by_x", "x = ?2 AND x NOT LIKE 'guest-%'"),
                ("games_by_o", "o = ?2 AND o NOT LIKE 'guest-%'"),
            ],
        }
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
        .prepare_cached("SELECT coalesce(max(end_order), 0) FROM games WHERE room IS NULL")?
        .query_row([], |row| row.get(0))?;
    let (now, mut added, mut passing) = (unix_millis(), 0, [0; 2]);
    for game in games {
        let FinishedGame { record, room, fixture, is_durable, given } = &**game;
        let GameHeading { id, names: [x, o], setup } = &record.heading;
        let owner = owner_of(sql, &record.heading.names)?;
        let is_listed = room.is_none();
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

    /// Runs `queries` on one state of the file, whatever is written meanwhile.
    pub fn at_one_moment<T>(&self, queries: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.sql.unchecked_transaction()?;
        queries()
    }

    /// Up to `count` of the games that `filter` takes, the last to end first.
    pub fn games_by_end(&self, filter: &GameFilter, count: usize) -> Result<Vec<GameRecord>> {
        let kind =
            if filter.with_called_off { "true" } else { "reason NOT IN ('aborted', 'shutdown')" };
        let mut scans = Vec::new();
        for (index, condition) in filter.scans() {
            scans.push(format!(
                "SELECT * FROM (SELECT id FROM games INDEXED BY {index}
                 WHERE {condition} AND {kind} AND room IS NULL AND end_order < ?5 AND id >= ?6
                 AND (?3 IS NULL OR +x = ?3 OR +o = ?3) ORDER BY end_order DESC LIMIT ?7)"
            ));
        }
        // A guest may have had an account's name before it was registered.
        let query = format!(
            "SELECT * FROM games WHERE id IN ({})
             AND ended_ms >= coalesce((SELECT created_ms FROM accounts WHERE name = ?2 AND ?1 IS NULL), 0)
             ORDER BY end_order DESC LIMIT ?7",
            scans.join(" UNION ")
        );
        let (one, other) = filter.players();
        let bound = self.end_order_bound(filter.from)?;
        let GameFilter { tournament, lowest_id, .. } = filter;
        let values =
            params![tournament, one, other, GUEST_HISTORY_REACH, bound, lowest_id, count as i64];
        unreadable::read_or_skip(&self.sql, &query, values, |row| Ok(read(row)?.game.record))
    }

    /// The `end_order` below which a list goes on from the game `from`.
    fn end_order_bound(&self, from: Option<GameId>) -> Result<i64> {
        if from.is_none() {
            return Ok(i64::MAX);
        }
        // If that game has been deleted, the list goes on with the game that began just before it.
        let mut select = self.sql.prepare_cached(
            "SELECT end_order + (id < ?1) FROM games WHERE id <= ?1 AND end_order IS NOT NULL
             ORDER BY id DESC LIMIT 1",
        )?;
        let bound = select.query_row([columns::upper_bound(from)], |row| row.get(0)).optional()?;
        Ok(bound.unwrap_or(0))
    }

    /// The games that `HISTORY` sends. A numbered guest's begin with `first_of_this_run`, as others
    /// may have had the name before.
    pub fn history(&self, name: &Name, first_of_this_run: GameId) -> Result<Vec<GameRecord>> {
        let filter = GameFilter {
            names: [Some(name.clone()), None],
            lowest_id: if name.is_guest() { first_of_this_run } else { GameId::default() },
            // A program that reconnects after a restart learns here that its game was called off.
            with_called_off: true,
            ..GameFilter::default()
        };
        self.games_by_end(&filter, HISTORY_LENGTH)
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
