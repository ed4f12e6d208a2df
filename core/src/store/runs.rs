//! The games of a run of programs: those of any tournament, with their rounds and details beside them.

use std::sync::Arc;

use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::api::FinishedGame;
use super::columns::{self, to_json};
use super::database::{Database, Durability};
use super::json::StoredPlan;
use super::quota::Quotas;
use super::{Result, StoredGame, games, tournaments, unreadable};
use crate::failure::{Failure, FailureKind};
use crate::model::{GameId, GameOptions, GameRecord, Name, Reason};
use crate::rules::{Cell, Mark};
use crate::tournament::{FixtureId, TournamentId, TournamentRecord};

/// A game of a run, as it is stored.
#[derive(Clone)]
pub struct RunGame {
    pub record: GameRecord,
    /// Which of this pair's games it is, from 0.
    pub round: usize,
    pub details: GameDetails,
}

/// Kept as JSON, and shown as it is in `games.jsonl`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GameDetails {
    /// How many of the moves were given.
    pub opening_length: usize,
    /// Whether it began on the empty board only because a player cannot be given an opening.
    pub opening_dropped: bool,
    /// For each move after the opening.
    pub move_ms: Vec<f64>,
    pub remarks: Vec<Option<String>>,
    /// The end of what each wrote during it.
    pub x_stderr: String,
    pub o_stderr: String,
    #[serde(rename = "troubles")]
    pub failures: Vec<NamedFailure>,
}

/// A failure, with the name of the entry whose failure it is.
#[derive(Clone, Serialize, Deserialize)]
pub struct NamedFailure {
    pub name: Name,
    #[serde(flatten)]
    pub failure: Failure,
}

impl GameDetails {
    /// The opening of `game`'s round, unless the game could not be given it.
    pub fn opening_of<'a>(&self, game: &'a GameRecord) -> Option<&'a [Cell]> {
        game.moves.get(..self.opening_length).filter(|_| !self.opening_dropped)
    }

    /// The failures of one entry in this game.
    pub fn failures_of<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Failure> {
        self.failures.iter().filter(move |it| it.name == *name).map(|it| &it.failure)
    }

    /// Why `mark` forfeited `game`, if it did: the kind of its failure, or else the game's reason.
    pub fn forfeit_of(&self, game: &GameRecord, mark: Mark) -> Option<&'static str> {
        let reason = game.ending.forfeit_of(mark)?;
        let kinds = self.failures_of(&game.heading.names[mark.index()]).map(|failure| failure.kind);
        // A failure to take the opening comes before the failure that ended the game.
        Some(match (kinds.filter(|&kind| kind != FailureKind::Printed).last(), reason) {
            (Some(kind), _) => kind.into(),
            (None, Reason::Disconnect) => FailureKind::Exited.into(),
            (None, _) => reason.into(),
        })
    }
}

fn read_run_game(row: &rusqlite::Row) -> Result<(StoredGame, u32, GameDetails)> {
    Ok((games::read(row)?, row.get("round")?, columns::json(row, "details_json")?))
}

impl Database {
    /// Makes `record` the run that this file holds.
    pub fn save_run(&mut self, record: &TournamentRecord) -> Result<()> {
        self.write(Durability::Synced, |sql| tournaments::save(sql, record))
    }

    pub fn add_run_games(&mut self, run: TournamentId, added: Vec<RunGame>) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            let last = "SELECT (SELECT max(id) FROM games), (SELECT max(fixture) FROM games WHERE tournament = ?)";
            for RunGame { mut record, round, details } in added {
                let (last_id, last_number): (Option<GameId>, Option<u32>) =
                    sql.prepare_cached(last)?.query_row([run], |row| Ok((row.get(0)?, row.get(1)?)))?;
                // Ids follow the clock, which may have been set back since the last run.
                let is_taken = sql.prepare_cached("SELECT 1 FROM games WHERE id = ?")?.exists([record.heading.id])?;
                if let Some(last_id) = last_id.filter(|_| is_taken) {
                    record.heading.id = last_id.next();
                }
                sql.prepare_cached("INSERT OR REPLACE INTO run_games VALUES (?, ?, ?)")?
                    .execute(params![record.heading.id, round as i64, to_json(&details)?])?;
                let number = last_number.map_or(0, |last| last as usize + 1);
                let fixture = Some(FixtureId { tournament: run, number: Some(number) });
                let game = FinishedGame { record, room: None, fixture, is_durable: true, given: details.opening_length };
                games::insert(sql, [&Arc::new(game)], &Quotas::of(u64::MAX))?;
            }
            Ok(())
        })
    }

    /// Shows `visit` each game of a run with its round and details, a round at a time.
    pub fn for_each_run_game<E: From<rusqlite::Error>>(
        &self,
        run: TournamentId,
        mut visit: impl FnMut(StoredGame, usize, GameDetails) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut select = self.sql.prepare(
            "SELECT * FROM games JOIN run_games USING (id) WHERE tournament = ? ORDER BY round, id",
        )?;
        let rows = select.query_map([run], read_run_game)?;
        for row in unreadable::skipped_in(rows) {
            let (game, round, details) = row?;
            visit(game, round as usize, details)?;
        }
        Ok(())
    }

    /// What a run has kept beside one of its games.
    pub fn details_of(&self, game: GameId) -> Result<Option<GameDetails>> {
        self.sql
            .prepare_cached("SELECT details_json FROM run_games WHERE id = ?")?
            .query_row([game], |row| columns::json(row, "details_json"))
            .optional()
    }

    /// The options of the games of the tournament that `game` was part of, if that is still kept.
    pub fn terms_of(&self, game: &FinishedGame) -> Result<Option<GameOptions>> {
        let Some(fixture) = game.fixture else { return Ok(None) };
        let select = "SELECT plan_json FROM tournaments WHERE id = ?";
        let read = |row: &rusqlite::Row| columns::json::<StoredPlan>(row, "plan_json")?.load();
        Ok(self.sql.query_row(select, [fixture.tournament], read).optional()?.map(|plan| plan.game))
    }

    pub fn discard_run_games(&mut self, run: TournamentId, entry: &Name) -> Result<()> {
        self.write(Durability::Synced, |sql| {
            sql.execute(
                "DELETE FROM games WHERE tournament = ?1 AND (x = ?2 OR o = ?2)",
                params![run, entry],
            )?;
            sql.execute("DELETE FROM run_games WHERE id NOT IN (SELECT id FROM games)", [])
                .map(drop)
        })
    }

    /// Whether the run has any game.
    pub fn has_any_run_game(&self) -> Result<bool> {
        self.sql.prepare("SELECT 1 FROM games")?.exists([])
    }

    pub fn has_run_games(&self, run: TournamentId, entry: &Name) -> Result<bool> {
        let select = "SELECT 1 FROM games WHERE tournament = ?1 AND room IS NULL AND x = ?2
            UNION ALL SELECT 1 FROM games WHERE tournament = ?1 AND room IS NULL AND o = ?2";
        self.sql.prepare_cached(select)?.exists(params![run, entry])
    }
}
