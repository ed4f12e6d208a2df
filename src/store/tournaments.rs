//! Tournaments. Their results are their games; the totals beside them outlast any pruning of those.

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::columns::{self, Text, invalid, text, to_json};
use super::database::Database;
use super::json::StoredPlan;
use super::{Result, unreadable};
use crate::model::Name;
use crate::tournament::{Results, TournamentRecord};

/// How many are kept of those that had a guest among their entrants, or never began.
const MAX_PASSING: u32 = 1000;

pub fn save(sql: &Connection, record: &TournamentRecord) -> Result<()> {
    let TournamentRecord { id, name, plan, state, host, accounts, results } = record;
    let (accounts, crosstable) = (to_json(accounts)?, to_json(results.crosstable())?);
    sql.prepare_cached("INSERT OR REPLACE INTO tournaments VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![
            id,
            name,
            to_json(&StoredPlan::from(plan))?,
            Text(state),
            host,
            record.is_durable(),
            accounts,
            crosstable
        ])?;
    let prune = "DELETE FROM tournaments WHERE state <> 'open' AND id IN
        (SELECT id FROM tournaments WHERE kept = 0 ORDER BY id DESC LIMIT -1 OFFSET ?)";
    sql.prepare_cached(prune)?.execute([MAX_PASSING]).map(drop)
}

pub fn read(row: &Row) -> Result<TournamentRecord> {
    let record = TournamentRecord {
        id: row.get("id")?,
        name: text(row, "name")?,
        plan: columns::json::<StoredPlan>(row, "plan_json")?.load()?,
        state: text(row, "state")?,
        host: columns::name_or_null(row, "host")?,
        accounts: columns::json(row, "accounts_json")?,
        results: Results::from_totals(columns::json(row, "totals_json")?),
    };
    let entrants = record.results.entrants().len();
    if !record.results.crosstable().is_well_formed() || !record.plan.has_room_for(entrants) {
        return Err(invalid("its scores do not fit its entrants"));
    }
    Ok(record)
}

impl Database {
    /// The latest tournament of this name. The scores of one that is running may lag its games.
    pub fn tournament(&self, name: &Name) -> Result<Option<TournamentRecord>> {
        let mut select = self
            .sql
            .prepare_cached("SELECT * FROM tournaments WHERE name = ? ORDER BY id DESC LIMIT 1")?;
        select.query_row([name], read).optional()
    }

    /// The latest that were played to their end, newest first.
    pub fn finished_tournaments(&self, count: u32) -> Result<Vec<TournamentRecord>> {
        let latest = "SELECT * FROM tournaments WHERE state = 'finished' ORDER BY id DESC LIMIT ?";
        unreadable::skipped_in(self.sql.prepare(latest)?.query_map([count], read)?).collect()
    }
}
