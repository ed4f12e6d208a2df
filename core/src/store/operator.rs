//! What the operator does from outside the daemon, kept until the daemon has heard of it.

use rusqlite::{Connection, params};

use super::api::{ActionId, OperatorAction};
use super::columns::{invalid, text};
use super::database::{Database, Durability};
use super::{Result, unreadable};
use crate::tournament::TournamentId;

pub fn add(sql: &Connection, action: &OperatorAction) -> Result<()> {
    let (kind, subject) = match action {
        OperatorAction::Rekey(name) => ("rekey", name.to_string()),
        OperatorAction::Remove(name) => ("remove", name.to_string()),
        OperatorAction::End(tournament) => ("end", tournament.to_string()),
    };
    sql.execute("INSERT INTO operator_actions VALUES (NULL, ?, ?)", params![kind, subject])
        .map(drop)
}

/// The actions after the one numbered `last`, each with its number.
pub fn actions_after(sql: &Connection, last: ActionId) -> Result<Vec<(ActionId, OperatorAction)>> {
    let select = "SELECT * FROM operator_actions WHERE id > ? ORDER BY id";
    unreadable::read_or_skip(sql, select, [last], |row| {
        let action = match row.get_ref("kind")?.as_str()? {
            "rekey" => OperatorAction::Rekey(text(row, "subject")?),
            "remove" => OperatorAction::Remove(text(row, "subject")?),
            "end" => OperatorAction::End(text(row, "subject")?),
            _ => return Err(invalid("no such action")),
        };
        Ok((row.get("id")?, action))
    })
}

pub fn delete_up_to(sql: &Connection, last: ActionId) -> Result<()> {
    sql.prepare_cached("DELETE FROM operator_actions WHERE id <= ?")?.execute([last]).map(drop)
}

impl Database {
    /// Has the daemon end a tournament, now or when it next starts.
    pub fn ask_to_end(&mut self, tournament: TournamentId) -> Result<()> {
        self.write(Durability::Synced, |sql| add(sql, &OperatorAction::End(tournament)))
    }
}
