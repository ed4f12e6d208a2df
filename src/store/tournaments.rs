//! Tournaments. A round robin's results are its games; the totals beside them outlast any pruning of those.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::columns::{self, Text, invalid, text, to_json};
use super::database::Database;
use super::json::StoredPlan;
use super::{Result, ladders, unreadable};
use crate::model::Name;
use crate::tournament::ladder::LadderTable;
use crate::tournament::{Departures, Results, TournamentId, TournamentRecord, TournamentSummary};

/// How many are kept of those that had a guest among their entrants; and as many of those with no game.
const MAX_PASSING: u32 = 1000;

/// Whether those in rooms are found.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    All,
    Public,
}

pub fn save(sql: &Connection, record: &TournamentRecord) -> Result<()> {
    let TournamentSummary { id, name, plan, state, opened_millis, entrants, played, .. } =
        record.summary();
    // A ladder's count grows with each game that is saved, so the hub's may be behind.
    let mut insert = sql.prepare_cached(
        "INSERT OR REPLACE INTO tournaments VALUES (?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
         max(?, coalesce((SELECT played FROM tournaments WHERE id = ?1 AND ?), 0)), ?)",
    )?;
    insert.execute(params![
        id,
        name,
        to_json(&StoredPlan::from(&plan))?,
        Text(state),
        record.host,
        record.is_durable(),
        to_json(&record.accounts)?,
        to_json(record.results.crosstable())?,
        opened_millis,
        record.host_address.map(Text),
        plan.room.is_none(),
        entrants as i64,
        played as i64,
        plan.is_ladder(),
        to_json(&record.departures)?,
    ])?;
    if state.is_over() {
        let prune = "DELETE FROM tournaments WHERE state IN ('finished', 'abandoned') AND id IN
            (SELECT id FROM tournaments WHERE kept = 0 AND (played > 0) = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
        sql.prepare_cached(prune)?.execute(params![played > 0, MAX_PASSING])?;
    }
    Ok(())
}

pub fn read(sql: &Connection, row: &Row) -> Result<TournamentRecord> {
    let TournamentSummary { id, name, plan, state, opened_millis, played, .. } = read_summary(row)?;
    let record = TournamentRecord {
        id,
        name,
        state,
        opened_millis,
        host: columns::name_or_null(row, "host")?,
        host_address: row.get::<_, Option<Text<_>>>("host_address")?.map(|Text(address)| address),
        is_paused: false,
        accounts: columns::json(row, "accounts_json")?,
        departures: columns::json(row, "departures_json")?,
        results: Results::from_totals(columns::json(row, "totals_json")?),
        ladder: if plan.is_ladder() {
            ladders::table(sql, id, played)?
        } else {
            LadderTable::default()
        },
        plan,
    };
    let entrants = record.results.entrants().len();
    let Departures { forfeits, .. } = &record.departures;
    if !record.results.crosstable().is_well_formed()
        || !record.plan.has_room_for(entrants)
        || forfeits.iter().flatten().any(|&(entrant, _)| entrant >= entrants)
    {
        return Err(invalid("its scores do not fit its entrants"));
    }
    Ok(record)
}

fn read_summary(row: &Row) -> Result<TournamentSummary> {
    Ok(TournamentSummary {
        id: row.get("id")?,
        name: text(row, "name")?,
        plan: columns::json::<StoredPlan>(row, "plan_json")?.load()?,
        state: text(row, "state")?,
        opened_millis: row.get("opened_ms")?,
        is_paused: false,
        entrants: row.get::<_, u32>("entrants")? as usize,
        played: row.get::<_, i64>("played")?.max(0) as usize,
    })
}

impl Database {
    /// The one of this name and id, or with no id the newest. The scores of a round robin that is
    /// running may lag its games.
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

    /// Those that are older than `before`, newest first.
    pub fn tournaments(
        &self,
        before: Option<TournamentId>,
        among: Visibility,
        count: usize,
    ) -> Result<Vec<TournamentSummary>> {
        let condition = if among == Visibility::All { "true" } else { "is_public" };
        let mut select = self.sql.prepare_cached(&format!(
            "SELECT id, name, plan_json, state, opened_ms, entrants, played FROM tournaments
             WHERE {condition} AND id < ? ORDER BY id DESC LIMIT ?"
        ))?;
        let count = count.try_into().unwrap_or(i64::MAX);
        unreadable::skipped_in(
            select.query_map([columns::upper_bound(before), count], read_summary)?,
        )
        .collect()
    }

    /// The newest ladders outside rooms on which `name` has played.
    pub fn ladders_of(&self, name: &Name, count: u32) -> Result<Vec<TournamentRecord>> {
        let mut select = self.sql.prepare_cached(
            "SELECT * FROM tournaments WHERE id IN (SELECT ladder FROM ladder_rows WHERE name = ?)
             AND is_public ORDER BY id DESC LIMIT ?",
        )?;
        unreadable::skipped_in(select.query_map(params![name, count], |row| read(&self.sql, row))?)
            .collect()
    }
}
