//! Tournaments. A scheduled tournament's results are its games. The totals beside them outlast pruning.

use std::net::IpAddr;

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::columns::{self, Text, invalid, text, to_json};
use super::database::Database;
use super::json::StoredPlan;
use super::{Result, ladders, unreadable};
use crate::model::{Name, TournamentKind};
use crate::tournament::ladder::LadderTable;
use crate::tournament::{
    Crosstable, EndCause, TournamentId, TournamentRecord, TournamentState, TournamentSummary,
};

/// How many tournaments are kept that had a guest as an entrant. As many again are kept that had no game.
const MAX_PASSING: u32 = 1000;

/// Whether tournaments in rooms are found.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    All,
    Public,
}

/// A tournament's row, as the database and the journal take it.
#[derive(Serialize, Deserialize)]
pub struct TournamentRow {
    id: u64,
    name: Name,
    plan_json: String,
    state: String,
    host: Option<Name>,
    kept: bool,
    accounts_json: String,
    totals_json: String,
    opened_ms: Option<i64>,
    host_address: Option<IpAddr>,
    is_public: bool,
    entrants: i64,
    played: i64,
    /// Whether the store counts the games as it saves them, so that `played` may be behind.
    is_counted_by_store: bool,
    departures_json: String,
    is_ending: bool,
    end_cause: Option<EndCause>,
}

impl TournamentRow {
    pub fn of(record: &TournamentRecord) -> Result<TournamentRow> {
        let TournamentSummary { id, name, plan, state, opened_millis, entrants, played, .. } =
            record.summary();
        Ok(TournamentRow {
            id: id.number(),
            name,
            plan_json: to_json(&StoredPlan::from(&plan))?,
            state: state.to_string(),
            host: record.host.clone(),
            kept: record.is_durable(),
            accounts_json: to_json(&record.accounts)?,
            totals_json: to_json(&record.results)?,
            opened_ms: opened_millis,
            host_address: record.host_address,
            is_public: plan.room.is_none(),
            entrants: entrants as i64,
            played: played as i64,
            is_counted_by_store: match plan.kind {
                TournamentKind::Scheduled(_) => false,
                TournamentKind::Ladder(_) => true,
            },
            departures_json: to_json(&record.departures)?,
            is_ending: record.is_ending,
            end_cause: record.end_cause,
        })
    }

    pub fn save(&self, sql: &Connection) -> Result<()> {
        let mut insert = sql.prepare_cached(
            "INSERT OR REPLACE INTO tournaments VALUES (?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
             max(?, coalesce((SELECT played FROM tournaments WHERE id = ?1 AND ?), 0)), ?, ?, ?)",
        )?;
        insert.execute(params![
            self.id as i64,
            self.name,
            self.plan_json,
            self.state,
            self.host,
            self.kept,
            self.accounts_json,
            self.totals_json,
            self.opened_ms,
            self.host_address.map(Text),
            self.is_public,
            self.entrants,
            self.played,
            self.is_counted_by_store,
            self.departures_json,
            self.is_ending,
            self.end_cause.map(Text),
        ])?;
        Ok(())
    }
}

pub fn save(sql: &Connection, record: &TournamentRecord) -> Result<()> {
    TournamentRow::of(record)?.save(sql)?;
    if record.is_over() {
        let prune = "DELETE FROM tournaments WHERE state IN ('finished', 'abandoned') AND id IN
            (SELECT id FROM tournaments WHERE kept = 0 AND (played > 0) = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
        sql.prepare_cached(prune)?.execute(params![record.games_played() > 0, MAX_PASSING])?;
    }
    Ok(())
}

/// Reads a whole row, and a ladder's table with it.
pub fn read(sql: &Connection, row: &Row) -> Result<TournamentRecord> {
    let TournamentSummary { id, name, plan, state, opened_millis, played, .. } = read_summary(row)?;
    let results = columns::json::<Crosstable>(row, "totals_json")?.recounted();
    let entrants = results.entrants().len();
    let (ladder, has_room) = match &plan.kind {
        TournamentKind::Scheduled(plan) => (LadderTable::default(), plan.has_room_for(entrants)),
        TournamentKind::Ladder(_) => (ladders::table(sql, id, played)?, true),
    };
    let record = TournamentRecord {
        state,
        opened_millis,
        host: columns::name_or_null(row, "host")?,
        host_address: row.get::<_, Option<Text<_>>>("host_address")?.map(|Text(address)| address),
        is_ending: row.get("is_ending")?,
        end_cause: end_cause(row)?,
        accounts: columns::json(row, "accounts_json")?,
        departures: columns::json(row, "departures_json")?,
        results,
        ladder,
        ..TournamentRecord::new(id, name, plan, 0)
    };
    let mut losers = record.departures.forfeits.iter().flat_map(|forfeit| &forfeit.losers);
    if !record.results.is_well_formed() || !has_room || losers.any(|&(it, _)| it >= entrants) {
        return Err(invalid("the scores of the tournament do not match its entrants"));
    }
    Ok(record)
}

fn end_cause(row: &Row) -> Result<Option<EndCause>> {
    Ok(row.get::<_, Option<Text<_>>>("end_cause")?.map(|Text(cause)| cause))
}

fn read_summary(row: &Row) -> Result<TournamentSummary> {
    let state = text(row, "state")?;
    Ok(TournamentSummary {
        id: row.get("id")?,
        name: text(row, "name")?,
        plan: columns::json::<StoredPlan>(row, "plan_json")?.load()?,
        state,
        end_cause: end_cause(row)?.filter(|_| state == TournamentState::Abandoned),
        opened_millis: row.get("opened_ms")?,
        is_paused: false,
        entrants: row.get::<_, u32>("entrants")? as usize,
        played: row.get::<_, i64>("played")?.max(0) as usize,
        expected_games: None,
        round: None,
    })
}

impl Database {
    /// The tournament of this name and id, or with no id the newest. While a scheduled tournament is
    /// running, its scores may lag its games.
    pub fn tournament(
        &self,
        name: &Name,
        id: Option<TournamentId>,
        among: Visibility,
    ) -> Result<Option<TournamentRecord>> {
        let Some(id) = self.tournament_id(name, id, among)? else { return Ok(None) };
        let mut select = self.sql.prepare_cached("SELECT * FROM tournaments WHERE id = ?")?;
        select.query_row([id], |row| read(&self.sql, row)).optional()
    }

    pub(super) fn tournament_id(
        &self,
        name: &Name,
        id: Option<TournamentId>,
        among: Visibility,
    ) -> Result<Option<TournamentId>> {
        let mut select = self.sql.prepare_cached(
            "SELECT id FROM tournaments WHERE name = ?1 AND id BETWEEN coalesce(?2, 0) AND coalesce(?2, ?4)
             AND (?3 OR is_public) ORDER BY id DESC LIMIT 1",
        )?;
        select
            .query_row(params![name, id, among == Visibility::All, i64::MAX], |row| row.get(0))
            .optional()
    }

    /// The tournaments that are older than `before`, newest first.
    pub fn tournaments(
        &self,
        before: Option<TournamentId>,
        among: Visibility,
        count: usize,
    ) -> Result<Vec<TournamentSummary>> {
        let condition = if among == Visibility::All { "true" } else { "is_public" };
        let select = format!(
            "SELECT id, name, plan_json, state, opened_ms, entrants, played, end_cause FROM tournaments
             WHERE {condition} AND id < ? ORDER BY id DESC LIMIT ?"
        );
        let count = count.try_into().unwrap_or(i64::MAX);
        let page = [columns::upper_bound(before), count];
        unreadable::read_or_skip(&self.sql, &select, page, read_summary)
    }

    /// The newest ladders outside rooms on which `name` has played.
    pub fn ladders_of(&self, name: &Name, count: u32) -> Result<Vec<TournamentRecord>> {
        let select = "SELECT * FROM tournaments WHERE is_public
            AND id IN (SELECT ladder FROM ladder_rows WHERE name = ?) ORDER BY id DESC LIMIT ?";
        unreadable::read_or_skip(&self.sql, select, params![name, count], |row| {
            read(&self.sql, row)
        })
    }
}
