//! One player: their ratings, in pools and on ladders, and their games.

use serde_json::{Value, json};

use super::game_lists::{PAGE_LENGTH, Parameters, with_running};
use super::shapes::{self, merged};
use super::source::{ApiError, Source};
use crate::model::Name;
use crate::store::{Database, GameFilter, Scope};

const MAX_LADDERS_SHOWN: u32 = 10;

fn parse(name: &str) -> Result<Name, ApiError> {
    name.trim().parse().map_err(|_| ApiError::NotFound("player"))
}

pub fn one(source: &Source, written: &str) -> Result<Value, ApiError> {
    let name = parse(written)?;
    let account = source.server.read_store(|database| database.account_name(&name))?;
    let is_known =
        account.is_some() || name.is_house() || source.server.look(|view| view.has_player(&name));
    if !is_known && games(source, written, &Parameters::default())?["games"][0].is_null() {
        return Err(ApiError::NotFound("player"));
    }
    Ok(json!({
        "is_account": account.is_some(),
        "ratings": source.server.read_store(|database| in_pools(database, &name))?,
        "ladders": source.server.read_store(|database| on_ladders(database, &name))?,
        "name": account.unwrap_or(name),
    }))
}

pub fn games(source: &Source, name: &str, query: &Parameters) -> Result<Value, ApiError> {
    let name = parse(name)?;
    let names = [Some(name.clone()), None];
    let filter = GameFilter { from: query.from()?, names, ..GameFilter::default() };
    with_running(source, &filter, |view| view.running_of(&name).take(PAGE_LENGTH).collect())
}

fn in_pools(database: &Database, name: &Name) -> rusqlite::Result<Vec<Value>> {
    let mut ratings = Vec::new();
    for rating in database.ratings_of(name)? {
        let more = json!({
            "pool": shapes::pool(rating.pool),
            "rank": database.rank_of(name, rating.pool)?,
            "of": database.count_rated(rating.pool)?,
            "history": database.rating_history(name, Scope::Pool(rating.pool))?,
        });
        ratings.push(merged(shapes::rating(&rating), more));
    }
    Ok(ratings)
}

fn on_ladders(database: &Database, name: &Name) -> rusqlite::Result<Vec<Value>> {
    let mut ratings = Vec::new();
    for record in database.ladders_of(name, MAX_LADDERS_SHOWN)? {
        let standings = record.standings();
        let Some(own) = standings.iter().find(|standing| standing.name == *name) else { continue };
        let more = json!({
            "tournament": shapes::tournament_summary(&record.summary()),
            "games": own.score.games(),
            "rank": own.place,
            "of": standings.len(),
            "history": database.rating_history(name, Scope::Ladder(record.id))?,
        });
        ratings.push(merged(json!(own.rating), more));
    }
    Ok(ratings)
}
