//! The formats of the file, and the steps from each to the next. A released one never changes.

mod format_2;

use rusqlite::{Connection, Transaction};

use super::Result;

/// "NGHT", in the file's header.
pub const APPLICATION_ID: i32 = 0x4e47_4854;

pub const LATEST: usize = 3;

/// The format that a database is in, which is 0 for an empty one.
pub fn version_of(sql: &Connection) -> Result<i64> {
    sql.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Brings a database of any earlier format, or an empty one, to the latest.
pub fn run(sql: &Transaction) -> Result<()> {
    let version = version_of(sql)?;
    if version < 1 {
        sql.execute_batch(include_str!("1.sql"))?;
    }
    if version < 2 {
        sql.execute_batch(include_str!("2.sql"))?;
        format_2::convert(sql)?;
    }
    if version < 3 {
        sql.execute_batch(include_str!("3.sql"))?;
    }
    stamp(sql)
}

/// Writes in the file's header whose it is, and in which format.
pub fn stamp(sql: &Connection) -> Result<()> {
    sql.pragma_update(None, "application_id", APPLICATION_ID)?;
    sql.pragma_update(None, "user_version", LATEST as i64)
}
