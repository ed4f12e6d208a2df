//! The model's values as SQLite's.

use std::fmt::Display;
use std::str::FromStr;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Row, RowIndex};

use super::Result;
use crate::model::notation::parse_moves;
use crate::model::{GameId, Name};
use crate::rules::Cell;
use crate::tournament::FixtureId;
use crate::tournament::glicko::Glicko;

/// A value that is stored in its text form.
pub struct Text<T>(pub T);

impl<T: FromStr<Err: Display>> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value
            .as_str()?
            .parse()
            .map(Text)
            .map_err(|error: T::Err| FromSqlError::Other(error.to_string().into()))
    }
}

impl<T: Display> ToSql for Text<T> {
    fn to_sql(&self, slot: Assign) -> Result<()> {
        self.0.to_string().to_sql(slot)
    }
}

/// The error for a value that no row should hold.
pub fn invalid(cause: impl Display) -> rusqlite::Error {
    FromSqlError::Other(cause.to_string().into()).into()
}

pub fn text<T: FromStr<Err: Display>>(row: &Row, column: impl RowIndex) -> Result<T> {
    row.get(column).map(|Text(value)| value)
}

pub fn name_or_null(row: &Row, column: &str) -> Result<Option<Name>> {
    Ok(row.get::<_, Option<Text<Name>>>(column)?.map(|Text(name)| name))
}

pub fn moves(row: &Row) -> Result<Vec<Cell>> {
    parse_moves(row.get_ref("moves")?.as_str()?, None).map_err(invalid)
}

pub fn json<T: serde::de::DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(invalid)
}

pub fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub fn fixture(row: &Row) -> Result<Option<FixtureId>> {
    let number = row.get::<_, Option<u32>>("fixture")?.map(|number| number as usize);
    Ok(row
        .get::<_, Option<GameId>>("tournament")?
        .map(|tournament| FixtureId { tournament, number }))
}

pub fn fixture_number(fixture: Option<FixtureId>) -> Option<i64> {
    Some(fixture?.number? as i64)
}

/// What the ids of a page must be less than.
pub fn upper_bound(before: Option<GameId>) -> i64 {
    before.map_or(i64::MAX, |id| id.number().try_into().unwrap_or(i64::MAX))
}

impl ToSql for Name {
    fn to_sql(&self, slot: Assign) -> Result<()> {
        self.as_str().to_sql(slot)
    }
}

impl ToSql for GameId {
    fn to_sql(&self, slot: Assign) -> Result<()> {
        (self.number() as i64).to_sql(slot)
    }
}

impl FromSql for GameId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<GameId> {
        Ok(GameId::from_number(value.as_i64()? as u64))
    }
}

pub fn read_glicko(row: &Row) -> Result<Glicko> {
    Ok(Glicko {
        rating: row.get("rating")?,
        deviation: row.get("deviation")?,
        volatility: row.get("volatility")?,
    })
}
