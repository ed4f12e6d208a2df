//! What lets play go on after a restart: running games, unfinished tournaments and unused ids.

use std::time::{Duration, SystemTime};

use rusqlite::{Connection, Row, params};

use super::columns::{self, Text, text};
use super::{Database, OpenError, Result, tournaments};
use crate::model::GameId;
use crate::model::ledger::{Recovery, RunningGame, TournamentState};
use crate::model::notation::CellList;
use crate::rules::Game;

/// Each start claims more ids than it can use, in case the clock is later set back.
const IDS_A_RUN: u64 = 1 << 38;

pub fn checkpoint(sql: &Connection, game: &RunningGame) -> Result<()> {
    let RunningGame { id, names: [x, o], options, room, fixture, moves, banks } = game;
    let [x_left, o_left] = [0, 1].map(|side| banks.map(|banks| banks[side].as_millis() as i64));
    let (tournament, number) =
        fixture.map(|fixture| (fixture.tournament, fixture.number as i64)).unzip();
    sql.prepare_cached(
        "INSERT OR REPLACE INTO running_games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        id,
        x,
        o,
        Text(options),
        room,
        tournament,
        number,
        Text(CellList(moves)),
        x_left,
        o_left
    ])
    .map(drop)
}

fn read(row: &Row) -> Result<RunningGame> {
    let left = |column| {
        Ok::<_, rusqlite::Error>(
            row.get::<_, Option<i64>>(column)?.map(|ms| Duration::from_millis(ms.max(0) as u64)),
        )
    };
    let game = RunningGame {
        id: row.get("id")?,
        names: [text(row, "x")?, text(row, "o")?],
        options: text(row, "options")?,
        room: columns::name_or_null(row, "room")?,
        fixture: columns::fixture(row)?,
        moves: columns::moves(row)?,
        banks: left("x_left_ms")?.zip(left("o_left_ms")?).map(Into::into),
    };
    match Game::replay(game.options.setup, &game.moves) {
        Ok(position) if !position.is_over() => Ok(game),
        _ => {
            Err(rusqlite::types::FromSqlError::Other("a running game does not replay".into())
                .into())
        }
    }
}

impl Database {
    /// Reads what a daemon that starts at `now` takes over, and claims ids for it.
    pub fn recover(&mut self, now: SystemTime) -> std::result::Result<Recovery, OpenError> {
        self.try_recover(now).map_err(|error| self.blame(error))
    }

    fn try_recover(&mut self, now: SystemTime) -> Result<Recovery> {
        let games = self
            .sql
            .prepare("SELECT * FROM running_games ORDER BY id")?
            .query_map([], read)?
            .collect::<Result<_>>()?;
        let unfinished = "SELECT * FROM tournaments WHERE state IN ('open', 'running') ORDER BY id";
        let unfinished: Vec<_> = self
            .sql
            .prepare(unfinished)?
            .query_map([], tournaments::read)?
            .collect::<Result<_>>()?;
        let mut tournaments = Vec::new();
        for record in unfinished {
            let played = if record.state == TournamentState::Running {
                self.games_of(record.id)?
            } else {
                Vec::new()
            };
            let results = played.iter().filter_map(|stored| {
                Some((stored.game.fixture?.number, stored.game.record.ending))
            });
            tournaments.push((record, results.collect()));
        }
        let first_game = self.write(true, |sql| {
            let free = "SELECT max(value, (SELECT coalesce(max(id), 0) + 1 FROM games)) FROM counters WHERE name = 'free_id'";
            let first = GameId::first_at(now).max(sql.query_row(free, [], |row| row.get(0))?);
            sql.execute("UPDATE counters SET value = ? WHERE name = 'free_id'", [GameId::from_number(first.number() + IDS_A_RUN)])?;
            Ok(first)
        })?;
        Ok(Recovery { first_game, games, tournaments })
    }
}
