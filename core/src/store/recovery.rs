//! What lets play go on after a restart: running games, unfinished tournaments and unused ids.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, Row, params};

use super::api::{Recovery, RunningGame};
use super::columns::{self, Text, invalid, text, to_json};
use super::database::{Database, Durability};
use super::ids::{claim_ids, first_free_id};
use super::json::StoredOptions;
use super::open_error::OpenError;
use super::unreadable::read_or_set_aside;
use super::{Result, games, journal, tournaments};
use crate::model::Ending;
use crate::model::notation::CellList;
use crate::rules::Game;
use crate::tournament::{TournamentRecord, TournamentState};

impl Database {
    /// Reads what a daemon that starts at `now` takes over, and claims ids for it.
    pub fn recover(&mut self, now: SystemTime) -> std::result::Result<Recovery, OpenError> {
        let unsaved = journal::read(self.path()).map_err(|error| self.refuse(error))?;
        let mut games = 0;
        let recovery = self.write(Durability::Synced, |sql| {
            games = journal::replay(sql, &unsaved)?;
            Ok(Recovery {
                first_game: claim_ids(sql, now)?,
                games: running_games(sql)?,
                tournaments: unfinished_tournaments(sql)?,
            })
        });
        let recovery = recovery.map_err(|error| self.refuse(error))?;
        if games > 0 {
            tracing::warn!(target: "noughts::store",
                games,
                "recovered games that ended while the store could not write; they are saved as unrated"
            );
        }
        let free_id = first_free_id(&self.sql).map_err(|error| self.refuse(error))?;
        self.start_watch(free_id).map_err(|error| self.refuse(error))?;
        Ok(recovery)
    }

    /// How many results and changes to tournaments are only in the journal, as far as this user may see.
    pub fn journaled_changes(&self) -> usize {
        let entries = journal::read(self.path()).unwrap_or_default();
        let last = journal::last_taken_in(&self.sql).unwrap_or_default();
        entries.iter().filter(|(number, _)| *number > last).count()
    }
}

pub fn checkpoint(sql: &Connection, game: &RunningGame) -> Result<()> {
    let RunningGame { id, names: [x, o], options, room, fixture, moves, banks } = game;
    let [x_left, o_left] = [0, 1].map(|side| banks.map(|banks| banks[side].as_millis() as i64));
    let mut insert = sql.prepare_cached(
        "INSERT OR REPLACE INTO running_games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    insert.execute(params![
        id,
        x,
        o,
        to_json(&StoredOptions::from(options))?,
        room,
        fixture.map(|fixture| fixture.tournament),
        columns::fixture_number(*fixture),
        Text(CellList(moves)),
        x_left,
        o_left
    ])?;
    Ok(())
}

/// Oldest first.
fn running_games(sql: &Connection) -> Result<Vec<RunningGame>> {
    let mut seated = HashSet::new();
    let mut games = read_or_set_aside(sql, "running_games", "true ORDER BY id DESC", [], |row| {
        let game = read_running_game(row)?;
        let [x, o] = &game.names;
        if x == o || seated.contains(x) || seated.contains(o) {
            return Err(invalid("a player of this game is already in another game"));
        }
        seated.extend(game.names.iter().filter(|name| !name.is_house()).cloned());
        Ok(game)
    })?;
    games.reverse();
    Ok(games)
}

fn read_running_game(row: &Row) -> Result<RunningGame> {
    let time_left = |column| -> Result<Option<Duration>> {
        let millis: Option<i64> = row.get(column)?;
        Ok(millis.map(|millis| Duration::from_millis(millis.max(0) as u64)))
    };
    let game = RunningGame {
        id: row.get("id")?,
        names: [text(row, "x")?, text(row, "o")?],
        options: columns::json::<StoredOptions>(row, "options_json")?.load()?,
        room: columns::name_or_null(row, "room")?,
        fixture: columns::fixture(row)?,
        moves: columns::moves(row)?,
        banks: time_left("x_left_ms")?.zip(time_left("o_left_ms")?).map(Into::into),
    };
    if Game::replay(game.options.setup, &game.moves).map_err(invalid)?.is_over() {
        return Err(invalid("the game is stored as running, but its moves finish it"));
    }
    Ok(game)
}

type Endings = Vec<(usize, Ending)>;

fn unfinished_tournaments(sql: &Connection) -> Result<Vec<(TournamentRecord, Endings)>> {
    let condition = "state NOT IN ('finished', 'abandoned') ORDER BY id";
    let mut unfinished = Vec::new();
    let read = |row: &Row| tournaments::read(sql, row);
    for record in read_or_set_aside(sql, "tournaments", condition, [], read)? {
        let mut results = Vec::new();
        if record.state == TournamentState::Running {
            let condition = "tournament = ? AND fixture IS NOT NULL ORDER BY fixture";
            for stored in read_or_set_aside(sql, "games", condition, [record.id], games::read)? {
                if let Some(number) = stored.game.fixture.and_then(|fixture| fixture.number) {
                    results.push((number, stored.game.record.ending));
                }
            }
        }
        unfinished.push((record, results));
    }
    Ok(unfinished)
}
