//! Names and their keys.

use rusqlite::{Connection, OptionalExtension, params};
use subtle::ConstantTimeEq;

use super::columns::text;
use super::{Database, Result, unix_millis};
use crate::model::{Digest, Name, Secret};

fn new_key() -> Result<Secret> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.to_string().into()))?;
    Ok(Secret::from_random(bytes))
}

/// The new account's key, or `None` if the name is taken.
pub fn register(sql: &Connection, name: &Name) -> Result<Option<Secret>> {
    let key = new_key()?;
    let mut insert = sql.prepare_cached("INSERT OR IGNORE INTO accounts VALUES (?, ?, ?)")?;
    Ok((insert.execute(params![name, key.digest(), unix_millis()])? == 1).then_some(key))
}

pub struct Account {
    pub name: Name,
    pub created_millis: i64,
    digest: Digest,
}

pub fn find(sql: &Connection, name: &Name) -> Result<Option<Account>> {
    sql.prepare_cached("SELECT name, key_sha256, created_ms FROM accounts WHERE name = ?")?
        .query_row([name], |row| {
            Ok(Account { name: text(row, 0)?, digest: row.get(1)?, created_millis: row.get(2)? })
        })
        .optional()
}

/// The name as first typed, if the key is that account's.
pub fn log_in(sql: &Connection, name: &Name, digest: &Digest) -> Result<Option<Name>> {
    Ok(find(sql, name)?
        .filter(|account| account.digest.ct_eq(digest).into())
        .map(|account| account.name))
}

impl Database {
    /// Makes all the accounts and returns their keys, or makes none and returns the index of the
    /// first name that is taken.
    pub fn create_accounts(
        &mut self,
        names: &[Name],
    ) -> Result<std::result::Result<Vec<Secret>, usize>> {
        self.write(true, |sql| {
            for (index, name) in names.iter().enumerate() {
                if find(sql, name)?.is_some() {
                    return Ok(Err(index));
                }
            }
            names
                .iter()
                .filter_map(|name| register(sql, name).transpose())
                .collect::<Result<_>>()
                .map(Ok)
        })
    }

    /// Gives each name a new key, making its account if need be.
    pub fn renew_accounts(&mut self, names: &[Name]) -> Result<Vec<Secret>> {
        self.write(true, |sql| {
            let renew = |name| {
                sql.execute("DELETE FROM accounts WHERE name = ?", [name])
                    .and_then(|_| register(sql, name))
            };
            names.iter().filter_map(|name| renew(name).transpose()).collect()
        })
    }

    /// Gives an account a new key, unless there is no such account.
    pub fn replace_key(&mut self, name: &Name) -> Result<Option<Secret>> {
        let key = new_key()?;
        let update = "UPDATE accounts SET key_sha256 = ? WHERE name = ?";
        let count = self.write(true, |sql| sql.execute(update, params![key.digest(), name]))?;
        Ok((count == 1).then_some(key))
    }
}
