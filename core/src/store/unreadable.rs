//! Rows that cannot be read. None stops the rest, and none is deleted.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Params, Row, params};
use serde_json::{Map, Value};

use super::{Result, unix_millis};

/// Whether an error is about one row's values, and not about the file.
pub fn is_about_row(error: &Error) -> bool {
    matches!(
        error,
        Error::FromSqlConversionFailure(..)
            | Error::IntegralValueOutOfRange(..)
            | Error::InvalidColumnType(..)
            | Error::Utf8Error(..)
    )
}

/// Leaves out of `rows`, with a log line, those that cannot be read.
pub fn skipped_in<T>(rows: impl Iterator<Item = Result<T>>) -> impl Iterator<Item = Result<T>> {
    rows.filter(|row| match row {
        Err(error) if is_about_row(error) => {
            tracing::warn!(target: "noughts::store", error = ?error.to_string(), "a database row cannot be read, and is left out");
            false
        }
        _ => true,
    })
}

/// Reads the rows that `query` selects, and leaves out any that `read` refuses.
pub fn read_or_skip<T>(
    sql: &Connection,
    query: &str,
    params: impl Params,
    read: impl FnMut(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    skipped_in(sql.prepare_cached(query)?.query_map(params, read)?).collect()
}

/// Reads the rows of `table` that meet `condition`, and moves any that `read` refuses to the table
/// `set_aside`.
pub fn read_or_set_aside<T>(
    sql: &Connection,
    table: &'static str,
    condition: &'static str,
    params: impl Params,
    mut read: impl FnMut(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    let key = key_of(table);
    let mut select =
        sql.prepare_cached(&format!("SELECT *, {key} AS row_key FROM {table} WHERE {condition}"))?;
    let mut rows = select.query(params)?;
    let (mut readable, mut unreadable) = (Vec::new(), Vec::new());
    while let Some(row) = rows.next()? {
        match read(row) {
            Ok(value) => readable.push(value),
            Err(error) if is_about_row(&error) => unreadable.push(UnreadableRow::of(row, &error)?),
            Err(error) => return Err(error),
        }
    }

    for row in unreadable {
        row.set_aside(sql, table)?;
    }
    Ok(readable)
}

/// The expression that tells one row of `table` from another.
fn key_of(table: &str) -> &'static str {
    if table == "ratings" { "name || ' ' || pool" } else { "id" }
}

struct UnreadableRow {
    key: rusqlite::types::Value,
    json: String,
    cause: String,
}

impl UnreadableRow {
    fn of(row: &Row, error: &Error) -> Result<UnreadableRow> {
        Ok(UnreadableRow {
            key: row.get("row_key")?,
            json: as_json(row)?,
            cause: error.to_string(),
        })
    }

    fn set_aside(self, sql: &Connection, table: &str) -> Result<()> {
        let UnreadableRow { key, json, cause } = self;
        sql.execute(
            "INSERT INTO set_aside VALUES (NULL, ?, ?, ?, ?)",
            params![table, json, cause, unix_millis()],
        )?;
        sql.execute(&format!("DELETE FROM {table} WHERE {} = ?", key_of(table)), [&key])?;
        tracing::warn!(target: "noughts::store", table, row = ?key, ?cause, "a database row cannot be read, and was moved to the table set_aside");
        Ok(())
    }
}

fn as_json(row: &Row) -> Result<String> {
    let mut columns = Map::new();
    for name in row.as_ref().column_names().filter(|&name| name != "row_key") {
        let value = match row.get_ref(name)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => match str::from_utf8(bytes) {
                Ok(text) => text.into(),
                Err(_) => bytes.into(),
            },
        };
        columns.insert(name.into(), value);
    }
    Ok(Value::Object(columns).to_string())
}
