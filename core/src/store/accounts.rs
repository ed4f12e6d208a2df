//! Names and their keys.

use rusqlite::{Connection, OptionalExtension, params};
use subtle::ConstantTimeEq;

use super::api::OperatorAction;
use super::columns::text;
use super::database::{Database, Durability};
use super::{Result, operator, unix_millis};
use crate::model::{Digest, Name, Secret};

pub struct Account {
    pub name: Name,
    pub created_millis: i64,
    digest: Digest,
}

/// What to do about a name in a list that has an account already.
#[derive(Clone, Copy, PartialEq)]
pub enum IfRegistered {
    MakeNone,
    Skip,
}

fn new_key() -> Secret {
    Secret::from_random(rand::random())
}

pub fn find(sql: &Connection, name: &Name) -> Result<Option<Account>> {
    sql.prepare_cached("SELECT name, key_sha256, created_ms FROM accounts WHERE name = ?")?
        .query_row([name], |row| {
            Ok(Account { name: text(row, 0)?, digest: row.get(1)?, created_millis: row.get(2)? })
        })
        .optional()
}

/// Whether an account has this name, or had it until the operator removed it.
pub fn is_reserved(sql: &Connection, name: &Name) -> Result<bool> {
    let select = "SELECT 1 FROM accounts WHERE name = ?1 UNION ALL SELECT 1 FROM removed_names WHERE name = ?1";
    sql.prepare_cached(select)?.exists([name])
}

pub fn is_removed(sql: &Connection, name: &Name) -> Result<bool> {
    sql.prepare_cached("SELECT 1 FROM removed_names WHERE name = ?")?.exists([name])
}

/// The new account's key, or `None` if the name is reserved.
pub fn register(sql: &Connection, name: &Name) -> Result<Option<Secret>> {
    if is_reserved(sql, name)? {
        return Ok(None);
    }
    let key = new_key();
    create(sql, name, &key.digest())?;
    Ok(Some(key))
}

fn create(sql: &Connection, name: &Name, digest: &Digest) -> Result<()> {
    let mut insert = sql.prepare_cached("INSERT OR REPLACE INTO accounts VALUES (?, ?, ?)")?;
    insert.execute(params![name, digest, unix_millis()])?;
    sql.prepare_cached("DELETE FROM removed_names WHERE name = ?")?.execute([name]).map(drop)
}

/// The name as first typed, if the key is that account's.
pub fn log_in(sql: &Connection, name: &Name, digest: &Digest) -> Result<Option<Name>> {
    let account = find(sql, name)?.filter(|account| account.digest.ct_eq(digest).into());
    Ok(account.map(|account| account.name))
}

impl Database {
    pub fn has_account(&self, name: &Name) -> Result<bool> {
        self.sql.prepare_cached("SELECT 1 FROM accounts WHERE name = ?")?.exists([name])
    }

    /// The name as first typed, if it is an account's.
    pub fn account_name(&self, name: &Name) -> Result<Option<Name>> {
        Ok(find(&self.sql, name)?.map(|account| account.name))
    }

    /// Makes accounts, and returns a key for each name, or `None` for one that has an account.
    /// With [`IfRegistered::MakeNone`], the keys are worthless if there is any such name.
    pub fn create_accounts(
        &mut self,
        names: &[Name],
        on_registered: IfRegistered,
    ) -> Result<Vec<Option<Secret>>> {
        // A daemon waits only a second for the lock. So the keys are made before it is taken, and
        // the names go in the table's order, in which even the longest list is quick to add.
        let keys: Vec<Secret> = names.iter().map(|_| new_key()).collect();
        let digests: Vec<Digest> = keys.iter().map(Secret::digest).collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_cached_key(|&index| names[index].as_str().to_ascii_lowercase());

        let mut keys: Vec<_> = keys.into_iter().map(Some).collect();
        self.write(Durability::Synced, |sql| {
            for &index in &order {
                if find(sql, &names[index])?.is_some() {
                    keys[index] = None;
                }
            }
            if on_registered == IfRegistered::Skip || !keys.contains(&None) {
                for &index in order.iter().filter(|&&index| keys[index].is_some()) {
                    create(sql, &names[index], &digests[index])?;
                }
            }
            Ok(keys)
        })
    }

    /// Gives an account a new key, unless there is no such account. Returns its name as first typed.
    pub fn replace_key(&mut self, name: &Name) -> Result<Option<(Name, Secret)>> {
        self.write(Durability::Synced, |sql| {
            let Some(account) = find(sql, name)? else { return Ok(None) };
            let key = new_key();
            let update = "UPDATE accounts SET key_sha256 = ? WHERE name = ?";
            sql.execute(update, params![key.digest(), name])?;
            operator::add(sql, &OperatorAction::Rekey(name.clone()))?;
            Ok(Some((account.name, key)))
        })
    }

    /// Removes an account and its ratings, unless there is none. Returns its name as first typed.
    pub fn remove_account(&mut self, name: &Name) -> Result<Option<Name>> {
        self.write(Durability::Synced, |sql| {
            let Some(account) = find(sql, name)? else { return Ok(None) };
            for table in ["accounts", "ratings", "ladder_rows", "rating_history"] {
                sql.execute(&format!("DELETE FROM {table} WHERE name = ?"), [name])?;
            }
            sql.execute("INSERT OR IGNORE INTO removed_names VALUES (?)", [name])?;
            operator::add(sql, &OperatorAction::Remove(name.clone()))?;
            Ok(Some(account.name))
        })
    }
}
